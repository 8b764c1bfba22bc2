// The rows of an array that a CUDA thread loads into its registers before it computes: as vectors
// where they are aligned, and through their borders where its tile meets one.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

class ThreadRows {
 public:
  // `index_of` gives an index along any axis but x and y.
  ThreadRows(const Kernel& kernel, Tile& tile,
             std::function<Halide::Expr(compiler::Value)> index_of);

  // Undefined, unless the read is at constant offsets in such rows.
  Halide::Expr element(compiler::Value read);

  // The part of an integer sum that is bytes of those rows times small constants, as an i32, by one
  // instruction for each word. The sum keeps its other terms. Undefined where that does not pay.
  Halide::Expr take_byte_products(compiler::Linear& sum);

 private:
  struct Place {
    size_t rows;
    int stride, column, row;  // the first two in elements
  };

  std::optional<Place> place_of(compiler::Value read);
  [[nodiscard]] halation_border border_of(int array, int axis) const;
  Halide::Func define_rows(compiler::Value read, bool follows_rows);
  [[nodiscard]] std::optional<compiler::Halo> halo_in_row(compiler::Value read) const;
  [[nodiscard]] Halide::Expr with_row(Halide::Expr sum, const Place& first,
                                      const std::map<int, int>& weights) const;

  const Kernel& kernel_;
  Tile& tile_;
  std::function<Halide::Expr(compiler::Value)> index_of_;
  const compiler::PlannedGraph& graph_ = kernel_.graph;
  const compiler::Domain& domain_ = kernel_.step.domain;
  const Frame& frame_ = tile_.frame;
};

}  // namespace halation::generators::pipeline
