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

// A sum is multiplied by `scale` if there is one, or else divided where the divisor is not 1.
struct Quotient {
  Halide::Expr scale, divisor;
};

Elements as_floats(Halide::Type sum, Halide::Type result, const Quotient& quotient,
                   bool converts_halves);

// Sums in the divisor's type, divided exactly.
Elements as_integers(Halide::Type result, const Halide::Expr& divisor);

// For 16-bit sums, which may wrap on the way: with `bias` added, each ends in the unsigned range.
struct NarrowDivisor {
  Halide::Expr bias;
  Reciprocal reciprocal;
};

// With no divisor, the sum is its own result.
Elements as_narrow(Halide::Type result, const std::optional<NarrowDivisor>& divisor);

}  // namespace halation::generators::stencil
