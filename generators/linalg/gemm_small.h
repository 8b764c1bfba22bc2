// Products of small matrices as they lie, for the CPU. A tile of a few rows and vectors stays in
// registers for its whole sum.
//
// Nothing is masked. A vector that would pass the last column moves inwards, and a row past the
// last repeats it.
#pragma once

#include "generators/linalg/scaling.h"

namespace halation::generators::linalg {

struct SmallTile {
  int lanes, vectors, rows;
  bool is_whole_row;  // whether no matrix is wider
  bool prefetches;
};

struct SmallGemm {
  Halide::Var lane{"lane"}, vector{"vector"}, row{"row"}, across{"across"}, down{"down"};
  Halide::Var batch{"batch"};
  Halide::RDom term, over_output;  // the second is a lane, a tile across, and a tile down
  Halide::Expr has_addend;
  Halide::Expr multiply_adds;  // of one product
  Halide::Func sum{"sum"}, output{"output"};
};

// Of left(step, row, batch) and right(column, step, batch), which has at least a vector's columns.
// The product so many `ahead` in the batch is asked for meanwhile.
SmallGemm small_gemm(const Halide::ImageParam& left, const Halide::ImageParam& right,
                     const Halide::ImageParam& addend, const Scaling& scaling,
                     const SmallTile& tile, const Halide::Expr& ahead);

}  // namespace halation::generators::linalg
