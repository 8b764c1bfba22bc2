#include "generators/pipeline/rows.h"

#include "generators/common/state.h"

namespace halation::generators::pipeline {

using namespace Halide;

Rows::Rows(const Kernel& of, int lane_count)
    : kernel(of),
      box(of.launch.boxes[0]),
      lanes(lane_count),
      left(box.x * of.flat_channels()),
      width(max(box.width * of.flat_channels(),
                of.is_interior() ? contract::pipeline::cpu_columns : 1)),
      // Runs line up with the tile buffers where there are some, and else with the caller's rows.
      phase(of.fused().buffers.size() > 1 ? 0 : left % lanes),
      runs((width + phase + lanes - 1) / lanes) {
  Frame frame;
  frame.left = box.x;
  frame.top = box.y;
  frame.z = kernel.launch.z;
  if (kernel.is_interior()) frame.sliding_rows = box.height;
  tile = define_tile(kernel, frame);
}

Expr Rows::column(const Expr& lane, const Expr& run) const {
  return clamp(run * lanes - phase, 0, width - lanes) + lane;
}

Expr Rows::is_own(const Expr& lane, const Expr& run) const {
  const Expr from_start = column(lane, run) - (run * lanes - phase);
  return from_start >= 0 && from_start < lanes;
}

Tuple Rows::results(const Expr& x, const Expr& y) const {
  return state_of(tile.buffers[0](x, y));
}

}  // namespace halation::generators::pipeline
