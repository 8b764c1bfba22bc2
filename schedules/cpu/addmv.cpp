// addmv on the CPU. The matrix is read once, so memory sets the pace, and a core reads faster from
// several streams than from one: both layouts walk several rows or columns side by side.
#include "schedules/addmv.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  int rows_at_once = 8;
  int columns_at_once = 8;
  int rows_per_task = 2048;  // by columns: their sums stay in the L1 cache
} tuning;

void schedule_rows(SlabProducts& p, int lanes) {
  const Var task("task"), member("member"), lane("lane");
  const RVar step("step"), within("within");
  const auto spread = [&](Stage stage, int rows) {
    stage.split(p.row, task, member, rows, TailStrategy::ShiftInwards)
        .fuse(task, p.slab, task)
        .parallel(task)
        .never_partition_all();
  };
  spread(p.output.specialize(p.output.output_buffer().width() >= tuning.rows_at_once),
         tuning.rows_at_once);
  spread(p.output, 1);

  Func partial = p.dot.update()
                     .split(p.column, step, within, lanes, TailStrategy::GuardWithIf)
                     .rfactor(within, lane);
  partial.compute_at(p.output, task)
      .reorder_storage(lane, p.row, p.slab)
      .vectorize(lane)
      .unroll(p.row);
  partial.update().reorder(lane, p.row, step).vectorize(lane).unroll(p.row);
  p.dot.compute_at(p.output, member).update().atomic().vectorize(within);
}

void schedule_columns(SlabProducts& p, int lanes) {
  const Var task("task");
  const RVar step("step"), within("within");
  p.output.split(p.row, task, p.row, tuning.rows_per_task, TailStrategy::GuardWithIf)
      .fuse(task, p.slab, task)
      .parallel(task)
      .vectorize(p.row, lanes, TailStrategy::GuardWithIf)
      .never_partition({task});
  p.dot.compute_at(p.output, task)
      .bound_storage(p.row, tuning.rows_per_task)
      .store_in(MemoryType::Stack)
      .vectorize(p.row, lanes, TailStrategy::GuardWithIf);

  p.dot.update()
      .specialize(p.mat.dim(1).stride() == 1)
      .split(p.column, step, within, tuning.columns_at_once, TailStrategy::GuardWithIf)
      .reorder(within, p.row, step)
      .unroll(within)
      .vectorize(p.row, lanes, TailStrategy::GuardWithIf);
}

}  // namespace

void schedule_cpu(SlabProducts& p, const Target& target, MatrixLayout layout) {
  const int lanes = target.natural_vector_size(p.dot.type());
  if (layout == MatrixLayout::columns) {
    schedule_columns(p, lanes);
  } else {
    schedule_rows(p, lanes);
  }
}

// The output may be `self`, so no row may be computed twice: the tails are guarded.
void schedule_cpu(Finish& f, const Target& target) {
  const Var task("task");
  const int lanes = target.natural_vector_size<double>();
  f.output.split(f.row, task, f.row, tuning.rows_per_task, TailStrategy::GuardWithIf)
      .parallel(task);
  f.total.compute_at(f.output, task)
      .bound_storage(f.row, tuning.rows_per_task)
      .store_in(MemoryType::Stack);
  f.total.update().reorder(f.row, f.slab).vectorize(f.row, lanes, TailStrategy::GuardWithIf);
}

}  // namespace halation
