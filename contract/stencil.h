// What the stencil's runtime and its generators must agree on.
#pragma once

namespace halation::contract::stencil {

// The kernels for small windows take their weights as scalars: this many a side.
inline constexpr int small_window = 5;
inline constexpr int small_halo = small_window / 2;
inline constexpr int small_weights = small_window * small_window;

// What the planes of generators/stencil/cover.h hold. With alpha there is one for each channel.
enum class CoverRule {
  straight_blur,   // colours times alpha, and alpha
  straight_order,  // colours, with 0 where they are hidden, and alpha
  premultiplied,   // the same, but a hidden result has no colour of its own
  move,            // every sample as it is
  difference,      // colours, with 0 where they are hidden, and whether they are seen
  gradient,
  // These have the values, and then the cover of each.
  mean_of_numbers,
  extreme_of_numbers
};

}  // namespace halation::contract::stencil
