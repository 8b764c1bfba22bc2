// addmv on the CPU. The matrix is read once, so memory sets the pace, and a core reads faster from
// several streams than from one: both layouts walk several rows or columns side by side.
#include "generators/linalg/addmv_schedule.h"

#include "schedules/passes/prefetch.h"

namespace halation::generators::linalg {

using namespace Halide;

namespace {

constexpr struct {
  int rows_at_once = 8;
  int streams = 4;  // distant runs of rows, since short neighbours make a single stream
  int bytes_ahead = 1024;
  int longest_prefetched_row = 256;  // the hardware follows longer ones better by itself
  int columns_at_once = 8;
  // By rows. Streams need long tasks, and a small matrix short ones to share.
  int min_elements_per_task = 1 << 16, max_elements_per_task = 1 << 18, tasks = 32;
  int bytes_per_task = 32 << 10;  // of one column, by columns
  int finished_per_task = 1024;
} tuning;

// Each lane sums a share of a row, and the lanes of several rows are then added up together. The
// first vector takes what does not fill one, so a row has no tail.
void schedule_rows(Addmv& m, int lanes) {
  const Var row("row"), batch("batch"), lane("lane"), task("task"), group("group"),
      stream("stream");
  const int rows = tuning.rows_at_once;
  const Expr inside = unsafe_promise_clamped(min(row, m.rows() - 1), 0, m.rows() - 1);
  const Expr head = (m.columns() - 1) % lanes + 1;
  const RDom step(0, (m.columns() - 1) / lanes, "step"), share(0, lanes, "share");
  Func partial("partial"), total("total");
  partial(lane, row, batch) = select(lane < head, m.term(lane, inside, batch), m.zero());
  partial(lane, row, batch) += m.term(head + step * lanes + lane, inside, batch);
  total(row, batch) = m.zero();
  total(row, batch) += partial(share, row, batch);
  m.output(row, batch) = m.result(total(row, batch), row, batch);

  const Expr elements = clamp(m.rows() / tuning.tasks * m.columns(), tuning.min_elements_per_task,
                              tuning.max_elements_per_task);
  const Expr groups = max(1, elements / rows / m.columns());
  m.output.split(row, group, row, rows, TailStrategy::GuardWithIf)
      .vectorize(row)
      .split(group, task, group, groups, TailStrategy::GuardWithIf)
      .split(group, stream, group, (groups - 1) / tuning.streams + 1, TailStrategy::GuardWithIf)
      .reorder(row, stream, group)
      .fuse(task, batch, task)
      .parallel(task)
      .never_partition({task, group, stream});
  total.compute_at(m.output, stream).bound_extent(row, rows).vectorize(row);
  total.update().atomic().reorder(share, row).vectorize(share).vectorize(row);
  partial.compute_at(m.output, stream).bound_extent(row, rows).vectorize(lane).unroll(row);
  partial.update().reorder(lane, row, step).vectorize(lane).unroll(row);
  // Converting halves leaves fewer loads in flight.
  const Stage steps =
      m.mat.type().bits() == 16
          ? partial.update()
          : partial.update().specialize(m.columns() <= tuning.longest_prefetched_row);
  for (Stage stage : {Stage(partial), steps}) {
    stage.prefetch(m.mat, row, row, 0, PrefetchBoundStrategy::NonFaulting);
  }
}

void schedule_columns(Addmv& m, int lanes) {
  const Var row("row"), batch("batch"), task("task"), vector("vector");
  const RVar step("step"), within("within");
  const RDom column(0, m.columns(), "column");
  Func total("total");
  total(row, batch) = m.zero();
  total(row, batch) += m.term(column, row, batch);
  m.output(row, batch) = m.result(total(row, batch), row, batch);

  const int rows = tuning.bytes_per_task / m.vec.type().bytes();
  m.output.split(row, task, row, rows, TailStrategy::GuardWithIf)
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
      .split(column, step, within, tuning.columns_at_once, TailStrategy::GuardWithIf)
      .split(row, vector, row, lanes, TailStrategy::GuardWithIf)
      .reorder(row, within, vector, step)
      .unroll(within)
      .vectorize(row);
  total.update().reorder(row, column);
}

}  // namespace

// The output may be the addend, so no row may be stored twice: every tail is guarded.
void schedule_cpu(Addmv& m, const Target& target, MatrixLayout layout, const Expr& /*group_bits*/) {
  const int lanes = target.natural_vector_size(m.vec.type());
  if (layout == MatrixLayout::columns) {
    schedule_columns(m, lanes);
  } else {
    schedule_rows(m, lanes);
  }
}

void schedule_prefetches(const Pipeline& pipeline) {
  prefetch_into_cache(pipeline, tuning.bytes_ahead);
}

void schedule_cpu(Epilogue& f, const Target& target) {
  const Var task("task");
  const int strip = tuning.finished_per_task;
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
  // No vector unit of the lowest level converts or multiplies i64.
  if (f.output.type().is_float()) {
    for (Stage stage : {Stage(f.total), f.total.update(), Stage(f.value), Stage(f.output)}) {
      stage.vectorize(f.x, lanes, TailStrategy::GuardWithIf);
    }
  }
}

}  // namespace halation::generators::linalg
