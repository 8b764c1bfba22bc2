#include "generators/addmv/algorithm.h"

namespace halation {

using namespace Halide;

SlabProducts slab_products(const ImageParam& mat, const ImageParam& vec, const Expr& columns) {
  SlabProducts p;
  p.mat = mat;
  p.column = RDom(0, columns, "column");
  p.dot(p.row, p.slab) = cast(mat.type(), 0);
  p.dot(p.row, p.slab) += mat(p.column, p.row, p.slab) * vec(p.column, p.slab);
  p.output(p.row, p.slab) = p.dot(p.row, p.slab);
  return p;
}

Finish finish(const ImageParam& products, const ImageParam& self, const Expr& has_self,
              const Expr& alpha, const Expr& beta) {
  Finish f;
  f.slab = RDom(0, products.dim(1).extent(), "slab");
  f.total(f.row) = cast<double>(0);
  f.total(f.row) += cast<double>(products(f.row, f.slab));
  const Expr scaled = alpha * f.total(f.row);
  f.output(f.row) = strict_float(
      cast(products.type(), select(has_self, scaled + beta * cast<double>(self(f.row)), scaled)));
  return f;
}

}  // namespace halation
