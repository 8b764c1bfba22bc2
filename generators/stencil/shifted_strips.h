// A small window on a GPU, in words, for rows that start anywhere in one. Each word that is loaded
// or stored is shifted out of two neighbours, and the results change hands in shared memory for
// that.
//
// It leaves the columns near a row's ends to another kernel. It reads up to two words past its
// windows, and stores all but the first and last word of its columns, or more.
#pragma once

#include "generators/stencil/strip_formula.h"

namespace halation::generators::stencil {

// An image in a line of words. These count elements.
struct Unaligned {
  Halide::Expr first;  // where the first of the columns lies, in the image's first row
  Halide::Expr pitch, plane;
};

struct ShiftedImages {
  Unaligned input, output;
  Halide::Expr columns, rows;  // of the output: at least a block's, and all within the input
  Halide::Expr top, input_rows;
  Border border;
};

// The output is (word, 0, z), and its planes have no stride.
struct ShiftedStrips : ImageVars {
  Halide::Var slot{"slot"}, row{"row"}, block{"block"}, band{"band"};
  Halide::Func tile{"tile"}, output{"filtered"};
  Halide::RDom over_tile;    // a slot and a strip
  Halide::RDom over_output;  // a slot, a thread, a block and a band
};

// A block is one row of strips.
ShiftedStrips shifted_strips(const Halide::ImageParam& words, const StripFormula& formula,
                             const ShiftedImages& images);

}  // namespace halation::generators::stencil
