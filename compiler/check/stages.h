// From a stage's declaration to its array.
#pragma once

#include "compiler/check/formulas.h"

namespace halation::compiler {

// Gives the axis that a histogram's bins lie along, for their number.
using BinAxis = std::function<int(int64_t)>;

// Returns the array, which has no borders yet.
int define_stage(Scope& scope, const Declaration& declaration, std::optional<halation_type> type,
                 const BinAxis& bin_axis);

}  // namespace halation::compiler
