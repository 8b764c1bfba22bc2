// A pipeline on CUDA. A lane is a thread. In the interior its tile buffers are in registers, and
// elsewhere the block's are in shared memory.
#include "schedules/tuning/pipeline.h"

#include <ranges>

#include "compiler/ir/cost.h"
#include "generators/pipeline/loops.h"
#include "generators/pipeline/schedule.h"
#include "schedules/passes/device_loads.h"
#include "schedules/passes/pipeline/inside_tiles.h"
#include "schedules/passes/pipeline/runs.h"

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

// A copy waits for memory once in each round of the block's threads, so it takes few rounds.
int copy_length(int extent, int lines) {
  const auto time = [&](int length) {
    const int runs = lines * ((extent + length - 1) / length);
    return (runs + tuned::block_threads - 1) / tuned::block_threads * (length + tuned::run);
  };
  return std::ranges::min(std::views::iota(1, std::min(extent, tuned::max_copied_run) + 1), {},
                          time);
}

// How many neighbours a thread computes together, so that they share what they load. A window that
// is written out in pairs shares its partial results too.
int run_length(const Kernel& kernel, int buffer, int extent, int lines) {
  const std::vector<compiler::Value> formulas = kernel.fused().formulas(buffer);
  const bool is_loop = kernel.fused().buffers[buffer].loop != compiler::none;
  std::vector<compiler::Value> terms = is_loop ? LoopStates(formulas, 8).terms() : formulas;
  if (std::ranges::count(nodes_under(terms), compiler::Op::reduce, &compiler::Node::op) > 0)
    return 1;
  const double code = cost_of(kernel.graph, terms).code;
  if (!is_loop && terms.size() == 1 && terms[0]->op == compiler::Op::read)
    return copy_length(extent, lines);
  int length = std::min(extent, code >= tuned::long_window_code ? tuned::long_run : tuned::run);
  // A step of a loop is not taken twice, so its runs may not overlap.
  while (length > 1 && (length * code > tuned::max_run_code || (is_loop && extent % length != 0)))
    --length;
  return length;
}

void schedule_shared(Grid& grid, int buffer, const LoopLevel& block) {
  const compiler::Fused& fused = grid.kernel.fused();
  const Frame& frame = grid.tile.frame;
  TileFuncs& own = grid.tile.buffers[buffer];
  const compiler::Halo& halo = fused.buffers[buffer].halo;
  const int columns =
      (grid.lanes.columns * grid.items.columns) + static_cast<int>(halo.x.size()) - 1;
  const int rows = (grid.lanes.rows * grid.items.rows) + static_cast<int>(halo.y.size()) - 1;
  const TileFuncs& owner = grid.tile.buffers[fused.owner(buffer)];
  // Threads that go down a column meet different banks where a row is an odd number of words.
  int bytes = 4;
  for (const Type type : own.values.types()) bytes = std::min(bytes, type.bytes());
  const int words = (((columns * bytes) + 3) / 4) | 1;
  // Halide would give a buffer in a loop the memory of one that the next step reads again.
  if (owner.steps.defined()) own.values.hoist_storage(block);
  own.values.compute_at(owner.steps.defined() ? LoopLevel(owner.values, owner.steps.x) : block)
      .store_in(MemoryType::GPUShared)
      .bound(frame.x, static_cast<int>(halo.x.low), columns)
      .bound(frame.y, static_cast<int>(halo.y.low), rows)
      .bound_storage(frame.x, words * 4 / bytes);

  const bool along_x = fused.shares_along_x(buffer) && rows > 1;
  const Var along = along_x ? frame.x : frame.y, across = along_x ? frame.y : frame.x;
  const Var run("run"), item("item"), element("element");
  const int length =
      run_length(grid.kernel, buffer, along_x ? columns : rows, along_x ? rows : columns);
  const auto in_runs = [&](Stage stage, TailStrategy tail) {
    stage.split(along, run, item, length, tail)
        .reorder(item, across, run)
        .fuse(across, run, element);
    return share_out(stage.unroll(item), element);
  };
  in_runs(own.values, TailStrategy::ShiftInwards);
  if (own.steps.defined()) {
    own.values.update().reorder(frame.x, frame.y, own.steps.x);
    in_runs(own.values.update(), TailStrategy::RoundUp);
  }
  if (length > 1) own.formulas.compute_at(own.values, Var("rest")).unroll(along);
}

// A thread takes its rows through each loop together.
void schedule_loops(Grid& grid) {
  const Frame& frame = grid.tile.frame;
  for (auto& [loop, user] : grid.tile.loops) {
    loop.func
        .compute_at(user.steps.defined() ? LoopLevel(user.func, user.steps.x)
                                         : LoopLevel(user.func, frame.x))
        .unroll(frame.y);
    loop.func.update().reorder(frame.y, loop.steps.x).unroll(frame.y);
  }
  grid.tile.buffers[0].values.reorder(frame.y, frame.x);
}

