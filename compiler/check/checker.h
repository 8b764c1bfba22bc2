// From a source's text to its typed stage graph.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// Throws a Mistake.
Graph check(std::string_view text);

}  // namespace halation::compiler
