// Stencils on CUDA. A thread computes several rows, so that the rows of its window are loaded once.
// Only what changes hands between axes goes through shared memory: the L1 cache shares the rest.
#include "generators/stencil/schedule.h"

#include "contract/kernels.h"
#include "schedules/passes/thread_registers.h"
#include "schedules/tuning/stencil.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

namespace tuned = tuning::stencil::cuda;

using contract::warp;
using tuned::Tile;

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

// A thread for each pair of these, in blocks that take the outer one's along x, where a grid is
// longest.
void spread_along(Stage stage, const VarOrRVar& inner, const VarOrRVar& outer, int threads_x,
                  int threads_y) {
  const VarOrRVar thread_x("thread_x", inner.is_rvar), thread_y("thread_y", outer.is_rvar);
  stage.split(inner, inner, thread_x, threads_x, TailStrategy::GuardWithIf)
      .split(outer, outer, thread_y, threads_y, TailStrategy::GuardWithIf)
      .reorder(thread_x, thread_y, outer, inner)
      .gpu_threads(thread_x, thread_y)
      .gpu_blocks(outer, inner)
      .never_partition_all();
}

void accumulate_in_registers(Func func, const std::vector<Var>& unrolled,
                             const std::vector<RDom>& terms) {
  for (const Var& axis : unrolled) func.unroll(axis);
  for (int update = 0; update < std::ssize(terms); ++update) {
    std::vector<VarOrRVar> order(unrolled.begin(), unrolled.end());
    order.emplace_back(terms[update].x);
    func.update(update).reorder(order).never_partition_all();
    for (const Var& axis : unrolled) func.update(update).unroll(axis);
  }
}

// The planes go through each loop together, so that they share its loads.
void keep_in_registers(Strip& strip, const Var& plane, const LoopLevel& level) {
  strip.values.compute_at(level).unroll(strip.index).unroll(plane);
  for (int update = 0; update < strip.values.num_update_definitions(); ++update) {
    strip.values.update(update)
        .reorder(plane, strip.values.rvars(update)[0])
        .unroll(plane)
        .never_partition_all();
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
        .split(column, block, thread, tuned::pad_threads, TailStrategy::GuardWithIf)
        .split(p.y, loops.block_y, loops.row, tuned::elementwise_rows, TailStrategy::GuardWithIf)
        .reorder(loops.row, thread, block, loops.block_y)
        .unroll(loops.row)
        .gpu_threads(thread)
        .gpu_blocks(block, loops.block_y, p.z)
        .never_partition_all();
  };
  spread(p.output.update(0), p.column);
  p.source[0].compute_at(p.output, RVar("thread"));
  const RVar column("column");
  spread(p.output.update(1).fuse(p.chunk.x, p.chunk.y, column), column);
}

void schedule_cuda(Elementwise& e) {
  if (e.output.dimensions() == 4) {
    e.output.bound(e.plane, 0, 2).reorder(e.plane, e.x, e.y, e.z).unroll(e.plane);
  }
  const Loops loops;
  e.output.split(e.y, e.y, loops.row, tuned::elementwise_rows, TailStrategy::GuardWithIf)
      .split(e.x, e.x, loops.thread_x, tuned::pad_threads, TailStrategy::GuardWithIf)
      .reorder(loops.row, loops.thread_x, e.x, e.y)
      .unroll(loops.row)
      .gpu_threads(loops.thread_x)
      .gpu_blocks(e.x, e.y, e.z)
      .never_partition_all();
}

void schedule_cuda(Taps& f) {
  const Loops loops;
  tile_threads(f.output, f, tuned::taps, loops);
  accumulate_in_registers(f.first.compute_at(f.output, loops.thread_x), {f.x, f.y}, f.runs);
}

