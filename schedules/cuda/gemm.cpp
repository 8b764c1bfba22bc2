// GEMM on CUDA, without tensor cores, which Halide cannot reach. Large products go through shared
// memory in packed panels. Small ones, which would leave most of such a block idle, do not.
#include "generators/linalg/gemm_schedule.h"

#include "contract/kernels.h"
#include "schedules/passes/thread_registers.h"
#include "schedules/tuning/linalg.h"

namespace halation::generators::linalg {

using namespace Halide;
using contract::vec4;

namespace {

namespace tuned = tuning::linalg::gemm::cuda;

// A block takes a left and a right panel, a few steps at a time through shared memory. A thread
// holds 8 x 8 sums, in 16-byte words that lie apart, so that a warp reads neighbouring words.
// Threads count through two rows first: shared memory serves such a load in half the time where
// pairs of threads want the same word.
void schedule_packed(Gemm& g) {
  const Var block_x("block_x"), block_y("block_y"), far_x("far_x"), far_y("far_y");
  const Var pair("pair"), thread_x("thread_x"), thread_y("thread_y"), lane("lane"), item("item");
  const RVar stage_depth("stage_steps"), within("within");
  using tuned::side;
  using tuned::threads_per_side;
  constexpr TailStrategy whole = TailStrategy::RoundUp;
  const int vector_width = contract::aligned_bytes / g.addend.type().bytes();

  const auto spread = [&](Stage stage) {
    return stage.split(g.column, far_x, g.column, threads_per_side * vector_width)
        .split(g.column, thread_x, g.column, vector_width)
        .split(g.row, far_y, g.row, threads_per_side * vector_width)
        .split(g.row, thread_y, g.row, vector_width)
        .split(thread_y, thread_y, pair, 2)
        .reorder(g.column, g.row, far_x, far_y, pair, thread_x, thread_y)
        .unroll(g.column)
        .unroll(far_x)
        .unroll(g.row)
        .unroll(far_y)
        .gpu_threads(pair, thread_x, thread_y)
        .never_partition_all();
  };
  g.output
      .tile(g.column, g.row, block_x, block_y, g.column, g.row, side, side,
            TailStrategy::GuardWithIf)
      .gpu_blocks(block_x, block_y, g.batch);
  spread(g.output);
  // Between guarded stores, each of these loads would wait for the one before.
  g.added.compute_at(g.output, far_x).store_in(MemoryType::Stack);
  for (const Var& axis : {g.column, g.row}) {
    g.added.bound_storage(axis, vector_width).unroll(axis, vector_width, TailStrategy::GuardWithIf);
  }
  g.added.never_partition_all();

  g.sum.compute_at(g.output, block_x)
      .store_in(MemoryType::Register)
      .bound_extent(g.column, side)
      .bound_extent(g.row, side);
  spread(g.sum);
  spread(g.sum.update())
      .split(g.term, stage_depth, within, tuned::stage_depth)
      .reorder(g.column, g.row, far_x, far_y, within, pair, thread_x, thread_y, stage_depth)
      .unroll(within, tuned::unroll);

  for (auto [operand, line] : {std::pair(g.left, g.row), std::pair(g.right, g.column)}) {
    operand.compute_at(g.sum, stage_depth)
        .store_in(MemoryType::GPUShared)
        .split(line, line, lane, vector_width, whole)
        .split(line, far_x, line, 2 * threads_per_side, whole)
        .split(line, thread_x, pair, 2, whole)
        .split(g.k, item, thread_y, threads_per_side / 2, whole)
        .reorder(lane, far_x, item, pair, thread_x, thread_y)
        .vectorize(lane)
        .unroll(far_x)
        .unroll(item)
        .gpu_threads(pair, thread_x, thread_y);
  }
}

// A thread takes a square of vec4s by itself, and neighbours share their loads in the L1 cache.
void schedule_direct(Gemm& g, bool aligned) {
  const Var tile_x("tile_x"), tile_y("tile_y"), block("block"), thread("thread");
  const RVar k_range("steps"), within("within");
  g.output
      .split(g.column, tile_x, g.column, vec4,
             aligned ? TailStrategy::RoundUp : TailStrategy::GuardWithIf)
      .split(g.row, tile_y, g.row, vec4, TailStrategy::GuardWithIf)
      .reorder(g.column, g.row, tile_x, tile_y)
      .unroll(g.row)
      .fuse(tile_x, tile_y, block)
      .fuse(block, g.batch, block)
      .gpu_tile(block, block, thread, tuned::direct_threads, TailStrategy::GuardWithIf)
      .never_partition_all();
  g.sum.compute_at(g.output, thread).bound_extent(g.column, vec4).bound_extent(g.row, vec4);
  g.sum.update()
      .split(g.term, k_range, within, vec4, TailStrategy::GuardWithIf)
      .reorder(g.column, g.row, within, k_range)
      .unroll(within);
  for (Stage stage : {Stage(g.sum), g.sum.update()}) stage.vectorize(g.column).unroll(g.row);
  if (aligned) {
    g.output.vectorize(g.column);
    g.left.compute_at(g.sum, k_range).reorder_storage(g.k, g.row).vectorize(g.k).unroll(g.row);
  } else {
    g.output.unroll(g.column);
  }
}

}  // namespace

// The output may be the addend, so nothing may be stored twice: every tail is guarded.
void schedule_cuda(Gemm& g, Operands operands, const Pipeline& pipeline) {
  if (operands == Operands::packed) {
    schedule_packed(g);
    keep_in_thread_registers(pipeline, g.sum);
    if (g.addend.type() == Float(32)) cap_registers(tuned::f32_registers);
  } else {
    schedule_direct(g, operands == Operands::aligned);
  }
}

// A warp takes 8 lanes of 4 steps, and then the next 4. So it reads and writes whole sectors of
// memory, whichever way the source lies.
void schedule_cuda(Pack& p, const Expr& width) {
  const Var block("block"), item("item"), eights("eights"), near("near");
  constexpr tuning::linalg::gemm::Panels panels = tuned::panels;
  p.output.specialize(width == panels.left_width)
      .split(p.lane, eights, p.lane, 8)
      .split(p.k, block, p.k, panels.depth_multiple)
      .split(p.k, item, near, 4)
      .reorder(item, p.lane, near, eights, block, p.panel)
      .unroll(item)
      .fuse(block, p.panel, block)
      .gpu_threads(p.lane, near, eights)
      .gpu_blocks(block, p.batch)
      .never_partition_all();
  p.output.specialize_fail("unknown width of panel");
}

}  // namespace halation::generators::linalg
