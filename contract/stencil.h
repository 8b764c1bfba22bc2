// What the stencil's runtime and its generators must agree on.
#pragma once

namespace halation::contract::stencil {

// So many of this size fill a line of the CPU's cache.
constexpr int line_elements(int bytes) {
  return 64 / bytes;
}

// Each level of generators/stencil/box_rows.h folds so many values of the one before.
inline constexpr int level_radix = 4;

// Of generators/stencil/rank.h.
inline constexpr int rank_fraction_bits = 38;

// Of generators/stencil/patches.h: the keys that a step sorts together, those in a mask's word, and
// the factor of the outputs that a mask has.
inline constexpr int sort_group_bits = 3, sort_group = 1 << sort_group_bits;
inline constexpr int mask_bits = 32, mask_outputs = 16;

// What the planes of generators/stencil/cover.h hold. There is one for each channel.
enum class CoverRule {
  straight_blur,   // colours times alpha, and alpha
  straight_order,  // colours, with 0 where they are hidden, and alpha
  premultiplied,   // the same, but a hidden result has no colour of its own
  move,            // every sample as it is
  difference,      // colours, with 0 where they are hidden, and whether they are seen
  gradient
};

}  // namespace halation::contract::stencil
