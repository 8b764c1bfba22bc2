// A small window on the CPU, in vectors of a few rows. The columns whose windows leave the input
// are too few for a vector, so each is turned into a row first. The border is any but the constant
// one.
#pragma once

#include "generators/stencil/small_window.h"

namespace halation::generators::stencil {

struct RowsShape {
  int columns, rows;  // of the outputs that are computed at once. The output has as many rows
  int ahead;          // how many bytes further on the input is asked for
};

struct SmallRows : ImageVars {
  Halide::Var tap{"tap"}, piece{"piece"};
  // Of a piece of a column: the input's rows, its taps as rows, and its results.
  Halide::Func source{"source_row"}, turned{"turned"}, edge{"edge"};
  Halide::Func output{"filtered"};
  Halide::RDom vectors;      // a lane, a vector and a band of rows
  Halide::RDom over_turned;  // a tap and a row
  Halide::RDom edges;        // a row, a column and a piece
};

// `plain` is a range of the output's columns whose windows lie in the input, and is empty or holds
// a vector.
SmallRows small_rows(const Halide::ImageParam& input, const SmallWindow& window,
                     const Elements& elements, const Placement& placement,
                     const Halide::Range& plain, const RowsShape& shape);

}  // namespace halation::generators::stencil