void schedule_cuda(SmallStrips& s, const Tile& tile, bool in_words) {
  const RDom& out = s.over_output;
  cap_registers(tile.max_registers);
  Stage write = s.output.update();
  write.allow_race_conditions()
      .gpu_threads(out[1], out[2])
      .gpu_blocks(out[3], out[4], s.z)
      .never_partition_all();
  in_words ? write.vectorize(out[0]) : write.unroll(out[0]);
  s.held.compute_at(s.output, out[1]).store_in(MemoryType::Register);
  for (int update = 0; const auto& [domain, together] : s.loads) {
    Stage load = s.held.update(update++);
    load.unroll(domain.y).never_partition_all();
    together ? load.vectorize(domain.x) : load.unroll(domain.x);
  }
}

void schedule_cuda(ShiftedStrips& s) {
  const RDom& out = s.over_output;
  cap_registers(tuned::shifted_strip.max_registers);
  s.output.update()
      .allow_race_conditions()
      .unroll(out[0])
      .gpu_threads(out[1])
      .gpu_blocks(out[2], out[3], s.z)
      .never_partition_all();
  s.tile.compute_at(s.output, out[2])
      .store_in(MemoryType::GPUShared)
      .update()
      .allow_race_conditions()
      .vectorize(s.over_tile.x)
      .gpu_threads(s.over_tile.y)
      .never_partition_all();
}

void schedule_cuda(Star& s, bool aligned) {
  const Loops loops;
  tile_threads(s.output, s, aligned ? tuned::aligned_star : tuned::star, loops, aligned);
  s.value.compute_at(s.output, loops.thread_x).unroll(s.x).unroll(s.y).unroll(s.z);
  // Partitioning the blocks' loops compiles the body once for the blocks at each pair of edges, and
  // once with no trace of the border for all the rest.
  s.output.always_partition({loops.block_y})
      .partition(loops.block_x, Partition::Auto)
      .partition(loops.block_z, Partition::Auto);
  if (!aligned) return;
  // The window arrives four elements to a load.
  for (Func source : {s.image, s.column}) {
    source.compute_at(s.output, loops.thread_x)
        .align_bounds(s.x, contract::vec4)
        .vectorize(s.x, contract::vec4)
        .unroll(s.x)
        .unroll(s.y)
        .unroll(s.z);
  }
}

// An odd length keeps the threads of a warp in different banks, along either axis.
void schedule_cuda(Separable& s, const tuned::LineBlock& block, const Pipeline& pipeline) {
  cap_registers(block.max_registers);
  const RDom& out = s.over_output;
  s.output.update()
      .allow_race_conditions()
      .unroll(out[0])
      .gpu_threads(out[1])
      .gpu_blocks(out[2], out[3], s.z)
      .never_partition_all();
  for (Func shared : {s.line, s.tile}) {
    shared.compute_at(s.output, out[2])
        .store_in(MemoryType::GPUShared)
        .bound_storage(s.row, block.strip + 1)
        .never_partition_all();
  }
  s.line.update()
      .allow_race_conditions()
      .reorder(s.plane, s.over_line.x, s.over_line.y)
      .unroll(s.plane)
      .unroll(s.over_line.x)
      .gpu_threads(s.over_line.y);
  s.found.compute_at(s.output, out[2]).store_in(MemoryType::Register).never_partition_all();
  for (Func outputs : {s.found, s.tile}) {
    outputs.reorder(s.step, s.row, s.group)
        .fuse(s.row, s.group, s.thread)
        .unroll(s.step)
        .gpu_threads(s.thread);
  }
  keep_in_thread_registers(pipeline, s.found);
  keep_in_registers(s.strips[0], s.plane, {s.line, s.over_line.y});
  keep_in_registers(s.strips[1], s.plane, {s.found, s.thread});
}

