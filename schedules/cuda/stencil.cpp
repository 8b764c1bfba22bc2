// Stencils on CUDA. A thread computes several rows, so that the rows of its window are loaded once.
// Nothing goes through shared memory: for small windows the L1 cache shares the rest as well.
#include "schedules/stencil.h"

#include "halation/stencil.h"
#include "runtime/core/kernel_contract.h"

namespace halation {

using namespace Halide;

namespace {

struct Tile {
  int threads_x, threads_y, rows_per_thread;
};

constexpr struct {
  Tile aligned{32, 4, 4};
  Tile unaligned{64, 4, 4};
  Tile taps{64, 2, 4};
  int threads = 128;  // padding, at an element a thread
} tuning;

static_assert(tuning.aligned.rows_per_thread <= contract::small_window_min_rows &&
              tuning.unaligned.rows_per_thread <= contract::small_window_min_rows);

struct Loops {
  Var block_x{"block_x"}, block_y{"block_y"}, thread_x{"thread_x"}, thread_y{"thread_y"};
  Var row{"row"};
};

void tile_threads(Stage stage, const Var& x, const Var& y, const Tile& tile, const Loops& loops) {
  stage.split(y, y, loops.row, tile.rows_per_thread, TailStrategy::ShiftInwards)
      .reorder(loops.row, x, y)
      .unroll(loops.row)
      .gpu_tile(x, y, loops.block_x, loops.block_y, loops.thread_x, loops.thread_y, tile.threads_x,
                tile.threads_y, TailStrategy::GuardWithIf)
      .never_partition_all();
}

// Partitioning the blocks' loops compiles the body three times: for the blocks at the top and
// bottom, for those at the sides, and with no trace of the border for all the rest. A second launch
// for the rim would cost more than all of them together.
void tile_small_window(SmallWindow& w, const Tile& tile, const Loops& loops) {
  tile_threads(w.output, w.x, w.y, tile, loops);
  w.output.always_partition({loops.block_y}).partition(loops.block_x, Partition::Auto);
}

}  // namespace

void schedule_cuda(Taps& t) {
  const Loops loops;
  const Expr height = t.output.output_buffer().height();
  tile_threads(t.output.specialize(height >= tuning.taps.rows_per_thread), t.x, t.y, tuning.taps,
               loops);
  tile_threads(t.output, t.x, t.y, {tuning.threads, 1, 1}, loops);
  t.sum.compute_at(t.output, loops.thread_x).unroll(t.y);
  t.sum.update().reorder(t.x, t.y, t.tap).unroll(t.y);
}

void schedule_cuda(Pad& p) {
  const Var element("element"), block("block"), thread("thread");
  p.output.fuse(p.c, p.x, element)
      .fuse(element, p.y, element)
      .gpu_tile(element, block, thread, tuning.threads, TailStrategy::GuardWithIf)
      .never_partition_all();
}

void schedule_cuda(SmallWindow& w) {
  const Loops loops;
  tile_small_window(w, tuning.unaligned, loops);
  w.sum.compute_at(w.output, loops.thread_x).unroll(w.y);
}

// As above, but a thread takes four columns, and its window arrives in 16-byte loads.
void schedule_cuda_aligned(SmallWindow& w) {
  const Loops loops;
  const Var lane("lane");
  w.output.split(w.x, w.x, lane, contract::quad, TailStrategy::RoundUp).vectorize(lane);
  tile_small_window(w, tuning.aligned, loops);
  w.sum.compute_at(w.output, loops.thread_x).unroll(w.x).unroll(w.y);
  w.image.compute_at(w.output, loops.thread_x)
      .align_bounds(w.x, contract::quad)
      .vectorize(w.x, contract::quad)
      .unroll(w.x)
      .unroll(w.y);
}

}  // namespace halation
