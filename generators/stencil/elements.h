// How elements become the values that a filter works on, and how a result is stored.
#pragma once

#include <optional>

#include "generators/common/rounding.h"
#include "generators/stencil/image.h"

namespace halation::generators::stencil {

struct Elements {
  std::function<Halide::Expr(const Halide::Expr&)> load, store;
};

// Turns an element's bits into an integer that orders them, so that one kernel serves every type
// of a size, from either end. runtime/stencil/keys.h works these out. Only a kernel for floats has
// all three, and it serves integers too.
struct Keys {
  Halide::Expr flip, magnitude, rotation;  // unsigned, and as wide as an element
};

// Bytes are compared without a sign, and the rest with one, as every instruction set can.
Halide::Type key_type(Halide::Type element);

// `lane` holds every key.
Elements as_keys(Halide::Type element, const Keys& keys, Halide::Type lane);

// A float's divisor. On a GPU, an FMA with both parts of the reciprocal rounds as the quotient
// does, and is far quicker. Neither part is 0, so an infinity stays one. The CPU divides, since
// Halide has no way to be sure of a vector's FMA.
struct Quotient {
  Halide::Expr divisor;
  Halide::Expr high, low;
  std::string fma;  // its name, or nothing

  [[nodiscard]] Halide::Expr of(const Halide::Expr& sum) const;
};

Elements as_floats(Halide::Type sum, Halide::Type result, const Quotient& quotient,
                   bool converts_halves);

// Exact sums of i64.
Elements as_integers(const Halide::Expr& divisor);

// Exact sums of i32, with a divisor that is no smaller than their count. Those of bytes are under
// 2^23, and the divisor is under 2^22.
Elements as_means(Halide::Type result, const Quotient& quotient);

// The mean of an odd number of bytes in u16, or of 16-bit integers in i32. It has no tie, and with
// under 64 elements f32 comes no nearer to one.
Elements as_odd_means(Halide::Type element, Halide::Type sum, int count);

// For 16-bit sums, which may wrap on the way: with `bias` added, each ends in the unsigned range.
struct NarrowDivisor {
  Halide::Expr bias;
  Reciprocal reciprocal;
};

// With no divisor, the sum is its own result.
Elements as_narrow(Halide::Type result, const std::optional<NarrowDivisor>& divisor);

}  // namespace halation::generators::stencil
