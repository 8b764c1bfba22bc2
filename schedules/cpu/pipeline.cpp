// A pipeline on the CPU. A call computes one tile row by row, with a vector for each run of lanes.
// Each tile buffer keeps only the rows that are still needed.
#include "schedules/tuning/pipeline.h"

#include "generators/pipeline/numbers.h"
#include "generators/pipeline/schedule.h"
#include "schedules/passes/channels.h"
#include "schedules/passes/prefetch.h"

namespace halation::generators::pipeline {

using namespace Halide;

namespace {

namespace tuned = tuning::pipeline::cpu;

int lanes_of(const Kernel& kernel, const Target& target, int buffer) {
  if (!kernel.is_interior()) return 1;
  int narrowest = 8;
  int widest = 1;
  for (const compiler::Value node : nodes_under(kernel.fused().formulas(buffer))) {
    if (!node->reads && node->is_integer()) continue;
    const int bytes = lanes_for(node, 8).bytes();
    if (node->op == compiler::Op::read || node->op == compiler::Op::temporary)
      narrowest = std::min(narrowest, bytes);
    widest = std::max(widest, bytes);
  }
  for (const compiler::Value result : kernel.fused().formulas(buffer)) {
    narrowest = std::min(narrowest, lanes_for(result, 8).bytes());
  }
  const int vector_bytes = target.natural_vector_size<uint8_t>();
  return std::min(vector_bytes / std::max({narrowest, widest / tuned::max_vectors, 1}),
                  contract::pipeline::cpu_columns);
}

void vectorize(Stage stage, const VarOrRVar& lane, const Rows& rows) {
  if (rows.lanes > 1) stage.vectorize(lane);
}

// The results are computed at the first level, and the tile buffers slide at the second.
Pipeline schedule_tile(const Func& output, Rows& rows, const Target& target,
                       const LoopLevel& of_results, const LoopLevel& row) {
  const Kernel& kernel = rows.kernel;
  Tile& tile = rows.tile;
  tile.buffers[0].compute_at(of_results);
  for (size_t buffer = 0; buffer < tile.buffers.size(); ++buffer) {
    Func& func = tile.buffers[buffer];
    if (buffer > 0) func.store_root().compute_at(kernel.is_interior() ? row : LoopLevel::root());
    const int lanes = lanes_of(kernel, target, static_cast<int>(buffer));
    if (lanes > 1 && buffer > 0) func.align_storage(tile.frame.x, lanes);
    if (lanes > 1) func.vectorize(tile.frame.x, lanes, TailStrategy::ShiftInwards);
    func.never_partition_all();
  }

  Pipeline pipeline(output);
  shuffle_channels_as_words(pipeline);
  // A kernel that reads a row and then works on its tile buffers reads in bursts, which the
  // hardware's prefetcher follows badly.
  std::set<std::string> streamed;
  for (const auto& [array, buffer] : kernel.reads) {
    if (tile.buffers.size() > 1 && kernel.step.streamed.contains(array))
      streamed.insert(buffer.name());
  }
  prefetch_loads(pipeline, streamed, tuned::bytes_ahead);
  return pipeline;
}

}  // namespace

Rows cpu_rows(const Kernel& kernel, const Target& target) {
  return {kernel, lanes_of(kernel, target, 0)};
}

Pipeline schedule_cpu(MapByRows m, const Target& target) {
  const RVar channel = m.at[0], lane = m.at[1], row = m.at[2], band = m.at[4];
  vectorize(m.output.update().allow_race_conditions().unroll(channel).never_partition_all(), lane,
            m.rows);
  return schedule_tile(m.output, m.rows, target, {m.output, row}, {m.output, band});
}

Pipeline schedule_cpu(ReduceByRows r, const Target& target) {
  r.total.compute_root();
  for (Func states : {r.columns, r.vector}) {
    vectorize(states.compute_root().bound(r.lane, 0, r.rows.lanes), r.lane, r.rows);
    vectorize(states.update().never_partition_all(), r.lane, r.rows);
  }
  r.columns.update().reorder(r.lane, r.run, r.row);
  r.vector.update().reorder(r.lane, r.runs);
  return schedule_tile(r.partials, r.rows, target, {r.columns, r.run}, {r.columns, r.row});
}

// Terms and keys are computed in vectors, and then counted one by one.
Pipeline schedule_cpu(ScatterByRows s, const Target& target) {
  s.partials.update().never_partition_all();
  vectorize(s.any.compute_at(s.partials, s.at.y).update().atomic(true), s.lanes, s.rows);
  return schedule_tile(s.partials, s.rows, target, {s.partials, s.at.y}, {s.partials, s.at.z});
}

}  // namespace halation::generators::pipeline
