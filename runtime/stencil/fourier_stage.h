// Any weights by the Fourier transform of patches, two at a time as one complex patch.
//
// Its error is a share of the largest element of both, where the documented bound is a share of
// each window's own terms. So a tile with a NaN, a huge value or a result too near 0 is filtered
// again the direct way, and f64 has no digits to spare for it at all.
#pragma once

#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

// On the CPU, where it costs less than the direct plan.
std::optional<Stage> fourier_sum(Planner& planner, const Window& window, Types types,
                                 const Plan& direct);

}  // namespace halation::detail::stencil
