// Covers a kernel's one box row by row, in runs of neighbouring lanes, in each of its planes. Its
// tile is the whole box.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

struct Rows {
  Rows(const Kernel& of, std::vector<int> buffer_lanes, int run_length, int vector_size);

  // The runs lie at multiples of their length, but the first and the last move inwards.
  [[nodiscard]] Halide::Expr column(const Halide::Expr& lane, const Halide::Expr& run) const;
  // Whether no other run has a better claim to that column.
  [[nodiscard]] Halide::Expr is_own(const Halide::Expr& lane, const Halide::Expr& run) const;
  [[nodiscard]] Halide::Tuple results(const Halide::Expr& x, const Halide::Expr& y,
                                      const Halide::Expr& own_plane) const;

  const Kernel& kernel;
  const contract::pipeline::Box<Halide::Expr>& box;
  Halide::Var plane{"plane"};
  int lanes;  // of a run of results
  int vector_bytes;
  Halide::Expr left, width, phase;  // in elements
  Halide::Expr runs;
  Tile tile;
};

}  // namespace halation::generators::pipeline
