// The stages for windows of up to 5x5, whose kernels have the shape built in.
#pragma once

#include "runtime/stencil/keys.h"
#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

// Each gives nothing where no kernel has the window.
std::optional<Stage> small_sum(const Planner& planner, const Window& window, Types types);
// Of f32 or f64. It divides by the sum of the weights that are left, and then by `divisor`.
std::optional<Stage> small_mean_of_numbers(const Planner& planner, const Window& plain, int type,
                                           double divisor);
std::optional<Stage> small_largest(const Planner& planner, const Halo& rectangle, const Keys& keys);
std::optional<Stage> small_median(const Planner& planner, const Halo& rectangle, const Keys& keys);

// Of f32 or f64.
Stage small_gradient(const Planner& planner, const Halo& halo, int type);

// Whether no tap leaves the centre along two axes.
bool is_star(const Taps& taps);

}  // namespace halation::detail::stencil
