// A window that is a column and then a row, with its border, for a GPU's block. A thread filters a
// strip of one column into `line`, and then a strip of one of its rows into `tile`. So each step
// loads a value once for many outputs, and the last only puts them in the order of memory.
#pragma once

#include "generators/stencil/elements.h"
#include "generators/stencil/strip.h"

namespace halation::generators::stencil {

// Adds the updates that filter a strip along x (0) or y (1).
using AlongAxis = std::function<void(Strip&, int axis, const Read&, const Halide::Expr& when)>;

struct SeparableWindow {
  Halide::Expr start;  // of each strip
  AlongAxis along;
  Read between;  // is applied to what the columns give
  // One for each plane that is filtered. There are two where NaN is skipped.
  std::vector<Read> loads;
  std::function<Halide::Expr(const std::vector<Halide::Expr>&)> store;
  Halide::Expr width, height;
  Halide::Expr left, top;  // where the first output's window starts, in pixels
  Halide::Expr pixel_stride;
  // The outputs in a block's row: whole strips of each channel, whose windows fit its threads.
  Halide::Expr span;
};

struct Separable : ImageVars {
  Halide::Var thread{"thread"}, row{"row"}, step{"step"}, group{"group"};
  Halide::Var block{"block"}, band{"band"}, plane{"plane"};
  std::vector<Strip> strips;  // down, and then across
  // `found` is `tile` in registers, which lets that take the place of `line`.
  Halide::Func line{"line"}, found{"found"}, tile{"tile"}, output{"filtered"};
  Halide::RDom over_line;    // a row and a thread
  Halide::RDom over_output;  // a row, a thread, a block and a band
};

// A block has so many threads, and a strip so many outputs. A window passes an edge of the input by
// less than its extent.
Separable separable(const Halide::ImageParam& input, const SeparableWindow& window,
                    const Border& border, int threads, int strip);

}  // namespace halation::generators::stencil