// Whether a thread's results are all computed at once, and not one by one.
bool unrolls_items(const Grid& grid) {
  const double code = cost_of(grid.kernel.graph, grid.kernel.fused().results).code;
  const double most = grid.kernel.step.interior ? tuned::max_border_code : tuned::max_thread_code;
  // What rows share stays in registers between them, for each column that they read.
  std::set<std::pair<int, compiler::Value>> columns;
  for (const compiler::Value node : nodes_under(grid.kernel.fused().results)) {
    if (node->op == compiler::Op::temporary) columns.emplace(node->temporary(), node->operands[0]);
  }
  const int items = grid.items.columns * grid.items.rows;
  return grid.kernel.is_interior() ||
         (code * items <= most && std::ssize(columns) * items <= tuned::max_kept_values);
}

Pipeline schedule_tile(const Func& output, Grid& grid, const LoopLevel& thread,
                       const LoopLevel& block) {
  const Kernel& kernel = grid.kernel;
  Tile& tile = grid.tile;
  const Var& x = tile.frame.x;
  const Var& y = tile.frame.y;
  for (Func rows : tile.rows) {
    if (grid.is_aligned()) rows.align_bounds(x, aligned_elements).vectorize(x, aligned_elements);
    rows.compute_at(thread).unroll(x).unroll(y);
  }
  for (int buffer = 0; buffer < std::ssize(tile.buffers); ++buffer) {
    if (buffer > 0 && !kernel.is_interior()) {
      schedule_shared(grid, buffer, block);
      continue;
    }
    Func& func = tile.buffers[buffer].values.compute_at(thread).never_partition_all();
    if (unrolls_items(grid)) func.unroll(x).unroll(y);
  }
  if (!kernel.is_interior() && unrolls_items(grid)) schedule_loops(grid);
  Pipeline pipeline(output);
  split_inside_tiles(pipeline);
  gather_runs(pipeline, 0);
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
  if (!unrolls_items(m.grid))
    return schedule_tile(m.output, m.grid, {m.output, element}, {m.output, block});
  if (m.in_turn) {
    const int elements = m.grid.items.columns * m.grid.kernel.channels();
    stage.unroll(element);
    m.stored.compute_at(m.output, block)
        .store_in(MemoryType::GPUShared)
        .bound(m.element, 0, elements)
        .bound_storage(m.element, elements | 1)
        .bound(m.grid.lane, 0, m.grid.lane_count())
        .unroll(m.element)
        .gpu_threads(m.grid.lane)
        .never_partition_all();
    return schedule_tile(m.output, m.grid, {m.stored, m.grid.lane}, {m.output, block});
  }
  if (m.grid.is_aligned()) {
    stage.vectorize(element, aligned_elements);
    m.stored.compute_at(m.output, thread).unroll(m.element).unroll(m.channel).unroll(m.row);
  }
  stage.unroll(element).unroll(row);
  return schedule_tile(m.output, m.grid, {m.output, thread}, {m.output, block});
}

// The lanes' states meet in shared memory.
Pipeline schedule_cuda(ReduceOnGrid r) {
  const bool unrolls = unrolls_items(r.grid);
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
  if (unrolls) r.own.update().unroll(r.item.x).unroll(r.item.y);
  return schedule_tile(r.partials, r.grid,
                       unrolls ? LoopLevel(r.states, thread) : LoopLevel(r.own, r.item.x), block);
}

// A thread for each line. Blocks are small, since lines are few beside a GPU's threads.
Pipeline schedule_cuda(Lines l) {
  for (int part = 0; const auto& [step, line, group] : l.parts) {
    l.output.update(part++)
        .allow_race_conditions()
        .unroll(step)
        .gpu_threads(line)
        .gpu_blocks(group)
        .never_partition_all();
  }
  Pipeline pipeline(l.output);
  keep_loads_on_device(pipeline);
  return pipeline;
}

// Integer atomics give the same bins in any order.
Pipeline schedule_cuda(ScatterOnGrid s) {
  const bool unrolls = unrolls_items(s.grid);
  const LoopLevel block(s.partials, s.has_own_bins ? s.cell.y : s.at[3]);
  if (s.has_own_bins) {
    share_out(s.partials.update().atomic(true), s.cell.x).gpu_blocks(s.cell.y, s.cell.z);
    share_out(
        s.counts.compute_at(block).store_in(MemoryType::GPUShared).bound(s.bin, 0, s.bins + 1),
        s.bin);
    s.counts.update().atomic().gpu_threads(s.at[3]).never_partition_all();
  } else {
    launch(s.partials.update().atomic(true), s.at);
  }
  // An inlined bin would be two expressions, and its atomic add a compare-and-swap loop.
  const LoopLevel level(s.counts, unrolls ? s.at[2] : s.at[0]);
  s.staged.compute_at(level).never_partition_all();
  if (unrolls) {
    s.staged.unroll(s.column).unroll(s.row);
    s.counts.update().unroll(s.at[0]).unroll(s.at[1]);
  }
  return schedule_tile(s.partials, s.grid, level, block);
}

}  // namespace halation::generators::pipeline
