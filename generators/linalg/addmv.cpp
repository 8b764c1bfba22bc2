#include "generators/linalg/addmv.h"

#include "generators/common/float_bits.h"

namespace halation::generators::linalg {

using namespace Halide;

Expr Addmv::term(const Expr& column, const Expr& row, const Expr& batch) const {
  const Expr inside = unsafe_promise_clamped(column, 0, columns() - 1);
  const Expr value = mat(inside, row, batch);
  const bool by_bits = value.type().is_bfloat() || (value.type() == Float(16) && !converts_halves);
  return (by_bits ? from_half(value) : cast(vec.type(), value)) * vec(inside, batch);
}

Expr Addmv::result(const Expr& sum, const Expr& row, const Expr& batch) const {
  return scaling(sum, addend(row, batch));
}

}  // namespace halation::generators::linalg
