// The sum or the largest of a rectangle, at nearly one cost for any size, for the CPU. Down the
// columns, a strip of rows shares what its windows have in common, in blocks that all strips share.
// The line that this gives is continued past the image, under any border but the constant one.
// Along it, each level folds four values of the one before.
#pragma once

#include "generators/stencil/elements.h"
#include "generators/stencil/strip.h"

namespace halation::generators::stencil {

struct BoxShape {
  Halide::Expr width, height;
  // Where the first output's window starts, in pixels. It passes an edge by less than the extent.
  Halide::Expr left, top;
  Halide::Expr pixel_stride;
  Border border;
  Halide::Expr blocks;  // that a strip takes, or 0 to take rows alone
  Halide::Expr levels;
  // How many values of the line, and then of the levels, make an output. Nothing stands for four of
  // the last level, which overlap.
  Halide::Expr line_terms, level_terms;
  // In elements. Each level has three offsets, of which the last is the largest, and then how much
  // narrower it is than the line. Each term has its offset and its level.
  Halide::ImageParam offsets;
  // Where there are counts, each sum is divided by its own, times this.
  Halide::ImageParam counts = {};
  Halide::Expr count_weight = {};
};

struct BoxRows : ImageVars {
  Halide::Var strip{"strip"};
  Strip columns;
  Halide::Func blocks{"block"}, line{"line"}, levels{"folded"}, total{"total"};
  Halide::Func edge_source{"edge_source"}, output{"filtered"};
  // A lane, a vector, and so on outwards.
  Halide::RDom over_blocks = {}, over_line = {}, over_edges = {}, over_output = {};
  std::vector<Halide::RDom> over_levels = {}, terms = {};
};

// `between` is applied to what the columns give. An image has at least `columns` to a row.
BoxRows box_rows(const Halide::ImageParam& input, const BoxShape& shape, const Fold& fold,
                 const Elements& elements, const Read& between, int columns, int rows);

}  // namespace halation::generators::stencil
