// One pass of a reduction: output(x, y, z) = the result of folding input(x, y, z, r) over r.
//
// folds.h has the accumulators. Halide's rfactor cannot split most of them, so each schedule
// defines the output itself, from partial states in an order that depends on the length of r alone.
#pragma once

#include "generators/reduce/accumulators.h"

namespace halation::generators::reduce {

// An axis of the input, whose memory is seen as one row so that a schedule can prefetch ranges of
// it.
struct InputAxis {
  Halide::Expr extent, stride;
};

struct Reduction {
  Halide::ImageParam input;
  InputAxis x, y, z, r;
  Halide::Expr flags;
  Halide::Expr group_bits;  // where the runtime chooses: 2 to this many partial states an output
  Accumulator accumulator;
  Halide::Func term{"term"};  // the state of the one element at (x, y, z, r)
  Halide::Func output{"reduced"};

  [[nodiscard]] Halide::Expr offset(const Halide::Expr& at_x, const Halide::Expr& at_y,
                                    const Halide::Expr& at_z, const Halide::Expr& at_r) const {
    return at_x * x.stride + at_y * y.stride + at_z * z.stride + at_r * r.stride;
  }
};

// `type` is the fold's element. `carried` holds the states' other fields, where the pass goes on
// from an earlier one.
void define_terms(Reduction& pass, Halide::Type type,
                  const std::vector<Halide::ImageParam>& carried);

// The rounded mean of each dense u8 pixel of three channels. Both sides are seen as 32-bit words,
// which every device loads and shuffles faster than bytes.
struct Grey {
  Halide::Var word{"word"};
  Halide::ImageParam input;
  Halide::Func output{"grey"};
};

Grey grey(const Halide::ImageParam& words);

}  // namespace halation::generators::reduce
