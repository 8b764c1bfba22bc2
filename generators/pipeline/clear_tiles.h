// The tiles on CUDA that lie clear of every side, and so need no border. In the general kernel
// those are blocks', where the borders would cost more than the copy into shared memory. In the
// interior they are threads', whose reads lie at offsets that only a call knows.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

class ClearTiles {
 public:
  using Formula = std::function<Halide::Expr(compiler::Value)>;

  ClearTiles() = default;
  // `at_corner` gives an index at the tile's first element.
  ClearTiles(const Kernel& kernel, const Frame& frame, int buffer, const Formula& at_corner);

  // Of a border in that buffer's formulas, or its test: `bordered`, but in such a tile.
  [[nodiscard]] Halide::Expr either(compiler::Value border, const Halide::Expr& index,
                                    const Halide::Expr& bordered) const;

 private:
  void add_near_borders(const Kernel& kernel, const Frame& frame, int buffer);
  void add_shifted_borders(const Kernel& kernel, const Frame& frame, const Formula& at_corner);

  std::set<compiler::Value> near_;
  std::map<compiler::Value, Halide::Expr> shifted_;  // with its value in such a tile
  Halide::Expr is_clear_;
};

}  // namespace halation::generators::pipeline
