// The formulas that the runtime works out before any kernel: extents, and the counts of loops.
#pragma once

#include "compiler/ir/graph.h"
#include "contract/program.h"

namespace halation::compiler {

// Whether it can be one.
bool is_extent_formula(Value value);
bool has_floats(Value formula);

// For contract/extent_formula.h.
std::vector<halation_program_term> terms_of(Value formula);

}  // namespace halation::compiler
