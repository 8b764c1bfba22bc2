// A pipeline on CUDA. A lane is a thread. In the interior its tile buffers are in registers, and
// elsewhere the block's are in shared memory.
#include "schedules/tuning/pipeline.h"

#include "generators/pipeline/schedule.h"
#include "schedules/passes/device_loads.h"

namespace halation::generators::pipeline {

using namespace Halide;

namespace {

namespace tuned = tuning::pipeline::cuda;
using contract::pipeline::aligned_elements;

// Of a stage over Grid::over_lanes().
Stage launch(Stage stage, const RDom& at) {
  const int last = at.dimensions() - 1;
  return stage.gpu_threads(at[last - 2]).gpu_blocks(at[last - 1], at[last]).never_partition_all();
}

// The block's threads take the elements in turn.
Stage share_out(Stage stage, const VarOrRVar& elements) {
  const VarOrRVar rest("rest", elements.is_rvar), thread("sharer", elements.is_rvar);
  return stage.split(elements, rest, thread, tuned::block_threads, TailStrategy::GuardWithIf)
      .reorder(rest, thread)
      .gpu_threads(thread)
      .never_partition_all();
}

Pipeline schedule_tile(const Func& output, Grid& grid, const LoopLevel& thread,
                       const LoopLevel& block) {
  const Kernel& kernel = grid.kernel;
  Tile& tile = grid.tile;
  const Var& x = tile.frame.x;
  const Var& y = tile.frame.y;
  for (Func rows : tile.rows) {
    rows.compute_at(thread)
        .align_bounds(x, aligned_elements)
        .vectorize(x, aligned_elements)
        .unroll(x)
        .unroll(y);
  }
  for (size_t buffer = 0; buffer < tile.buffers.size(); ++buffer) {
    Func& func = tile.buffers[buffer];
    func.compute_at(thread).never_partition_all();
    if (kernel.is_interior()) func.unroll(x).unroll(y);
    if (kernel.is_interior() || buffer == 0) continue;
    const compiler::Halo& halo = kernel.fused().buffers[buffer];
    const Var element("element");
    func.compute_at(block)
        .store_in(MemoryType::GPUShared)
        .bound(x, static_cast<int>(halo.x.low),
               (grid.lanes.columns * grid.items.columns) + static_cast<int>(halo.x.size()) - 1)
        .bound(y, static_cast<int>(halo.y.low),
               (grid.lanes.rows * grid.items.rows) + static_cast<int>(halo.y.size()) - 1)
        .fuse(x, y, element);
    share_out(func, element);
  }
  Pipeline pipeline(output);
  keep_loads_on_device(pipeline);
  return pipeline;
}

}  // namespace

Grid cuda_grid(const Kernel& kernel) {
  return {kernel, {tuned::threads_x, tuned::threads_y}};
}

Pipeline schedule_cuda(MapOnGrid m) {
  const RVar element = m.at[0], channel = m.at[1], row = m.at[2], thread = m.at[3], block = m.at[4];
  Stage stage = launch(m.output.update().allow_race_conditions(), m.at).unroll(channel);
  if (!m.grid.kernel.is_interior())
    return schedule_tile(m.output, m.grid, {m.output, element}, {m.output, block});
  if (m.grid.is_aligned()) {
    stage.vectorize(element, aligned_elements);
    m.stored.compute_at(m.output, thread).unroll(m.element).unroll(m.channel).unroll(m.row);
  }
  stage.unroll(element).unroll(row);
  return schedule_tile(m.output, m.grid, {m.output, thread}, {m.output, block});
}

// The lanes' states meet in shared memory.
Pipeline schedule_cuda(ReduceOnGrid r) {
  const bool is_interior = r.grid.kernel.is_interior();
  const Var& thread = r.grid.lane;
  Stage last = r.adds ? r.partials.update().atomic() : r.partials.update().allow_race_conditions();
  last.gpu_threads(r.at.x).gpu_blocks(r.at.y, r.at.z).never_partition_all();
  const LoopLevel block(r.partials, r.at.y);
  for (Func states : {r.states, r.joined}) {
    states.compute_at(block)
        .store_in(MemoryType::GPUShared)
        .gpu_threads(thread)
        .never_partition_all();
  }
  r.own.compute_at(r.states, thread).update().never_partition_all();
  if (is_interior) r.own.update().unroll(r.item.x).unroll(r.item.y);
  return schedule_tile(r.partials, r.grid,
                       is_interior ? LoopLevel(r.states, thread) : LoopLevel(r.own, r.item.x),
                       block);
}

// Integer atomics give the same bins in any order.
Pipeline schedule_cuda(ScatterOnGrid s) {
  const bool is_interior = s.grid.kernel.is_interior();
  const LoopLevel block(s.partials, s.has_own_bins ? s.cell.y : s.at[3]);
  if (s.has_own_bins) {
    share_out(s.partials.update().atomic(), s.cell.x).gpu_blocks(s.cell.y, s.cell.z);
    share_out(s.counts.compute_at(block).store_in(MemoryType::GPUShared).bound(s.bin, 0, s.bins),
              s.bin);
    s.counts.update().atomic().gpu_threads(s.at[2]).never_partition_all();
  } else {
    launch(s.partials.update().atomic(), s.at);
  }
  // An inlined bin would be two expressions, and its atomic add a compare-and-swap loop.
  const LoopLevel level(s.counts, is_interior ? s.at[2] : s.at[0]);
  s.staged.compute_at(level).never_partition_all();
  if (is_interior) {
    s.staged.unroll(s.column).unroll(s.row);
    s.counts.update().unroll(s.at[0]).unroll(s.at[1]);
  }
  return schedule_tile(s.partials, s.grid, level, block);
}

}  // namespace halation::generators::pipeline
