// Linear algebra: addmv and GEMM both come down to a Product, a batch of matrix products that is
// transposed so that the output's dense axis is last.
//
//   addmv.cpp, gemm/         check the arguments, and make the Product
//   gemm/shapes, library     cut numpy.matmul's shapes into batches, and choose who multiplies them
//   multiply                 cuts tiles of the output and K blocks of each sum, and converts
//   vector_multiplier        takes a product with one row, along the matrix's rows or across them
//   gemm/matrix_multiplier   multiplies small matrices as they lie, and packs others into panels
//   epilogue                 adds up the K blocks and the parts, and scales them
//   gemm/cublas, cblas/      are the way out to cuBLAS, and the way in from CBLAS
//
// The kernels add up in f32 or f64, and addmv's i8 in i32. Halves and i8 are widened as they are
// loaded or packed. A c64 is two real parts, so its product is four of f32, which addmv makes in
// one pass and the epilogue combines. An i32 is two halves, which multiply exactly in f64, as 1,024
// terms of i8 do in GEMM's f32. A float product of one K block needs no epilogue.
#pragma once

#include <optional>
#include <span>

#include "runtime/core/call.h"

namespace halation::detail::linalg {

// output = alpha * (left @ right) + beta * addend. Every view is [batch, rows, columns].
struct Product {
  View left, right;
  std::optional<View> addend;
  View output;
  bool conjugate_left = false, conjugate_right = false;

  [[nodiscard]] int64_t batch() const { return output.shape[0]; }
  [[nodiscard]] int64_t rows() const { return output.shape[1]; }
  [[nodiscard]] int64_t columns() const { return output.shape[2]; }
  [[nodiscard]] int64_t depth() const { return left.shape[2]; }

  // Kernels load an addend whether or not there is one, so they then get the output's first row.
  [[nodiscard]] View addend_or_stand_in() const;

  // The same work, with an output of the transposed view.
  [[nodiscard]] Product transposed() const;
  // A range along one of the output's axes, or along the sum.
  [[nodiscard]] Product part(int axis, int64_t begin, int64_t count) const;
  [[nodiscard]] Product k_range(int64_t begin, int64_t count) const;
};

// Refuses types that no product has. `operands` are the two factors, the output and any addend.
void check_types(std::span<const Operand> operands);

// The type in which alpha and beta are applied to products of this one.
int result_type(int type);

// The type of the kernels that multiply this one.
int sum_type(int type);

// The real numbers that each element is multiplied as.
int part_count(int type);

// Swaps the last two axes.
View transposed(View view);

// A view of up to three axes, with axes of extent 1 put before them.
View as_batch(const View& view);

// `view` repeated over the model's shape by NumPy's rules, or nothing where they forbid it.
std::optional<View> broadcast_to(const View& view, const View& model);

}  // namespace halation::detail::linalg
