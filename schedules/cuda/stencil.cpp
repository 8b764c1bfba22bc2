// Stencils on CUDA. A thread computes several rows, so that the rows of its window are loaded once.
// Only a TwoPass's line goes through shared memory: the L1 cache shares the rest as well.
#include "generators/stencil/schedule.h"

#include "contract/kernels.h"
#include "schedules/tuning/stencil.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

namespace tuned = tuning::stencil::cuda;

using contract::warp;
using tuned::Tile;

static_assert(tuned::line_threads >= tuned::max_row_halo + warp);

struct Loops {
  Var block_x{"block_x"}, block_y{"block_y"}, block_z{"block_z"};
  Var thread_x{"thread_x"}, thread_y{"thread_y"};
  Var column{"column"}, row{"row"}, plane{"plane"};
};

// An aligned width is a multiple of a thread's columns.
void tile_threads(Func output, const ImageVars& at, const Tile& tile, const Loops& loops,
                  bool aligned = false) {
  cap_registers(tile.max_registers);
  output
      .split(at.x, at.x, loops.column, tile.columns,
             aligned || tile.columns == 1 ? TailStrategy::RoundUp : TailStrategy::ShiftInwards)
      .split(at.y, at.y, loops.row, tile.rows, TailStrategy::ShiftInwards)
      .split(at.z, loops.block_z, loops.plane, tile.planes, TailStrategy::ShiftInwards)
      .reorder(loops.column, loops.row, loops.plane, at.x, at.y)
      .unroll(loops.row)
      .unroll(loops.plane)
      .gpu_tile(at.x, at.y, loops.block_x, loops.block_y, loops.thread_x, loops.thread_y,
                tile.threads_x, tile.threads_y, TailStrategy::GuardWithIf)
      .gpu_blocks(loops.block_z)
      .never_partition_all();
  aligned ? output.vectorize(loops.column) : output.unroll(loops.column);
}

void tile_small_window(SmallWindow& w, const Tile& tile, const Loops& loops, bool aligned = false) {
  tile_threads(w.output, w, tile, loops, aligned);
  if (tile.unrolled_rows > 0) {
    const Var inner("inner");
    w.output.split(loops.row, loops.row, inner, tile.unrolled_rows).serial(loops.row).unroll(inner);
    w.along_row.store_at(w.output, loops.thread_x)
        .compute_at(w.output, loops.row)
        .store_in(MemoryType::Register)
        .unroll(w.x)
        .unroll(w.y);
    w.value.compute_at(w.output, loops.row).unroll(w.x).unroll(w.y);
    return;
  }
  for (Func stage : {w.along_row, w.value}) {
    if (!stage.defined()) continue;
    stage.compute_at(w.output, loops.thread_x).unroll(w.x).unroll(w.y).unroll(w.z);
  }
}

void accumulate_in_registers(Func func, const ImageVars& at, const std::vector<RDom>& taps) {
  func.unroll(at.y);
  for (int update = 0; update < std::ssize(taps); ++update) {
    func.update(update).reorder(at.y, taps[update]).unroll(at.y).never_partition_all();
  }
}

}  // namespace

// A thread takes a pixel.
void schedule_cuda(Cover& c, const CoverBuffers& /*buffers*/) {
  const Loops loops;
  c.output.reorder(c.c, c.x, c.y, c.z)
      .split(c.x, loops.block_x, loops.thread_x, tuned::pad_threads, TailStrategy::GuardWithIf)
      .gpu_threads(loops.thread_x)
      .gpu_blocks(loops.block_x, c.y, c.z)
      .never_partition_all();
}

