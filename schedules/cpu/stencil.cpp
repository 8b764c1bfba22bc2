// Stencils on the CPU. Each call but the last kind is one tile on one thread:
// runtime/stencil/tiles.cpp spreads bands of rows over the threads, so that a band's border is
// padded while its rows are still in the cache.
#include "generators/stencil/schedule.h"

#include "contract/stencil.h"
#include "schedules/tuning/stencil.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

namespace tuned = tuning::stencil::cpu;

struct Loops {
  Var column{"column"}, row{"row"};
};

// Every image is at least this large, so a last tile moves inwards and needs no code of its own.
void tile(Func func, const ImageVars& at, int columns, int rows, int lanes) {
  const Loops loops;
  func.tile(at.x, at.y, loops.column, loops.row, columns, rows, TailStrategy::ShiftInwards)
      .vectorize(loops.column, lanes)
      .unroll(loops.column)
      .unroll(loops.row)
      .never_partition_all();
}

// Columns are the outer loop, so that few loads are live at once.
void keep_in_registers(Stage stage, const ImageVars& at, int lanes) {
  const Var lane("lane");
  stage.split(at.x, at.x, lane, lanes, TailStrategy::RoundUp)
      .reorder(lane, at.y, at.x)
      .vectorize(lane)
      .unroll(at.y)
      .unroll(at.x);
}

void accumulate_in_registers(Func func, const ImageVars& at, const std::vector<RDom>& taps,
                             int lanes) {
  keep_in_registers(func, at, lanes);
  for (int update = 0; update < std::ssize(taps); ++update) {
    // A count's second variable is the outer one.
    std::vector<VarOrRVar> order{at.x, at.y};
    for (int axis = 0; axis < taps[update].dimensions(); ++axis) {
      order.emplace_back(taps[update][axis]);
    }
    keep_in_registers(func.update(update).reorder(order), at, lanes);
  }
}

}  // namespace

// RGBA and grey with alpha have code of their own, which takes a vector's pixels apart by shuffles.
// So has a blur of them, which then needs none of the other rules' arithmetic.
void schedule_cpu(Cover& c, const Target& target, const CoverBuffers& buffers) {
  const Var lane("lane");
  c.output.reorder(c.c, c.x, c.y, c.z)
      .split(c.x, c.x, lane, target.natural_vector_size<uint16_t>(), TailStrategy::GuardWithIf);
  for (const int channels : {4, 2}) {
    Expr is_dense = buffers.planes.dim(3).extent() == channels;
    for (const OutputImageParam& pixels : buffers.pixels) {
      is_dense = is_dense && pixels.dim(0).extent() == channels && pixels.dim(0).stride() == 1 &&
                 pixels.dim(1).stride() == channels;
    }
    Stage dense = c.output.specialize(is_dense).unroll(c.c).vectorize(lane);
    dense.specialize(c.rule == static_cast<int>(contract::stencil::CoverRule::straight_blur));
  }
  c.output.reorder(lane, c.c).vectorize(lane);
}

void schedule_cpu(Pad& p, const Target& /*target*/) {
  // Tables, so that the modes' divisions happen once a row and once a column.
  for (Func table : p.source) table.compute_root().store_in(MemoryType::Stack);
  p.source[0].never_partition_all();
  p.output.update(0).never_partition_all();
  // The last chunk overlaps the one before, with the same values.
  p.output.update(1).allow_race_conditions().vectorize(p.chunk.x).never_partition_all();
}

void schedule_cpu(TwoPass& f, const Target& target) {
  const int lanes = target.natural_vector_size(f.first.type());
  const int vectors = target.has_feature(Target::AVX512) ? tuned::avx512_vectors : tuned::vectors;
  const int columns = std::min(vectors * lanes, tuned::max_columns);
  tile(f.output, f, columns, tuned::rows, lanes);
  tile(f.line, f, columns, tuned::rows, lanes);
  f.line.compute_at(f.output, f.y).hoist_storage_root().align_storage(f.x, lanes);
  accumulate_in_registers(f.first.compute_at(f.line, f.x), f, f.runs, lanes);
  accumulate_in_registers(f.second.compute_at(f.output, f.x), f, f.row, lanes);
}

void schedule_cpu(Median& m, const Target& target) {
  const int lanes = target.natural_vector_size(m.output.type());
  tile(m.output, m, lanes, tuned::rows, lanes);
  for (size_t bit = 0; bit < m.found.size(); ++bit) {
    keep_in_registers(m.found[bit].compute_at(m.output, m.x), m, lanes);
    accumulate_in_registers(m.over_rows[bit].compute_at(m.output, m.x), m, {m.down}, lanes);
    accumulate_in_registers(m.along_rows[bit].compute_at(m.over_rows[bit], m.down.x), m, {m.across},
                            lanes);
  }
}

void schedule_cpu(SmallWindow& w, const Target& target) {
  const int lanes = target.natural_vector_size(w.value.type());
  tile(w.output, w, lanes, tuned::rows, lanes);
  for (Func stage : {w.along_row, w.value}) {
    if (stage.defined()) keep_in_registers(stage.compute_at(w.output, w.x), w, lanes);
  }
}

// A volume's rows are short, so border strips at their ends would be much of the work: the border
// is compiled into a row's first and last vectors instead. It goes a row at a time, because several
// rows of three planes are more streams than the CPU prefetches.
void schedule_cpu_with_border(SmallWindow& w, const Target& target) {
  const Var lane("lane"), row("row"), plane("plane"), task("task");
  const int lanes = target.natural_vector_size(w.value.type());
  w.output.split(w.x, w.x, lane, lanes, TailStrategy::ShiftInwards)
      .tile(w.y, w.z, row, plane, tuned::task_rows, tuned::task_planes, TailStrategy::GuardWithIf)
      .fuse(w.y, w.z, task)
      .vectorize(lane)
      .parallel(task)
      .never_partition({plane, task});
  w.value.compute_at(w.output, w.x).vectorize(w.x);
}

}  // namespace halation::generators::stencil
