// The arguments of the kernels that have a small window's shape built in.
#pragma once

#include "contract/stencil.h"
#include "runtime/stencil/window.h"

namespace halation::detail::stencil {

// Whether no tap leaves the centre along two axes.
bool is_star(const Taps& taps);

using SmallWeights = std::array<double, contract::stencil::small_weights>;

// Each weight in its place in generators/stencil/small_window.h.
SmallWeights square_weights(const Taps& taps);
SmallWeights star_weights(const Taps& taps);

}  // namespace halation::detail::stencil
