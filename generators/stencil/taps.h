// Any window, as the weighted sum or the largest of a table of taps. It starts at the output's
// index. A sum may have a second step, which combines taps along the line that the first makes: a
// separable window puts a factor in each.
#pragma once

#include "generators/stencil/elements.h"

namespace halation::generators::stencil {

// The first step's taps come in vertical runs, so that neighbouring rows can share their loads.
struct TapTable {
  std::vector<int> run_lengths;
  std::vector<Halide::Expr> run_counts;  // of each length
  Halide::Expr row_taps;                 // nothing where there is no second step
  Halide::Expr row_halo;                 // its largest offset, in pixels
  Halide::Expr plane_step;               // how many of the input's planes lie between two outputs
  Halide::Expr pixel_stride;
  Halide::ImageParam offsets;  // x, y and z for each run, and then x for each tap of the row
};

struct Taps : ImageVars {
  std::vector<Halide::RDom> runs;  // one for each update of `first`
  std::vector<Halide::RDom> row;   // the same for `second`
  Halide::Func first{"first"}, line{"line"}, second{"second"}, output{"filtered"};
};

// `weights` has one for each tap, in the table's order, and its type is the sum's.
Taps weighted_sum(const Halide::ImageParam& input, const TapTable& table,
                  const Halide::ImageParam& weights, const Elements& elements);

// `lowest` is the least value that an element loads as.
Taps largest(const Halide::ImageParam& input, const TapTable& table, const Elements& elements,
             const Halide::Expr& lowest);

}  // namespace halation::generators::stencil
