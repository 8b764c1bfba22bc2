// Cuts the outputs into tiles, and each tile into an interior that needs no padding and the border
// strips around it. The cuts depend on the shape alone, so the result does not depend on the
// threads.
#pragma once

#include "runtime/stencil/tile_filter.h"

namespace halation::detail::stencil {

class Tiling {
 public:
  // `reach` is the window's whole halo. `strides` are the larger of the input's and the output's,
  // where a kernel takes both as they lie and needs no scratch of a tile's size.
  Tiling(const Box& image, const Box& outputs, const Halo& reach, const TileFilter& filter,
         bool on_cuda, const std::optional<Point>& strides);

  [[nodiscard]] int64_t count() const { return product(counts_); }
  // Any may be empty.
  [[nodiscard]] std::array<Box, 7> parts(int64_t tile) const;
  // No part has a larger shape.
  [[nodiscard]] Box largest() const;

 private:
  [[nodiscard]] int64_t edge(int axis, int64_t index) const;

  Box outputs_;
  Box unpadded_;  // outputs here need no padding
  bool has_depth_;
  Point unit_;  // the least that a part should have, and a factor of its start
  Point counts_{1, 1, 1, 1};
};

}  // namespace halation::detail::stencil
