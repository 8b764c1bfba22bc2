#include "generators/pipeline/grid.h"

#include "contract/kernels.h"
#include "generators/common/state.h"
#include "generators/pipeline/numbers.h"
#include "schedules/tuning/pipeline.h"

namespace halation::generators::pipeline {

using namespace Halide;

using contract::pipeline::Box;

Grid::Grid(const Kernel& of, compiler::TileSize block_shape) : kernel(of), lanes(block_shape) {
  const compiler::Tiling& tiling = kernel.step.tiling;
  if (kernel.step.domain.y == compiler::none) lanes = {lane_count(), 1};
  items = kernel.thread_tile();
  if (!kernel.is_interior())
    items = {tiling.shared.columns / lanes.columns, tiling.shared.rows / lanes.rows};

  Frame frame;
  frame.tile = {block, plane};
  if (kernel.is_interior()) {
    frame.tile.insert(frame.tile.begin(), lane);
  } else {
    const auto [x, y] = local(own, frame.x, frame.y);
    frame.sharing = {lane, x, y};
  }
  const Corner corner = corner_of(own);
  frame.left = corner.left;
  frame.top = corner.top;
  frame.z = corner.z;
  tile = define_tile(kernel, frame);
}

Expr Grid::member_of(const Owner& who, Expr Box<Expr>::* which) const {
  const auto& boxes = kernel.launch.boxes;
  Expr value = boxes[0].*which;
  for (size_t next = 1; next < boxes.size() && !kernel.is_interior(); ++next) {
    value = select(who.block >= boxes[next].first_block, boxes[next].*which, value);
  }
  return value;
}

Grid::Shape Grid::shape_of(const Owner& who) const {
  if (kernel.step.domain.y == compiler::none ||
      (!kernel.is_interior() && kernel.fused().buffers.size() > 1))
    return {lanes.columns, lanes.rows, who.lane % lanes.columns, who.lane / lanes.columns};
  const Expr bits = cast<uint32_t>(member_of(who, &Box<Expr>::lane_bits));
  const auto known = [&](const Expr& value) { return promised(value, {0, lane_count()}); };
  return {known(Expr(1) << bits), known(Expr(lane_count()) >> bits),
          known(who.lane & ((Expr(1) << bits) - 1)), known(who.lane >> bits)};
}

// Blocks start plane by plane, so a cache would have dropped a large plane before the next reads it
// again. They take strips through all planes instead, and a block's warps neighbouring planes.
Owner Grid::dealt(const Owner& who) const {
  if (kernel.variant != Variant::aligned_interior || !kernel.step.tiling.crosses_planes) return who;
  const auto word = [](const Expr& value) { return cast<uint32_t>(value); };
  const Expr blocks = word(kernel.launch.blocks), depth = word(kernel.launch.depth);
  const int strip = tuning::pipeline::cuda::strip_blocks;
  const Expr turn = word(who.plane) * blocks + word(who.block);
  const Expr first = turn / max(depth * strip, 1) * strip, rest = turn - first * depth;
  const Expr width = max(min(blocks - first, strip), 1), own_plane = rest / width;
  const Expr warp = word(who.lane) / lanes.columns, place = own_plane % lanes.rows;
  const Expr swaps = own_plane - place + lanes.rows <= depth;
  const Expr own_lane = word(who.lane) % lanes.columns + select(swaps, place, warp) * lanes.columns;
  return {promised(own_lane, {0, lane_count() - 1}),
          promised(first + rest % width, {0, HALATION_PIPELINE_MAX_EXTENT}),
          unsafe_promise_clamped(promised(select(swaps, own_plane - place + warp, own_plane),
                                          {0, contract::max_grid_side}),
                                 0, kernel.launch.depth - 1)};
}

Corner Grid::corner_of(const Owner& given) const {
  const Owner who = dealt(given);
  const Expr z = kernel.launch.z + who.plane;
  constexpr compiler::Range any_index{0, HALATION_PIPELINE_MAX_EXTENT};
  const auto member = [&](Expr Box<Expr>::* which) { return member_of(who, which); };
  const Shape shape = shape_of(who);
  const Expr x = member(&Box<Expr>::x), y = member(&Box<Expr>::y);
  const Expr width = member(&Box<Expr>::width), height = member(&Box<Expr>::height);
  // Unsigned division is the quicker.
  const Expr number = cast<uint32_t>(who.block - member(&Box<Expr>::first_block));
  const Expr across = cast<uint32_t>(max(member(&Box<Expr>::blocks_across), 1));
  const Expr block_x = cast<int32_t>(number % across) * shape.columns;
  const Expr block_y = cast<int32_t>(number / across) * shape.rows;
  if (!kernel.is_interior()) {
    const Expr left = block_x * items.columns, top = block_y * items.rows;
    return {promised(x + left, any_index), promised(y + top, any_index), z, width - left,
            height - top};
  }
  const Expr column = block_x + shape.column;
  const Expr row = block_y + shape.row;
  const Expr first = x / items.columns, end = (x + width) / items.columns,
             rows = (height + (moves_last_rows() ? items.rows - 1 : 0)) / items.rows;
  const Expr is_inside = column >= first && column < end && row < rows;
  const Expr start = clamp(promised(row, any_index), 0, rows - 1) * items.rows;
  const Expr top = moves_last_rows() ? min(start, height - items.rows) : start;
  // Halide takes its bounds on the reads for facts, so these must be true ones.
  return {clamp(promised(column, any_index), first, end - 1) * items.columns,
          y + top,
          z,
          select(is_inside, items.columns, 0),
          items.rows,
          start - top};
}

std::pair<Expr, Expr> Grid::local(const Owner& who, const Expr& column, const Expr& row) const {
  if (kernel.is_interior()) return {column, row};
  const Shape shape = shape_of(who);
  return {column * shape.columns + shape.column, shape.row * items.rows + row};
}

Expr Grid::is_present(const Owner& who, const Expr& column, const Expr& row) const {
  const Corner corner = corner_of(who);
  const auto [x, y] = local(who, column, row);
  Expr is_there = kernel.is_interior() ? corner.width > 0 : x < corner.width && y < corner.height;
  if (moves_last_rows()) is_there = is_there && y >= corner.repeated;
  if (kernel.step.guard != compiler::none)
    is_there = is_there && kernel.reads.at(kernel.step.guard)(std::vector<Expr>()) >= 0;
  // Halide would otherwise fit each Func's size to this test, and so lose track of it.
  return promised(is_there, {0, 1}) != 0;
}

Tuple Grid::results(const Expr& column, const Expr& row) const {
  return state_of(tile.buffers[0].values(column, row, lane, block, plane));
}

RDom Grid::over_lanes(Region region) const {
  region.insert(region.end(),
                {{0, lane_count()}, {0, kernel.launch.blocks}, {0, kernel.launch.depth}});
  return {region, "at"};
}

}  // namespace halation::generators::pipeline
