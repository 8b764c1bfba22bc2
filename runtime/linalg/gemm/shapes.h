// GEMM takes the shapes of numpy.matmul: vectors, and batch axes that broadcast. This makes them a
// few Products.
#pragma once

#include <functional>

#include "halation/gemm.h"
#include "runtime/linalg/product.h"

namespace halation::detail::linalg {

// Both factors as [batch axes..., rows, columns], after any transposition. A vector is a matrix of
// one row on the left, and of one column on the right. Shapes that do not fit are refused.
class MatmulShapes {
 public:
  MatmulShapes(const View& a, const View& b, const halation_gemm_options& options);

  [[nodiscard]] const View& left() const { return left_; }
  [[nodiscard]] const View& right() const { return right_; }
  // Dense, with no data, and with no axis for a vector.
  [[nodiscard]] View result(int type) const;
  // A view of that shape, with those axes put back.
  [[nodiscard]] View as_matrices(View view) const;

 private:
  View left_, right_;
  bool has_rows_, has_columns_;
};

// `whole` has any number of batch axes, and the products that it is cut into have one.
void for_each_batch(const Product& whole, const std::function<void(const Product&)>& visit);

}  // namespace halation::detail::linalg
