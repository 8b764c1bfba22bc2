// Turns partial products into alpha * product + beta * addend, for addmv and GEMM alike.
//
// The multiplying kernels know only f32 and f64. A long sum reaches this as slabs, which add up in
// f64 or i64. A complex number or an i32 is two parts, and so their product is four planes of
// slabs.
#pragma once

#include <Halide.h>

#include <array>

namespace halation {

enum class Planes {
  real,     // one
  complex,  // real x real, real x imaginary, imaginary x real, imaginary x imaginary
  integer,  // one, of whole numbers
  halves,   // low x low, low x high, high x low, high x high, of 16 bits each
};

struct FinishInputs {
  Halide::ImageParam products;  // (x, y, batch, slab), with each plane as many slabs as the next
  Halide::Expr slabs;           // that are used, of each plane
  Halide::ImageParam addend;    // as the output: (x, y, batch), after the part where it is complex
  // Alpha's real and imaginary parts, then beta's. Each pair is in `stored` where its flag is set.
  std::array<Halide::Expr, 4> factors;
  Halide::ImageParam stored;
  Halide::Expr alpha_is_stored, beta_is_stored;
  Halide::Expr has_addend;
  Halide::Expr conjugate_left, conjugate_right;
};

// The output may be the addend, so a schedule computes both parts of `value` before it stores one.
struct Finish {
  Halide::Var part{"part"}, x{"x"}, y{"y"}, batch{"batch"};
  Halide::RDom slab;
  Halide::Func factor{"factor"}, total{"total"}, value{"value"}, output{"output"};

  [[nodiscard]] bool is_complex() const { return output.dimensions() == 4; }
};

Finish finish(Planes planes, const FinishInputs& in);

}  // namespace halation
