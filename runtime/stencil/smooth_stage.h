// The stage for a long, smooth line of weights, such as a wide Gaussian.
#pragma once

#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

// It filters along the taps' axis in `sum`, a float, and its error is within `tolerance` of the
// terms' magnitudes. Nothing where the line is not smooth enough, or its taps cost less one by one.
std::optional<Stage> smooth_sum(Planner& planner, const Taps& taps, int axis, int sum,
                                double tolerance);

}  // namespace halation::detail::stencil
