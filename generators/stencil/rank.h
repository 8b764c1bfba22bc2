// The element of some rank among a few, found by comparing them all. The window starts at the
// output's index. patches.h serves larger ones.
#pragma once

#include "generators/stencil/elements.h"

namespace halation::generators::stencil {

// Which of a window's sorted elements is taken, where NaN sorts last.
struct RankRule {
  Halide::Expr count;  // of its elements
  // Of n numbers, the rank is `offset` more than n times this, over 2^rank_fraction_bits.
  Halide::Expr fraction, offset;
  Halide::Expr fewest;  // with fewer numbers, the result is NaN

  [[nodiscard]] Halide::Expr among(const Halide::Expr& numbers) const;
};

struct SortedRank : ImageVars {
  Halide::Func offset{"tap_offset"}, output{"filtered"};
};

// Sorts up to `size` taps by a network. `offsets` has x, y and z for each of `size`.
SortedRank sorted_rank(const Halide::ImageParam& input, const Halide::ImageParam& offsets,
                       const Halide::Expr& pixel_stride, const Elements& keys,
                       const Halide::Expr& last_number, const RankRule& rule, int size);

struct CountedRank : ImageVars {
  Halide::RDom across, down;
  // Each has one update, over `across` for the first kind and over `down` for the second.
  std::vector<Halide::Func> along_rows, over_rows;
  std::vector<Halide::Func> found;  // the bits so far
  Halide::Func output{"filtered"};
};

// Of a box of bytes, a bit at a time from the highest: a bit is set where that leaves no more than
// `rank` elements below. A row has under 2^8 of them, and the box under 2^16.
CountedRank counted_rank(const Halide::ImageParam& input, const std::vector<Halide::Expr>& size,
                         const Halide::Expr& pixel_stride, const Halide::Expr& flip,
                         const Halide::Expr& rank);

}  // namespace halation::generators::stencil
