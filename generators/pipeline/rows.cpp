#include "generators/pipeline/rows.h"

#include "generators/common/state.h"

namespace halation::generators::pipeline {

using namespace Halide;

Rows::Rows(const Kernel& of, std::vector<int> buffer_lanes, int run_length, int vector_size)
    : kernel(of),
      box(of.launch.boxes[0]),
      lanes(run_length),
      vector_bytes(vector_size),
      left(box.x / of.phases() * of.phases() * of.flat_channels()),
      width(max(box.width * of.flat_channels(), lanes)),
      // Runs line up with the tile buffers where there are some, and else with the caller's rows.
      phase(of.fused().buffers.size() > 1 ? 0 : left % lanes),
      runs((width + phase + lanes - 1) / lanes) {
  Frame frame;
  frame.tile = {plane};
  frame.left = box.x / kernel.phases() * kernel.phases();
  frame.top = box.y;
  frame.z = kernel.launch.z + plane;
  frame.least_width = std::ranges::max(buffer_lanes);
  frame.width = kernel.is_interior() ? box.width : max(box.width, frame.least_width);
  frame.lanes = std::move(buffer_lanes);
  tile = define_tile(kernel, frame);
}

Expr Rows::column(const Expr& lane, const Expr& run) const {
  if (lanes == 1) return run + lane;
  return clamp(run * lanes - phase, 0, width - lanes) / kernel.phases() * kernel.phases() + lane;
}

Expr Rows::is_own(const Expr& lane, const Expr& run) const {
  const Expr from_start = column(lane, run) - (run * lanes - phase);
  return from_start >= 0 && from_start < lanes;
}

Tuple Rows::results(const Expr& x, const Expr& y, const Expr& own_plane) const {
  return state_of(tile.buffers[0].values(x, y, own_plane));
}

}  // namespace halation::generators::pipeline
