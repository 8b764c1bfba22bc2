// addmv on the CPU. The matrix is read once, so memory sets the pace, and a core reads faster from
// several streams than from one: both layouts walk several rows or columns side by side.
#include "generators/linalg/addmv_schedule.h"

#include "schedules/passes/prefetch.h"
#include "schedules/tuning/linalg.h"

namespace halation::generators::linalg {

using namespace Halide;

namespace {

namespace tuned = tuning::linalg::addmv::cpu;

}  // namespace

// The lanes of several rows are added up together.
void schedule_cpu(InLanes& m, const Pipeline& pipeline) {
  const Var task("task"), group("group"), stream("stream");
  const Var &row = m.row, &batch = m.batch, &lane = m.lane;
  Func& partial = m.partial;
  const int rows = m.together;

  const Expr elements = clamp(m.rows() / tuned::tasks * m.columns(), tuned::min_task_elements,
                              tuned::max_task_elements);
  const Expr groups = max(1, elements / rows / m.columns());
  // Streams that lay a power of two apart would share the cache's sets.
  m.output.split(row, group, row, rows, TailStrategy::GuardWithIf)
      .vectorize(row)
      .split(group, task, group, groups, TailStrategy::GuardWithIf)
      .split(group, stream, group, ((groups - 1) / tuned::streams + 1) | 1,
             TailStrategy::GuardWithIf)
      .reorder(row, stream, group, task)
      .fuse(task, batch, task)
      .parallel(task)
      .never_partition({task, group, stream});
  for (Func total : m.totals) {
    total.compute_at(m.output, stream).bound_extent(row, rows).vectorize(row);
    total.update().atomic().reorder(m.share, row).vectorize(m.share).vectorize(row);
  }
  partial.compute_at(m.output, stream).bound_extent(row, rows).vectorize(lane).unroll(row);
  partial.update().reorder(lane, row, m.iteration).vectorize(lane).unroll(row);
  // What follows a short row is the rest of its group, so that asks for the next group. The
  // hardware follows long rows better by itself, unless converting leaves too few loads in flight.
  const Expr pitch = max(m.mat.dim(1).stride(), 0);
  const int bytes = m.mat.type().bytes();
  const Expr ahead = select(pitch <= tuned::short_row_bytes / bytes,
                            max(tuned::bytes_ahead, pitch * (bytes * rows)),
                            m.mat.type() == m.sum_type ? 0 : tuned::bytes_ahead);
  prefetch_loads(pipeline, {m.mat.name()}, ahead, Asking::every_load);
}

void schedule_cpu(InOrder& m, const Target& target) {
  const Var task("task"), vector("vector");
  const RVar iteration("iteration"), within("within");
  const Var &row = m.row, &batch = m.batch;
  Func& total = m.total;
  const int lanes = target.natural_vector_size(m.sum_type);

  const int rows = tuned::task_bytes / m.sum_type.bytes() / m.parts();
  m.output.split(row, task, row, rows / m.parts(), TailStrategy::GuardWithIf)
      .fuse(task, batch, task)
      .parallel(task)
      .vectorize(row, lanes, TailStrategy::GuardWithIf)
      .never_partition({task});
  total.compute_at(m.output, task)
      .bound_storage(row, rows)
      .store_in(MemoryType::Stack)
      .vectorize(row, lanes, TailStrategy::GuardWithIf);
  total.update()
      .specialize(m.mat.dim(1).stride() == 1)
      .split(m.column, iteration, within, tuned::columns_at_once, TailStrategy::GuardWithIf)
      .split(row, vector, row, lanes, TailStrategy::GuardWithIf)
      .reorder(row, within, vector, iteration)
      .unroll(within)
      .vectorize(row);
  total.update().reorder(row, m.column);
}

void schedule_cpu(Epilogue& f, const Target& target) {
  const Var task("task");
  const int strip = tuning::linalg::epilogue::cpu_task_outputs;
  const int lanes = target.natural_vector_size<float>();
  f.output.split(f.x, task, f.x, strip, TailStrategy::GuardWithIf)
      .fuse(task, f.y, task)
      .fuse(task, f.batch, task)
      .parallel(task)
      .never_partition({task});
  if (f.is_complex()) {
    f.value.unroll(f.part);
    f.output.unroll(f.part);
  }
  f.factor.compute_root().unroll(f.part);
  for (Func stage : {f.total, f.value}) {
    stage.compute_at(f.output, task).bound_storage(f.x, strip).store_in(MemoryType::Stack);
  }
  f.total.update().reorder(f.x, f.k_block);
  if (f.is_plain.defined()) f.value.specialize(f.is_plain);
  // No vector unit of the lowest level converts or multiplies i64.
  if (f.output.type().is_float()) {
    for (Stage stage : {Stage(f.total), f.total.update(), Stage(f.value), Stage(f.output)}) {
      stage.vectorize(f.x, lanes, TailStrategy::GuardWithIf);
    }
  }
}

}  // namespace halation::generators::linalg
