// Turns partial products into alpha * product + beta * addend, for addmv and GEMM alike.
//
// The multiplying kernels add up in f32, f64 or i32. A long sum reaches this as K blocks, which add
// up in f64 or i64. A complex number or an i32 is two parts, and so their product is four planes of
// K blocks.
#pragma once

#include <Halide.h>

#include <array>

namespace halation::generators::linalg {

enum class Planes {
  real,     // one
  complex,  // real x real, real x imaginary, imaginary x real, imaginary x imaginary
  integer,  // one, of whole numbers
  halves,   // low x low, low x high, high x low, high x high, of 16 bits each
};

struct EpilogueInputs {
  Halide::ImageParam
      products;           // (x, y, batch, K block), with each plane as many K blocks as the next
  Halide::Expr k_blocks;  // that are used, of each plane
  Halide::ImageParam addend;  // as the output: (x, y, batch), after the part where it is complex
  // Alpha's real and imaginary parts, then beta's. Each pair is in `stored` where its flag is set.
  std::array<Halide::Expr, 4> factors;
  Halide::ImageParam stored;
  Halide::Expr alpha_is_stored, beta_is_stored;
  Halide::Expr has_addend;
  Halide::Expr is_plain;  // alpha is 1, and there is no addend
  Halide::Expr conjugate_left, conjugate_right;
};

// The output may be the addend, so a schedule computes both parts of `value` before it stores one.
struct Epilogue {
  Halide::Var part{"part"}, x{"x"}, y{"y"}, batch{"batch"};
  Halide::RDom k_block;
  Halide::Expr is_plain;  // defined where the result is then the total itself
  Halide::Func factor{"factor"}, total{"total"}, value{"value"}, output{"output"};

  [[nodiscard]] bool is_complex() const { return output.dimensions() == 4; }
};

Epilogue epilogue(Planes planes, const EpilogueInputs& in);

}  // namespace halation::generators::linalg
