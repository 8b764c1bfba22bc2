// A pipeline on the CPU. A call computes one tile row by row, with a vector for each run of lanes.
// Each tile buffer keeps only the rows that are still needed, unless a loop goes over the tile.
#include "schedules/tuning/pipeline.h"

#include <bit>

#include "compiler/ir/cost.h"
#include "compiler/ir/lanes.h"
#include "generators/pipeline/schedule.h"
#include "schedules/passes/pipeline/byte_shuffles.h"
#include "schedules/passes/pipeline/inside_tiles.h"
#include "schedules/passes/pipeline/pairs.h"
#include "schedules/passes/pipeline/phases.h"
#include "schedules/passes/pipeline/row_ends.h"
#include "schedules/passes/pipeline/runs.h"
#include "schedules/passes/pipeline/whole_vectors.h"

namespace halation::generators::pipeline {

using namespace Halide;

namespace {

void vectorize(Stage stage, const VarOrRVar& lane, const Rows& rows) {
  if (rows.lanes > 1) stage.vectorize(lane);
}

// Of the kernel's own loops.
struct Levels {
  LoopLevel run, row, plane;
};

// The general kernel copies element by element, unless a call's rows are dense.
void copy_dense_rows(Stage stage, const RVar& column, const Kernel& kernel,
                     const std::map<int, OutputImageParam>& arrays) {
  Expr are_dense;
  for (const auto& [array, buffer] : arrays) {
    const std::vector<int>& axes = kernel.graph.arrays[array].axes;
    if (axes.empty() || axes.back() != kernel.step.domain.x) return;
    are_dense = are_dense.defined() ? are_dense && buffer.dim(0).stride() == 1
                                    : buffer.dim(0).stride() == 1;
  }
  if (kernel.is_interior() || !kernel.step.interior || !are_dense.defined()) return;
  const RVar lane("copied");
  stage.allow_race_conditions()
      .specialize(are_dense)
      .split(column, column, lane, tuning::pipeline::cpu::copied_lanes, TailStrategy::GuardWithIf)
      .vectorize(lane)
      .partition(column, Partition::Auto);
}

void schedule_buffer(Tile& tile, const Kernel& kernel, int buffer, const Levels& levels) {
  const compiler::Fused& fused = kernel.fused();
  const Var& x = tile.frame.x;
  TileFuncs& own = tile.buffers[buffer];
  const int lanes = tile.frame.lanes[buffer];
  LoopLevel row = levels.row, whole = levels.plane;
  if (const int owner = fused.owner(buffer); owner > 0) {
    const TileFuncs& loop = tile.buffers[owner];
    row = {loop.values, tile.frame.y};
    whole = {loop.values, loop.steps.x};
  }
  own.values.store_at(whole)
      .compute_at(fused.is_whole(buffer) ? whole : row)
      .hoist_storage_root()
      .bound(x, own.columns.min, own.columns.extent)
      .align_storage(x, lanes)
      .never_partition_all();
  // Halide finds no ring of rows for itself where a reader takes a border.
  const auto rows = static_cast<unsigned>(fused.buffers[buffer].halo.y.size());
  if (!fused.is_whole(buffer) && rows > 1)
    own.values.fold_storage(tile.frame.y, static_cast<int>(std::bit_ceil(rows)));
  Stage update = own.values.update().never_partition_all();
  if (own.steps.defined()) {
    update.reorder(x, tile.frame.y, own.steps.x);
    if (lanes == 1) return;
    const Var run("run"), lane("lane");
    own.values.vectorize(x, lanes, TailStrategy::ShiftInwards);
    update.split(x, run, lane, lanes, TailStrategy::ShiftInwardsAndBlend)
        .vectorize(lane)
        .partition(run, Partition::Always);
    return;
  }
  if (lanes > 1) update.allow_race_conditions().vectorize(own.runs.x);
  std::map<int, OutputImageParam> sources;
  const std::vector<compiler::Value> formulas = fused.formulas(buffer);
  for (const compiler::Value node : nodes_under(formulas)) {
    if (node->op == compiler::Op::read)
      sources.emplace(node->array(), kernel.reads.at(node->array()));
  }
  if (lanes == 1 &&
      cost_of(kernel.graph, formulas).work <= 2.0 * static_cast<double>(formulas.size()))
    copy_dense_rows(update.unroll(own.runs.x), own.runs.y, kernel, sources);
  if (own.margins.defined()) own.values.update(1).unroll(own.margins.x).never_partition_all();
  if (own.sources.defined()) own.sources.compute_root().never_partition_all();
}

Pipeline schedule_tile(const Func& output, Rows& rows, const Levels& levels) {
  const Kernel& kernel = rows.kernel;
  Tile& tile = rows.tile;
  const Var& x = tile.frame.x;
  Func& results = tile.buffers[0].values.compute_at(levels.run).never_partition_all();
  const int lanes = tile.frame.lanes[0];
  if (lanes > rows.lanes)
    results.compute_at(levels.row).hoist_storage_root().bound(x, 0, tile.frame.width);
  if (kernel.phases() > 1) {
    const Var phase("phase");
    results.split(x, x, phase, kernel.phases(), TailStrategy::RoundUp).unroll(phase);
  }
  if (lanes > 1) results.vectorize(x, lanes / kernel.phases(), TailStrategy::ShiftInwards);
  for (int buffer = 1; buffer < std::ssize(tile.buffers); ++buffer)
    schedule_buffer(tile, kernel, buffer, levels);

  Pipeline pipeline(output);
  split_inside_loops(pipeline);
  shift_loads(pipeline);
  test_whole_vectors(pipeline);
  // The CPU has no blocks, so its first is 0.
  gather_runs(pipeline, kernel.launch.boxes[0].first_block);
  multiply_pairs(pipeline);
  if (kernel.phases() > 1) weave_phases(pipeline, kernel.phases());
  shuffle_bytes_in_lanes(pipeline, rows.vector_bytes);
  return pipeline;
}

}  // namespace

Rows cpu_rows(const Kernel& kernel, const Target& target) {
  std::vector<int> lanes(kernel.fused().buffers.size());
  for (int buffer = 0; int& own : lanes) {
    own = lanes_of(kernel.graph, kernel.step, kernel.variant, buffer++,
                   target.natural_vector_size<uint8_t>());
  }
  // The general kernel's results may have any strides. A map that has no vectors is unrolled.
  const bool is_unrolled =
      lanes[0] == 1 && kernel.graph.arrays[kernel.step.writes[0]].is<compiler::Map>();
  const int run = is_unrolled ? tuning::pipeline::cpu::scalar_run : lanes[0];
  return {kernel, lanes, kernel.is_interior() ? run : 1, target.natural_vector_size<uint8_t>()};
}

Pipeline schedule_cpu(MapByRows m) {
  const RVar channel = m.at[0], lane = m.at[1], row = m.at[2], run = m.at[3];
  Stage stage = m.output.update().allow_race_conditions().unroll(channel).never_partition_all();
  const bool is_unrolled = m.rows.tile.frame.lanes[0] == 1;
  is_unrolled ? void(stage.unroll(lane)) : vectorize(stage, lane, m.rows);
  if (!is_unrolled && m.rows.kernel.step.writes.size() == 1) {
    copy_dense_rows(stage, run, m.rows.kernel,
                    {{m.rows.kernel.step.writes[0], m.output.output_buffer()}});
  }
  // Stores at a stride that fill a block together become shuffles.
  const Frame& frame = m.rows.tile.frame;
  for (Func& block : m.rows.tile.turned)
    block.compute_at(m.output, run).reorder(frame.y, frame.x).vectorize(frame.y).unroll(frame.x);
  return schedule_tile(
      m.output, m.rows,
      {{m.output, is_unrolled ? lane : row}, {m.output, m.at[4]}, {m.output, m.at[5]}});
}

Pipeline schedule_cpu(ReduceByRows r) {
  const LoopLevel plane(r.partials, r.at.y);
  r.partials.update().unroll(r.at.x).never_partition_all();
  for (int lanes = r.rows.lanes; Func& half : r.halves) {
    half.compute_at(plane).bound(r.lane, 0, lanes /= 2);
    if (lanes > 1) half.vectorize(r.lane);
  }
  for (Func states : {r.columns, r.vector}) {
    if (!states.defined()) continue;
    vectorize(states.compute_at(plane).hoist_storage_root().bound(r.lane, 0, r.rows.lanes), r.lane,
              r.rows);
    vectorize(states.update().never_partition_all(), r.lane, r.rows);
  }
  r.vector.update().reorder(r.lane, r.runs);
  if (!r.columns.defined())
    return schedule_tile(r.partials, r.rows, {{r.vector, r.runs}, plane, plane});
  r.columns.update().reorder(r.lane, r.run, r.row);
  return schedule_tile(r.partials, r.rows, {{r.columns, r.run}, {r.columns, r.row}, plane});
}

// Terms and keys are computed in vectors, and then counted one by one.
// A step waits for the one before it, so lines take turns.
Pipeline schedule_cpu(Lines l, bool in_vectors) {
  for (int part = 0; const auto& [step, line, group] : l.parts) {
    Stage stage = l.output.update(part).allow_race_conditions().never_partition_all().unroll(step);
    if (in_vectors) stage.vectorize(line);
    if (!in_vectors && part == 1) stage.unroll(line);
    ++part;
  }
  return l.output;
}

Pipeline schedule_cpu(ScatterByRows s) {
  s.partials.update().never_partition_all();
  if (s.rows.lanes > contract::pipeline::bin_copies)
    s.partials.update().unroll(s.at.x, contract::pipeline::bin_copies);
  vectorize(
      s.staged.compute_at(s.partials, s.at.y).bound(s.lane, 0, s.rows.lanes).never_partition_all(),
      s.lane, s.rows);
  vectorize(s.any.compute_at(s.partials, s.at.y).update().atomic(true), s.lanes, s.rows);
  return schedule_tile(s.partials, s.rows,
                       {{s.partials, s.at.y}, {s.partials, s.at.z}, {s.partials, s.at.w}});
}

}  // namespace halation::generators::pipeline
