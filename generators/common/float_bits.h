// Floats as integers. Working on these is exact even where the compiler assumes that there is no
// NaN, or the device flushes denormals.
#pragma once

#include <Halide.h>

namespace halation::generators {

// These are signed, and as wide as the float.
Halide::Expr bits_of(const Halide::Expr& value);
Halide::Expr magnitude_bits(const Halide::Expr& value);
Halide::Expr infinity_bits(Halide::Type type);

Halide::Expr has_nan_bits(const Halide::Expr& value);

// Sorts as the float does, with both zeros at 0.
Halide::Expr sort_key(const Halide::Expr& value);

// Sorts as the float does, with -0 below 0, so that it can be undone. An integer is its own key.
Halide::Expr order_key(const Halide::Expr& value);
Halide::Expr from_order_key(Halide::Type type, const Halide::Expr& key);

// To f16 or bf16 with one rounding, and from them to f32. Halide's own casts round twice from f64,
// and fail for bf16 on CUDA.
Halide::Expr to_half(Halide::Type half, const Halide::Expr& value);
Halide::Expr from_half(const Halide::Expr& value);

// Whether f16 becomes f32 in one instruction, without which Halide's own cast is slow.
bool converts_halves(const Halide::Target& target);
// A cast to a type at least as wide, which takes a half by its bits where the device cannot.
Halide::Expr widened_to(Halide::Type type, const Halide::Expr& value, bool converts_halves);

}  // namespace halation::generators
