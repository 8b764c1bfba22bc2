// Covers a kernel's one box row by row, in runs of neighbouring lanes. Its tile is the whole box.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

struct Rows {
  Rows(const Kernel& of, int lane_count);

  // The runs lie at multiples of their length, but the first and the last move inwards.
  [[nodiscard]] Halide::Expr column(const Halide::Expr& lane, const Halide::Expr& run) const;
  // Whether no other run has a better claim to that column.
  [[nodiscard]] Halide::Expr is_own(const Halide::Expr& lane, const Halide::Expr& run) const;
  [[nodiscard]] Halide::Tuple results(const Halide::Expr& x, const Halide::Expr& y) const;

  const Kernel& kernel;
  const contract::pipeline::Box<Halide::Expr>& box;
  int lanes;
  Halide::Expr left, width, phase;  // in elements
  Halide::Expr runs;
  Tile tile;
};

}  // namespace halation::generators::pipeline