// The runtime gives CUDA no plain columns, which leaves one launch.
void schedule_cuda(Pad& p) {
  const Loops loops;
  const auto spread = [&](Stage stage, const RVar& column) {
    const RVar block("block"), thread("thread");
    stage.allow_race_conditions()
        .split(column, block, thread, warp, TailStrategy::GuardWithIf)
        .split(p.y, loops.block_y, loops.thread_y, tuned::pad_threads / warp,
               TailStrategy::GuardWithIf)
        .reorder(thread, loops.thread_y, block, loops.block_y)
        .gpu_threads(thread, loops.thread_y)
        .gpu_blocks(block, loops.block_y, p.z)
        .never_partition_all();
  };
  spread(p.output.update(0), p.column);
  const RVar column("column");
  spread(p.output.update(1).fuse(p.chunk.x, p.chunk.y, column), column);
}

void schedule_cuda(TwoPass& f) {
  const Loops loops;
  const Expr columns = max((tuned::line_threads - f.row_halo) / warp, 1) * warp;
  f.output.split(f.x, loops.block_x, loops.thread_x, columns, TailStrategy::GuardWithIf)
      .split(f.y, loops.block_y, loops.row, tuned::line_rows, TailStrategy::ShiftInwards)
      .reorder(loops.row, loops.thread_x, loops.block_x, loops.block_y)
      .unroll(loops.row)
      .gpu_threads(loops.thread_x)
      .gpu_blocks(loops.block_x, loops.block_y, f.z)
      .never_partition_all();
  // With a constant stride, a tap's rows are at fixed offsets from one address. The split is only
  // there to fix the number of threads, which Halide would bound by the image's width.
  f.line.compute_at(f.output, loops.block_x)
      .store_in(MemoryType::GPUShared)
      .bound_storage(f.x, tuned::line_threads)
      .split(f.x, f.x, loops.thread_x, tuned::line_threads, TailStrategy::GuardWithIf)
      .reorder(f.y, f.x, loops.thread_x)
      .unroll(f.y)
      .gpu_threads(loops.thread_x)
      .never_partition_all();
  accumulate_in_registers(f.first.compute_at(f.line, f.x), f, f.runs);
  accumulate_in_registers(f.second.compute_at(f.output, loops.thread_x), f, f.row);
}

void schedule_cuda(Median& m) {
  const Loops loops;
  tile_threads(m.output, m, tuned::median, loops);
  for (size_t bit = 0; bit < m.found.size(); ++bit) {
    m.found[bit].compute_at(m.output, loops.thread_x);
    m.over_rows[bit].compute_at(m.output, loops.thread_x);
    m.along_rows[bit].compute_at(m.over_rows[bit], m.down.x);
  }
}

void schedule_cuda(SmallWindow& w) {
  tile_small_window(w, tuned::small_tile, {});
}

void schedule_cuda_with_border(SmallWindow& w, bool aligned, bool fixed_channels) {
  const Loops loops;
  const bool volume = w.shape == WindowShape::star7;
  Tile tile = aligned ? tuned::aligned_f32 : tuned::unaligned;
  if (volume) {
    tile = aligned ? tuned::aligned_volume : tuned::unaligned_volume;
  } else if (w.along_row.defined()) {
    tile = fixed_channels ? tuned::fixed_channels_u8 : tuned::unaligned_u8;
    if (aligned)
      tile = w.shape == WindowShape::separable5 ? tuned::aligned_separable : tuned::aligned_median;
  }
  tile_small_window(w, tile, loops, aligned);
  // Partitioning the blocks' loops compiles the body once for the blocks at each pair of edges, and
  // once with no trace of the border for all the rest. A second launch for the border would cost
  // more than all of them together.
  w.output.always_partition({loops.block_y}).partition(loops.block_x, Partition::Auto);
  if (volume) w.output.partition(loops.block_z, Partition::Auto);
  if (!aligned) return;
  // The window arrives four elements to a load.
  const LoopLevel level =
      tile.unrolled_rows > 0 ? LoopLevel(w.along_row, w.y) : LoopLevel(w.output, loops.thread_x);
  for (Func source : {w.image, w.column}) {
    if (!source.defined()) continue;
    source.compute_at(level)
        .align_bounds(w.x, contract::vec4)
        .vectorize(w.x, contract::vec4)
        .unroll(w.x)
        .unroll(w.y)
        .unroll(w.z);
  }
}

}  // namespace halation::generators::stencil
