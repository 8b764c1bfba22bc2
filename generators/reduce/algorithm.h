// One pass of a reduction: output(x, y, z) = sum over r of input(x, y, z, r), over the divisor.
//
// The accumulator is the output's type where that is a float, and otherwise i32. The runtime keeps
// r short enough for it, and takes further passes in f64 for longer sums.
#pragma once

#include <Halide.h>

namespace halation {

struct Sum {
  Halide::Var x{"x"}, y{"y"}, z{"z"};
  Halide::RDom r;
  Halide::ImageParam input;
  Halide::Func total{"total"}, output{"reduced"};
};

Sum sum(const Halide::ImageParam& input, const Halide::Expr& divisor, Halide::Type result);

}  // namespace halation
