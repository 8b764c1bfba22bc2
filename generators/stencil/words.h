// Narrow elements in a GPU's 32-bit registers. A pair is two bytes, each at the bottom of one half,
// so that one instruction adds or compares both.
#pragma once

#include "generators/stencil/small_window.h"

namespace halation::generators::stencil {

// A word holds two: its even bytes, and its odd ones.
struct Pairs {
  std::function<Halide::Expr(const Halide::Expr& word, int first_byte)> load;
  Combine store;
};

// A word of one element throughout.
Halide::Expr repeated(const Halide::Expr& element);

class Words {
 public:
  // Without the instructions, the same is done by shifts and masks.
  Words(bool has_ptx, bool compares_halves)
      : has_ptx_(has_ptx), compares_halves_(compares_halves) {}

  // Bytes 0 to 3 are those of `low`, and 4 to 7 those of `high`.
  [[nodiscard]] Halide::Expr permuted(const Halide::Expr& low, const Halide::Expr& high,
                                      const std::array<int, 4>& bytes) const;
  // As many elements as fill a word.
  [[nodiscard]] Halide::Expr packed(const Values& elements) const;

  [[nodiscard]] Order pair_order() const;
  [[nodiscard]] Pairs pairs_as_keys(const Halide::Expr& flip) const;
  // No sum passes 16 bits, and no result 8. `scale` is a multiple of 2^-23.
  [[nodiscard]] Pairs pairs_as_means(const Halide::Expr& scale) const;

 private:
  bool has_ptx_, compares_halves_;
};

}  // namespace halation::generators::stencil
