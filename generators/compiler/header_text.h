// The header of a compiled pipeline: typed functions in C99, and in C++17.
#pragma once

#include "generators/language/graph.h"

namespace halation::compiler {

// What a file's name becomes in C.
std::string identifier(std::string_view text);

std::string header_text(const std::string& name, const language::Graph& graph);

}  // namespace halation::compiler
