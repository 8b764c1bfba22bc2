// addmv on CUDA. Rows count along the grid's first axis, because the other two stop at 65,535.
#include "generators/linalg/addmv_schedule.h"

#include "schedules/cuda/groups.h"
#include "schedules/tuning/linalg.h"

namespace halation::generators::linalg {

using namespace Halide;

namespace {

namespace tuned = tuning::linalg::addmv::cuda;

}  // namespace

// A lane is a thread, which reads each value of the vector once for several rows.
void schedule_cuda(InGroups& m) {
  const Groups& at = m.joined.groups;
  schedule_thread_groups(m.joined, m.output);
  m.partial.compute_at(m.joined.states, at.lane).store_in(MemoryType::Register).unroll(at.item);
  m.partial.update()
      .reorder(m.element, at.item, m.iteration.x, m.iteration.y)
      .unroll(at.item)
      .unroll(m.iteration.x)
      .never_partition_all();
  if (m.width > 1) {
    m.partial.vectorize(m.element);
    m.partial.update().vectorize(m.element);
  }
  if (m.mat.type().bits() == 32 && m.parts() == 1) cap_registers(tuned::word_row_registers);
}

// A thread a row, so that a warp reads neighbouring values of one column.
void schedule_cuda(InOrder& m) {
  const Var block("block"), thread("thread");
  m.output.fuse(m.row, m.batch, block)
      .gpu_tile(block, block, thread, tuned::threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  m.total.compute_at(m.output, thread).unroll(m.row);
  m.total.update().reorder(m.row, m.column).unroll(m.row);
  const int unroll = tuned::columns_unroll / m.parts();
  // A tail's loads wait for each other, so a tall matrix is unrolled less.
  m.total.update()
      .specialize(m.columns() >= unroll)
      .unroll(m.column, unroll, TailStrategy::GuardWithIf);
  m.total.update().unroll(m.column, unroll / 2, TailStrategy::GuardWithIf);
}

void schedule_cuda(Epilogue& f) {
  using namespace tuning::linalg::epilogue;
  cap_registers(cuda_registers);
  const Var block("block"), thread("thread");
  const Var one("one");
  // Without the split, Halide takes the middle of three fused axes for its whole range.
  f.output.split(f.y, f.y, one, 1, TailStrategy::GuardWithIf)
      .reorder(one, f.x)
      .fuse(f.y, f.batch, block)
      .fuse(f.x, block, block)
      .gpu_tile(block, block, thread, cuda_threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  if (f.is_complex()) {
    f.value.unroll(f.part);
    f.output.unroll(f.part);
  }
  f.factor.compute_at(f.output, thread).unroll(f.part);
  f.value.compute_at(f.output, thread);
  f.total.compute_at(f.output, thread)
      .update()
      .unroll(f.k_block, cuda_unroll / f.total.outputs(), TailStrategy::GuardWithIf);
}

}  // namespace halation::generators::linalg
