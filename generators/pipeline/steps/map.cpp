#include "generators/pipeline/steps/map.h"

#include "compiler/ir/cost.h"
#include "generators/common/state.h"
#include "generators/pipeline/lower.h"
#include "generators/pipeline/numbers.h"
#include "generators/pipeline/prefetches.h"
#include "generators/pipeline/schedule.h"
#include "schedules/tuning/pipeline.h"

namespace halation::generators::pipeline {

using namespace Halide;

namespace {

// Each array's element, in memory's type, from the results at one place.
Tuple elements(const Kernel& kernel, const Tuple& results, const Expr& channel) {
  std::vector<Expr> all;
  for (size_t next = 0; const int array : kernel.step.writes) {
    std::vector<Expr> channels(kernel.channels());
    for (Expr& element : channels)
      element = to_memory(kernel.graph.arrays[array].type, results[next++]);
    all.push_back(channels.size() == 1 ? channels[0] : mux(channel, channels));
  }
  return Tuple(all);
}

std::vector<Expr> output_coordinates(const Kernel& kernel, const Expr& x, const Expr& y,
                                     const Expr& z, const Expr& channel) {
  const compiler::Domain& domain = kernel.step.domain;
  std::map<int, Expr> along = outer_indices(kernel, z);
  along.insert({{domain.x, x}, {domain.y, y}, {domain.channel, channel}});
  std::vector<Expr> indices;
  indices.reserve(kernel.result().axes.size());
  for (const int axis : kernel.result().axes) indices.push_back(along.at(axis));
  return kernel.coordinates(kernel.step.writes[0], indices);
}

}  // namespace

Func declare_output(const Kernel& kernel) {
  std::vector<Expr> unset;
  unset.reserve(kernel.step.writes.size());
  for (const int array : kernel.step.writes)
    unset.push_back(undef(memory_type(kernel.graph.arrays[array].type)));
  Func output("output");
  output(std::vector<Var>(kernel.result().axes.size())) = Tuple(unset);
  const std::vector<OutputImageParam> buffers = output.output_buffers();
  for (size_t index = 0; index < buffers.size(); ++index) {
    kernel.constrain(kernel.step.writes[index], buffers[index], index > 0);
  }
  return output;
}

MapByRows map_by_rows(const Rows& rows, int band_rows) {
  const Kernel& kernel = rows.kernel;
  Func output = declare_output(kernel);
  const bool is_plain = kernel.is_interior() && rows.tile.buffers.size() == 1 &&
                        rows.tile.frame.lanes[0] > 1 && kernel.step.domain.y != compiler::none;
  // Several rows that are read backwards are more than the prefetchers follow.
  const bool mirrors =
      std::ranges::any_of(nodes_under(kernel.fused().results), [&](compiler::Value node) {
        return node->op == compiler::Op::read &&
               std::ranges::any_of(node->operands, [&](compiler::Value index) {
                 return slope_along(kernel.graph, index, kernel.step.domain.x) < 0;
               });
      });
  const bool turns = !rows.tile.turned.empty();
  const bool takes_band =
      is_plain && !mirrors && !kernel.step.is_padded &&
      cost_of(kernel.graph, kernel.fused().results).code <= tuning::pipeline::cpu::max_plain_code;
  const int band = turns ? rows.lanes : takes_band ? band_rows : 1;
  const RDom at({{0, kernel.channels()},
                 {0, rows.lanes},
                 {0, band},
                 {0, rows.runs},
                 {0, (rows.box.height + band - 1) / band},
                 {0, kernel.launch.depth}},
                "at");
  const Expr x = rows.column(at[1], at[3]);
  const Expr y = turns      ? min(at[4] * band, rows.box.height - band) + at[2]
                 : is_plain ? min(at[4] * band + at[2], rows.box.height - 1)
                            : at[4];
  const auto place = [&](const Expr& column, const Expr& channel) {
    return output_coordinates(kernel, rows.left + column, rows.box.y + y, kernel.launch.z + at[5],
                              channel);
  };
  const Tuple values =
      after_prefetches(rows, elements(kernel, rows.results(x, y, at[5]), at[0]), at[3], y, at[5]);
  const bool is_planar = kernel.pixel_stride(kernel.step.writes[0]) == 1;
  output(place(x, at[0])) =
      before_stores(rows, values, output, place(at[3] * rows.lanes, is_planar ? Expr(at[0]) : 0));
  return {rows, at, output};
}

MapOnGrid map_on_grid(const Grid& grid) {
  const Kernel& kernel = grid.kernel;
  MapOnGrid m{grid};
  m.output = declare_output(kernel);
  // Aligned rows are stored as runs of elements, whichever pixels those belong to.
  const int stride = grid.is_aligned() ? kernel.pixel_stride(kernel.step.writes[0]) : 1;
  m.stored(m.element, m.channel, m.row, grid.lane, grid.block, grid.plane) =
      elements(kernel, grid.results(m.element / stride, m.row), m.channel + m.element % stride);

  // Each lane's pixels would lie far from its neighbour's, so the block stores all in turn.
  const int own = grid.items.columns * stride;
  m.in_turn =
      stride > compiler::max_channels && kernel.step.domain.y == compiler::none &&
      kernel.step.writes.size() == 1 &&
      own * grid.lane_count() * m.stored.type().bytes() <= tuning::pipeline::cuda::max_shared_bytes;
  RDom& at = m.at = grid.over_lanes(
      {{0, grid.items.columns * stride}, {0, kernel.channels() / stride}, {0, grid.items.rows}});
  const Expr turn = at[0] * grid.lane_count() + at[3];
  const Expr element = m.in_turn ? promised(cast<uint32_t>(turn) % own, {0, own - 1}) : Expr(at[0]);
  const Owner who{
      m.in_turn ? promised(cast<uint32_t>(turn) / own, {0, grid.lane_count() - 1}) : Expr(at[3]),
      at[4], at[5]};
  at.where(grid.is_present(who, element / stride, at[2]));
  Corner corner = grid.corner_of(who);
  // The block's elements are one run, in which a turn is an offset.
  if (m.in_turn)
    corner.left = promised(who.block * grid.lane_count() * grid.items.columns,
                           {0, HALATION_PIPELINE_MAX_EXTENT});
  const auto [x, y] = grid.local(who, stride > 1 ? Expr(0) : at[0], at[2]);
  m.output(output_coordinates(kernel, corner.left + x, corner.top + y, corner.z,
                              stride > 1 ? (m.in_turn ? turn : element) : at[1])) =
      state_of(m.stored(element, at[1], at[2], who.lane, who.block, who.plane));
  return m;
}

Pipeline lower(const Kernel& kernel, const Target& target, const compiler::Map& /*map*/) {
  if (kernel.on_cuda()) return schedule_cuda(map_on_grid(cuda_grid(kernel)));
  return schedule_cpu(map_by_rows(cpu_rows(kernel, target), tuning::pipeline::cpu::plain_rows));
}

}  // namespace halation::generators::pipeline
