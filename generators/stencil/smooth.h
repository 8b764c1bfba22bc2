// A long, smooth line of weights down the columns, at a cost that hardly grows with its length.
//
// The rows come in blocks. Between a block of outputs and a block that all their windows hold, the
// weights are nearly a polynomial of both rows. So each block of the input is reduced to a few
// moments, those of many blocks are combined into a few coefficients for each block of outputs,
// and only the rows at a window's two ends are weighted one by one. runtime/stencil/smooth_fit.h
// finds the matrices.
#pragma once

#include "generators/stencil/image.h"

namespace halation::generators::stencil {

struct BlockProduct : ImageVars {
  Halide::Var row{"moment"};
  Halide::RDom term;
  Halide::Func sum{"sum"}, output{"product"};
};

// output(x, row, y, z) = the sum of matrix(row, term) * input(x, y * step + term, z).
BlockProduct block_product(const Halide::ImageParam& input, const Halide::ImageParam& matrix,
                           const Halide::Expr& step);

struct SmoothLine {
  Halide::ImageParam weights;
  Halide::ImageParam basis;  // (output in its block, coefficient)
  Halide::Expr inner;        // rows in the blocks that the coefficients stand for
};

struct SmoothSum : ImageVars {
  Halide::Var row{"row"}, strip{"strip"};
  std::vector<Halide::RDom> terms;  // of the updates of `sum`
  Halide::Func sum{"sum"}, output{"filtered"};
  Halide::RDom over_output;  // a lane, a row, a vector and a strip
};

// The window starts at the output's index, and its first whole block at the last row of the
// output's own. `coefficients` is (x, coefficient, block, z). A block holds whole strips of `rows`,
// and an image at least `columns` to a row.
SmoothSum smooth_sum(const Halide::ImageParam& input, const Halide::ImageParam& coefficients,
                     const SmoothLine& line, int columns, int rows);

// output(x, y, z) = input(y, x, z), so that a row is filtered as a column.
struct Transpose : ImageVars {
  Halide::Func tile{"tile"}, output{"transposed"};
};

Transpose transpose(const Halide::ImageParam& input);

}  // namespace halation::generators::stencil
