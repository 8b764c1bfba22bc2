// The blocks of CUDA's general kernel that lie clear of every side. Inside a tile's loop, a border
// would be worked out again in each step, and those blocks need none.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

class ClearBlocks {
 public:
  ClearBlocks(const Kernel& kernel, const Frame& frame, int buffer);

  // Of a border in that buffer's formulas: `index` in such a block, and otherwise `bordered`.
  [[nodiscard]] Halide::Expr either(compiler::Value border, const Halide::Expr& index,
                                    const Halide::Expr& bordered) const;

 private:
  std::set<compiler::Value> near_;
  Halide::Expr is_clear_;
};

}  // namespace halation::generators::pipeline
