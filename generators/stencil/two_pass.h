// Any window, as the weighted sum or the largest of its taps, in two passes: `line` combines taps
// that lie anywhere, and `output` then combines taps along the line. A separable window puts a
// factor in each step, and any other has one tap in the second. The window starts at the output's
// index.
#pragma once

#include <variant>

#include "generators/common/rounding.h"
#include "generators/stencil/image.h"

namespace halation::generators::stencil {

// The first step's taps come in vertical runs, so that neighbouring rows can share their loads.
struct TapTable {
  std::vector<int> run_lengths;
  std::vector<Halide::Expr> run_counts;  // of each length
  Halide::Expr row_taps;
  Halide::Expr row_halo;  // the second step's largest offset, in pixels
  Halide::Expr pixel_stride;
  Halide::ImageParam offsets;  // x, y and z for each run, and then x for each tap of the row
};

struct TwoPass : ImageVars {
  Halide::ImageParam input;
  Halide::Expr row_halo;           // in elements
  std::vector<Halide::RDom> runs;  // one for each update of `first`
  std::vector<Halide::RDom> row;   // one for each update of `second`
  Halide::Func first{"first"}, line{"line"}, second{"second"}, output{"filtered"};
};

// For 16-bit sums, which may wrap on the way: with `bias` added, each ends in the unsigned range.
struct NarrowDivisor {
  Halide::Expr bias;
  Reciprocal reciprocal;
};

// A 16-bit sum that is its own result needs none.
using Divisor = std::variant<std::monostate, Halide::Expr, NarrowDivisor>;

// `weights` has one for each tap, in the table's order, and its type is the sum's.
TwoPass weighted_sum(const Halide::ImageParam& input, const TapTable& table,
                     const Halide::ImageParam& weights, const Divisor& divisor, Halide::Type result,
                     bool converts_halves);

// The largest, or with `smallest` the smallest. A NaN gives NaN. `key` is the integer type that is
// compared: at least as wide as an element, and signed for a float.
TwoPass extreme(const Halide::ImageParam& input, const TapTable& table,
                const Halide::Expr& smallest, Halide::Type key);

}  // namespace halation::generators::stencil
