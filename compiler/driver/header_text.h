// The header of a compiled pipeline: typed functions in C99, and in C++17.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

std::string header_text(const std::string& name, const Graph& graph);

// C that fails to compile where the header could not follow the standard ones. The error then has
// the mark, and after it "the pipeline" or "param NAME".
std::string name_probe_text(const std::string& name, const Graph& graph);
inline constexpr std::string_view name_clash_mark = "clash with ";

}  // namespace halation::compiler
