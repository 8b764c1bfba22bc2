// addmv on CUDA. Rows count along the grid's first axis, because the other two stop at 65,535.
#include "generators/linalg/addmv_schedule.h"

#include "contract/addmv.h"
#include "contract/kernels.h"
#include "schedules/cuda/groups.h"

namespace halation::generators::linalg {

using namespace Halide;
using contract::addmv::items;
using contract::addmv::threads;

namespace {

// The loads that a thread has in flight, for each of its rows.
constexpr struct {
  int aligned_unroll = 2;
  int rows_unroll = 4;
  int columns_unroll = 32;
  int k_blocks_unroll = 16;
} tuning;

// A thread group of threads shares a row, and reads each value of the vector once for several rows.
// The output is seen as (thread, block, batch): a block's part starts where the one before ends,
// and nothing is stored past it.
void schedule_rows(Addmv& m, const Expr& group_bits, int lanes, int unroll) {
  const Var lane("lane"), thread("thread"), item("turn"), block("block"), batch("batch");
  const Expr bits = cast<uint32_t>(group_bits);
  const Expr group = 1 << bits;
  const Expr rows_per_block = (threads * items) >> bits;
  const auto inside = [&](const Expr& row) {
    return unsafe_promise_clamped(min(row, m.rows() - 1), 0, m.rows() - 1);
  };

  const Expr row = inside(block * rows_per_block + ((item * threads + thread) >> bits));
  const Expr last = m.columns() / lanes - 1;
  // Past a row's end its last word is read again, since a branch would keep the loads apart.
  const auto term = [&](const Expr& index) {
    const Expr word = index * group + (thread & (group - 1));
    return select(word <= last, m.term(min(word, last) * lanes + lane, row, batch), m.zero());
  };
  // The first word is outside the loop, which short rows then skip.
  const RDom step(0, unroll, 0, ((last >> bits) + unroll - 1) / unroll, "step");
  Func partial("partial");
  partial(lane, thread, item, block, batch) = term(0);
  partial(lane, thread, item, block, batch) += term(1 + step.y * unroll + step.x);

  Expr own = partial(0, thread, item, block, batch);
  for (int index = 1; index < lanes; ++index) own += partial(index, thread, item, block, batch);
  const auto add = [](const Tuple& first, const Tuple& second) {
    return Tuple(first[0] + second[0]);
  };
  const JoinedGroups joined =
      join_groups({thread, item, block, batch, threads, items, group, rows_per_block}, Tuple(own),
                  Tuple(m.zero()), add, m.output);
  const Expr stored = block * rows_per_block + thread;
  m.output(thread, block, batch) =
      select(thread < rows_per_block && stored < m.rows(),
             m.result(joined.total[0], inside(stored), batch), undef(m.vec.type()));

  m.output.bound(thread, 0, threads).gpu_threads(thread).gpu_blocks(block, batch);
  partial.compute_at(joined.shared, thread).store_in(MemoryType::Register).unroll(item);
  partial.update().reorder(lane, item, step.x, step.y).unroll(item).unroll(step.x);
  partial.update().never_partition_all();
  if (lanes > 1) {
    partial.vectorize(lane);
    partial.update().vectorize(lane);
  }
}

// A thread a row, so that a warp reads neighbouring values of one column.
void schedule_columns(Addmv& m) {
  const Var row("row"), batch("batch"), block("block"), thread("thread");
  const RDom column(0, m.columns(), "column");
  Func total("total");
  total(row, batch) = m.zero();
  total(row, batch) += m.term(column, row, batch);
  m.output(row, batch) = m.result(total(row, batch), row, batch);

  m.output.fuse(row, batch, block)
      .gpu_tile(block, block, thread, threads, TailStrategy::GuardWithIf);
  total.compute_at(m.output, thread);
  // A tail's loads wait for each other, so a tall matrix gets a shorter turn.
  total.update()
      .specialize(m.columns() >= tuning.columns_unroll)
      .unroll(column, tuning.columns_unroll, TailStrategy::GuardWithIf);
  total.update().unroll(column, tuning.columns_unroll / 2, TailStrategy::GuardWithIf);
}

}  // namespace

// The output may be the addend, so no row may be stored twice: every tail is guarded.
void schedule_cuda(Addmv& m, MatrixLayout layout, const Expr& group_bits) {
  if (layout == MatrixLayout::columns) {
    schedule_columns(m);
  } else if (layout == MatrixLayout::aligned_rows) {
    schedule_rows(m, group_bits, contract::vec4, tuning.aligned_unroll);
  } else {
    schedule_rows(m, group_bits, 1, tuning.rows_unroll);
  }
  m.output.never_partition_all();
}

void schedule_cuda(Epilogue& f) {
  const Var block("block"), thread("thread");
  const Var one("one");
  // Without the split, Halide takes the middle of three fused axes for its whole range.
  f.output.split(f.y, f.y, one, 1, TailStrategy::GuardWithIf)
      .reorder(one, f.x)
      .fuse(f.y, f.batch, block)
      .fuse(f.x, block, block)
      .gpu_tile(block, block, thread, threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  if (f.is_complex()) {
    f.value.unroll(f.part);
    f.output.unroll(f.part);
  }
  f.factor.compute_at(f.output, thread).unroll(f.part);
  f.value.compute_at(f.output, thread);
  f.total.compute_at(f.output, thread)
      .update()
      .unroll(f.k_block, tuning.k_blocks_unroll / f.total.outputs(), TailStrategy::GuardWithIf);
}

}  // namespace halation::generators::linalg