void schedule_cuda(BlockProduct& p, int columns) {
  const Loops loops;
  p.output.split(p.x, p.x, loops.column, columns, TailStrategy::ShiftInwards)
      .split(p.row, p.row, loops.row, tuning::stencil::smooth_rows, TailStrategy::RoundUp)
      .reorder(loops.column, loops.row, p.row, p.x, p.y)
      .unroll(loops.column)
      .unroll(loops.row);
  spread_along(p.output, p.x, p.y, warp, tuned::smooth_warps);
  p.output.gpu_blocks(p.z);
  accumulate_in_registers(p.sum.compute_at(p.output, p.row), {p.x, p.row}, {p.term});
}

void schedule_cuda(SmoothSum& s) {
  const RDom& out = s.over_output;
  const RVar place("place"), block("block"), thread("thread");
  s.output.update()
      .allow_race_conditions()
      .unroll(out[0])
      .unroll(out[1])
      .fuse(out[2], out[3], place)
      .split(place, block, thread, warp * tuned::smooth_warps, TailStrategy::GuardWithIf)
      .gpu_threads(thread)
      .gpu_blocks(block, s.z)
      .never_partition_all();
  accumulate_in_registers(s.sum.compute_at(s.output, thread), {s.x, s.row}, s.terms);
}

void schedule_cuda(Transpose& t) {
  const Loops loops;
  const auto in_block = [&](Func func) {
    func.split(loops.row, loops.row, loops.thread_y, tuned::smooth_warps)
        .reorder(loops.row, loops.thread_x, loops.thread_y)
        .unroll(loops.row)
        .gpu_threads(loops.thread_x, loops.thread_y)
        .never_partition_all();
  };
  for (Func func : {t.output, t.tile}) {
    in_block(
        func.tile(t.x, t.y, loops.thread_x, loops.row, warp, warp, TailStrategy::ShiftInwards));
  }
  t.output.gpu_blocks(t.x, t.y, t.z);
  t.tile.compute_at(t.output, t.x).store_in(MemoryType::GPUShared).bound_storage(t.x, warp + 1);
}

void schedule_cuda(SortedRank& r) {
  const Loops loops;
  tile_threads(r.output, r, tuned::rank, loops);
  // Inlined, the table would be read on the host.
  r.offset.compute_at(r.output, loops.thread_x).unroll(r.x);
}

void schedule_cuda(SortStep& s) {
  spread_along(s.output.update().allow_race_conditions(), s.patch, s.group.x, warp,
               tuned::patch_threads / warp);
}

void schedule_cuda(BitPlanes& p) {
  spread_along(p.output.reorder(p.bit, p.patch, p.word), p.patch, p.word, warp,
               tuned::patch_threads / warp);
}

void schedule_cuda(RangeMasks& m) {
  const Loops loops;
  m.output.split(m.word, m.word, loops.row, tuning::stencil::mask_words, TailStrategy::RoundUp)
      .reorder(loops.row, m.at, m.word)
      .unroll(loops.row)
      .fuse(m.at, m.word, m.at)
      .fuse(m.at, m.range, m.at)
      .split(m.at, m.at, loops.thread_x, tuned::patch_threads, TailStrategy::GuardWithIf)
      .gpu_threads(loops.thread_x)
      .gpu_blocks(m.at, m.patch)
      .never_partition_all();
  accumulate_in_registers(m.compared.compute_at(m.output, loops.thread_x), {m.word}, {m.bit});
}

// A patch's outputs may be one long row, so a plane of them is taken as one axis.
void schedule_cuda(PatchRank& r) {
  const RDom& out = r.over_output;
  const RVar place("place"), block("block"), thread("thread_x");
  r.output.update()
      .allow_race_conditions()
      .fuse(out[0], out[1], place)
      .split(place, block, thread, tuned::patch_threads, TailStrategy::GuardWithIf)
      .gpu_threads(thread)
      .gpu_blocks(block, out[2], out[3])
      .never_partition_all();
  for (Func counter : {r.nans, r.walk}) {
    if (counter.defined()) counter.compute_at(r.output, thread);
  }
  accumulate_in_registers(r.held.compute_at(r.walk, r.words), {r.word}, {r.box});
}

}  // namespace halation::generators::stencil
