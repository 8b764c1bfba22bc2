// Sums that split each element in two, filter both planes alike, and join the results.
#pragma once

#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

// The weighted mean of the values that are not NaN, times the sum of all the weights.
Stage mean_of_numbers(Planner& planner, const Window& window, Types types);

// An exact sum of 64-bit integers, where sums_in_halves().
Stage sum_of_halves(Planner& planner, const Window& window, Types types);

}  // namespace halation::detail::stencil
