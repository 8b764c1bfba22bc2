// Counts the bytes of an image that lie in [low, high), or with `outside`, the others. Every
// comparison of bytes with a number is one of those, and so is the test of a mask.
#pragma once

#include <Halide.h>

namespace halation::generators::count {

// The input is bytes, or u32 words of four. hits(x, y) has the input's type. For a word it holds
// two counts of up to 2, from bits 8 and 24, so that 127 of them can be added. A schedule adds them
// up, and defines `total(0) += ...`.
struct Total {
  Halide::ImageParam input;
  Halide::Var x{"x"}, y{"y"};
  Halide::Func hits{"hits"}, total{"total"};

  // The i32 count in a sum of hits.
  [[nodiscard]] Halide::Expr count_in(const Halide::Expr& sum) const;
};

// The range is not empty, and within [0, 256].
Total total(const Halide::ImageParam& input, const Halide::Expr& low, const Halide::Expr& high,
            const Halide::Expr& outside);

}  // namespace halation::generators::count
