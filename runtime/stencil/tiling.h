// Cuts the outputs into tiles, and each tile into an interior that reads only the image and the
// border strips around it. The cuts depend on the shape alone, so the result does not depend on the
// threads.
#pragma once

#include "runtime/stencil/plan.h"

namespace halation::detail::stencil {

// The most channels that a tile has.
int64_t tile_channels(int64_t channels, const Halo& halo);

class Tiling {
 public:
  // `strides` are the larger of the input's and the output's, where the kernels can take both as
  // they lie.
  Tiling(const Box& image, const Box& outputs, const Halo& halo, const Plan& plan, bool on_cuda,
         const std::optional<Point>& strides);

  [[nodiscard]] int64_t count() const { return product(counts_); }
  // Any may be empty.
  [[nodiscard]] std::array<Box, 7> parts(int64_t tile) const;
  // With more outputs after its own, where it is smaller than the kernels take.
  [[nodiscard]] Box enlarged(Box part) const;
  // No enlarged part has a larger shape.
  [[nodiscard]] Box largest() const;
  // The fewest rows that a kernel takes. One long row is wrapped into as many.
  [[nodiscard]] int64_t min_rows() const { return min_rows_; }

 private:
  [[nodiscard]] int64_t edge(int axis, int64_t index) const;

  Box outputs_;
  Box unpadded_;  // outputs here read only the image
  bool has_depth_;
  int64_t min_rows_, min_columns_;
  bool wraps_row_;
  Point unit_{1, 1, 1, 1};  // the least that a part should have, and a factor of its start
  Point counts_{1, 1, 1, 1};
};

}  // namespace halation::detail::stencil
