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
// As the runtime would work it out from these, by axis and by param. Nothing where it needs others.
std::optional<int64_t> extent_from(Value formula, const std::map<int, int64_t>& extents,
                                   const std::map<int, int64_t>& params);

}  // namespace halation::compiler
