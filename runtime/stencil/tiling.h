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
  [[nodiscard]] const Point& counts() const { return counts_; }
  // Of the tile at these places along the axes.
  [[nodiscard]] int64_t number_of(const Point& place) const;
  // No tile is shorter along that axis.
  [[nodiscard]] int64_t shortest(int axis) const {
    return outputs_.extent(axis) / unit_[axis] / counts_[axis] * unit_[axis];
  }
  bool operator==(const Tiling&) const = default;
  // Any may be empty.
  [[nodiscard]] std::array<Box, 7> parts(int64_t tile) const;
  // No part has a larger shape.
  [[nodiscard]] Box largest() const;

 private:
  [[nodiscard]] std::array<int, 4> order() const;
  [[nodiscard]] int64_t edge(int axis, int64_t index) const;

  Box outputs_;
  Box unpadded_;  // outputs here need no padding
  bool has_depth_;
  Point unit_;  // the least that a part should have, and a factor of its start
  Point counts_{1, 1, 1, 1};
};

}  // namespace halation::detail::stencil
