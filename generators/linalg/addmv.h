// output(row, batch) = scaling(sum over column of term(column, row, batch), addend(row, batch)),
// accumulated in the vector's type. The order of that sum decides which lanes and threads share a
// row, so each schedule defines it, and ends with result().
#pragma once

#include "generators/linalg/scaling.h"

namespace halation::generators::linalg {

struct Addmv {
  Halide::ImageParam vec;     // (column, batch)
  Halide::ImageParam mat;     // (column, row, batch)
  Halide::ImageParam addend;  // (row, batch)
  Scaling scaling;
  bool converts_halves;  // in one instruction, without which Halide's own casts are slow
  Halide::Func output{"output"};

  [[nodiscard]] Halide::Expr columns() const { return mat.dim(0).extent(); }
  [[nodiscard]] Halide::Expr rows() const { return mat.dim(1).extent(); }
  [[nodiscard]] Halide::Expr zero() const { return Halide::cast(vec.type(), 0); }

  [[nodiscard]] Halide::Expr term(const Halide::Expr& column, const Halide::Expr& row,
                                  const Halide::Expr& batch) const;
  [[nodiscard]] Halide::Expr result(const Halide::Expr& sum, const Halide::Expr& row,
                                    const Halide::Expr& batch) const;
};

}  // namespace halation::generators::linalg
