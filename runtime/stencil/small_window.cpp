#include "runtime/stencil/small_window.h"

namespace halation::detail::stencil {

using contract::stencil::small_halo;
using contract::stencil::small_window;

bool is_star(const Taps& taps) {
  return std::ranges::all_of(taps,
                             [](const Tap& tap) { return std::ranges::count(tap.offset, 0) >= 2; });
}

SmallWeights square_weights(const Taps& taps) {
  SmallWeights all{};
  for (const auto& [offset, weight] : taps) {
    all[((offset[y_axis] + small_halo) * small_window) + offset[x_axis] + small_halo] = weight;
  }
  return all;
}

SmallWeights star_weights(const Taps& taps) {
  SmallWeights all{};
  for (const auto& [offset, weight] : taps) {
    all[3 + (3 * offset[z_axis]) + (2 * offset[y_axis]) + offset[x_axis]] = weight;
  }
  return all;
}

}  // namespace halation::detail::stencil
