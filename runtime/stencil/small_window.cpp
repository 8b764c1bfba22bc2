#include "runtime/stencil/small_window.h"

#include "contract/kernels.h"
#include "runtime/stencil/arithmetic.h"

namespace halation::detail::stencil {

using contract::small_halo;
using contract::small_window;

bool is_star(const Taps& taps) {
  return std::ranges::all_of(taps,
                             [](const Tap& tap) { return std::ranges::count(tap.offset, 0) >= 2; });
}

std::vector<uint64_t> square_weights(const Taps& taps, int type) {
  std::vector<uint64_t> words(contract::small_weights);
  for (const auto& [offset, weight] : taps) {
    words[((offset[y_axis] + small_halo) * small_window) + offset[x_axis] + small_halo] =
        word_of(weight, type);
  }
  return words;
}

std::vector<uint64_t> star_weights(const Taps& taps, int type) {
  std::vector<uint64_t> words(contract::small_weights);
  for (const auto& [offset, weight] : taps) {
    words[3 + (3 * offset[z_axis]) + (2 * offset[y_axis]) + offset[x_axis]] = word_of(weight, type);
  }
  return words;
}

std::vector<uint64_t> separable_weights(const Taps& column, const Taps& row) {
  std::vector<uint64_t> words(size_t{2} * small_window);
  for (const auto& [offset, weight] : column) {
    words[offset[y_axis] + small_halo] = word_of(weight, HALATION_F32);
  }
  for (const auto& [offset, weight] : row) {
    words[small_window + offset[x_axis] + small_halo] = word_of(weight, HALATION_I32);
  }
  return words;
}

}  // namespace halation::detail::stencil
