// GEMM on the CPU. A tile of sums stays in registers for a whole panel. A task keeps its right
// panels in the L2 cache, and passes each left panel, in the L1 cache, along them.
// Prefetches of the panels or the output were no faster.
#include "generators/linalg/gemm_schedule.h"

#include "schedules/tuning/linalg.h"

namespace halation::generators::linalg {

using namespace Halide;

namespace {

namespace tuned = tuning::linalg::gemm::cpu;

}  // namespace

// The output may be the addend, so nothing may be stored twice: every tail is guarded.
void schedule_cpu(Gemm& g, const Target& target) {
  const Var tile_x("tile_x"), tile_y("tile_y"), task_x("task_x"), task_y("task_y"), task("task");
  const int bytes = g.addend.type().bytes();
  const int lanes = target.natural_vector_size(g.addend.type());

  const int columns =
      lanes * (target.has_feature(Target::AVX512) ? tuned::avx512_vectors : tuned::vectors);
  const int rows = tuned::rows;

  g.output
      .tile(g.column, g.row, tile_x, tile_y, g.column, g.row, columns, rows,
            TailStrategy::GuardWithIf)
      .vectorize(g.column, lanes)
      .unroll(g.column)
      .unroll(g.row)
      .tile(tile_x, tile_y, task_x, task_y, tile_x, tile_y, tuned::task_bytes / bytes / columns,
            tuned::task_panels, TailStrategy::GuardWithIf)
      .fuse(task_y, task_x, task)
      .fuse(task, g.batch, task)
      .parallel(task)
      .never_partition({task, tile_y});
  g.sum.compute_at(g.output, tile_x).bound_extent(g.column, columns).bound_extent(g.row, rows);
  g.sum.update()
      .reorder(g.column, g.row, g.term)
      .unroll(g.term, tuned::unroll, TailStrategy::GuardWithIf);
  for (Stage stage : {Stage(g.sum), g.sum.update()}) {
    stage.vectorize(g.column, lanes).unroll(g.column).unroll(g.row);
  }
}

// A task takes whole products, which mostly lie one after another.
void schedule_cpu(SmallGemm& g) {
  const Var task("task");
  const RDom& out = g.over_output;
  const Expr products = max(1, cast<int>(tuned::small_task_multiply_adds / g.multiply_adds));
  Stage write = g.output.update();
  write.allow_race_conditions()
      .vectorize(out[0])
      .split(g.batch, task, g.batch, products, TailStrategy::GuardWithIf)
      .parallel(task)
      .never_partition_all();
  // The sums are so short that loading an addend for nothing costs a tenth of the time.
  write.specialize(!g.has_addend);
  g.sum.compute_at(g.output, out[1]);
  g.sum.update().reorder(g.lane, g.vector, g.row, g.term).never_partition_all();
  for (Stage stage : {Stage(g.sum), g.sum.update()}) {
    stage.vectorize(g.lane).unroll(g.vector).unroll(g.row);
  }
}

// Whichever way the source lies, it is read along its memory.
void schedule_cpu(Pack& p, const Target& target, const Expr& width) {
  const Var task("task");
  const Type type = p.output.type();
  const tuning::linalg::gemm::Panels panels = tuned::panels(type.bytes());
  const int lanes = std::min(tuned::max_packing_lanes, target.natural_vector_size(type));
  for (const int known_width : {panels.left_width, panels.right_width}) {
    Stage stage = p.output.specialize(width == known_width);
    // The parts of complex numbers lie two apart.
    for (int stride = 1; stride <= (p.source.type() == type ? 2 : 1); ++stride) {
      stage.specialize(p.source.dim(0).stride() == stride)
          .vectorize(p.lane, known_width, TailStrategy::RoundUp)
          .split(p.k, task, p.k, tuned::packed_depth, TailStrategy::GuardWithIf)
          .reorder(p.lane, p.k, p.panel, task)
          .fuse(task, p.batch, task)
          .parallel(task);
      stage
          .specialize(p.source.dim(1).stride() == stride &&
                      p.output.output_buffer().height() >= lanes)
          .unroll(p.lane)
          .vectorize(p.k, lanes, TailStrategy::ShiftInwards)
          .fuse(p.panel, p.batch, task)
          .parallel(task)
          .never_partition_all();
    }
    stage.fuse(p.panel, p.batch, task).parallel(task).never_partition_all();
  }
  p.output.specialize_fail("unknown width of panel");
}

}  // namespace halation::generators::linalg
