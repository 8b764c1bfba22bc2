// The arguments of the kernels that have a small window's shape built in.
#pragma once

#include "runtime/stencil/window.h"

namespace halation::detail::stencil {

// Whether no tap leaves the centre along two axes.
bool is_star(const Taps& taps);

// A word for each weight, in its place in generators/stencil/small_window.h.
std::vector<uint64_t> square_weights(const Taps& taps, int type);
std::vector<uint64_t> star_weights(const Taps& taps, int type);
std::vector<uint64_t> separable_weights(const Taps& column, const Taps& row);

}  // namespace halation::detail::stencil
