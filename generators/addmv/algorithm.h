// addmv in two kernels. The columns are cut into slabs, which gives a wide matrix its parallelism
// and keeps every f32 sum short; the slabs' results then add up in f64.
#pragma once

#include <Halide.h>

namespace halation {

// output(row, slab) = sum over column of mat(column, row, slab) * vec(column, slab), accumulated in
// the matrix's type.
struct SlabProducts {
  Halide::Var row{"row"}, slab{"slab"};
  Halide::RDom column;
  Halide::ImageParam mat;
  Halide::Func dot{"dot"}, output{"products"};
};

SlabProducts slab_products(const Halide::ImageParam& mat, const Halide::ImageParam& vec,
                           const Halide::Expr& columns);

// output(row) = alpha * (sum over slab of products(row, slab)) + beta * self(row). Without
// `has_self` the second term is absent, whatever `self` holds.
struct Finish {
  Halide::Var row{"row"};
  Halide::RDom slab;
  Halide::Func total{"total"}, output{"result"};
};

Finish finish(const Halide::ImageParam& products, const Halide::ImageParam& self,
              const Halide::Expr& has_self, const Halide::Expr& alpha, const Halide::Expr& beta);

}  // namespace halation
