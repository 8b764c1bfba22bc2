// The way from a product of any types, strides and sizes to the few that a kernel takes.
#pragma once

#include "runtime/linalg/factors.h"
#include "runtime/linalg/product.h"

namespace halation::detail::linalg {

// A family's kernels. They are given operands that they say they take, or those converted. The
// addend and the output have dense rows, and 32-bit offsets reach everything.
struct Multiplier {
  // The most terms that it should add up in one go.
  int64_t (*k_block)(const Launcher&, const Product&);
  // Of a product of real parts.
  bool (*takes_left)(const Launcher&, const Product&);
  bool (*takes_right)(const Launcher&, const Product&);
  void (*multiply)(Call&, const Product&, double alpha, double beta);
  // i32, where it multiplies i8 as they are, or f32.
  int i8_sum_type;
  // Elements of converted operands, and of partial products, that may be in scratch at once.
  int64_t cpu_tile, cuda_tile;
  // Null, or all four products of complex numbers' parts in one pass. The output is the first
  // plane, and the others follow `pitch` apart. It copies the left operand, and only that.
  bool (*takes_complex)(const Launcher&, const Product&) = nullptr;
  void (*multiply_complex)(Call&, const Product&, int64_t pitch) = nullptr;
};

// For a left operand of one row. A matrix of one column is turned into that.
extern const Multiplier vector_multiplier;

// The views are where the kernels can reach them, and the output overlaps only an addend that it
// is.
void multiply(Call& call, const Multiplier& multiplier, const Product& product,
              const Factors& factors);

}  // namespace halation::detail::linalg
