// Stencils on the CPU. Each call but the star's is one tile on one thread:
// runtime/stencil/tiles.cpp spreads bands of rows over the threads, so that a band's border is
// padded while its rows are still in the cache.
#include "generators/stencil/schedule.h"

#include "contract/kernels.h"
#include "contract/stencil.h"
#include "schedules/passes/prefetch.h"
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

// The first variable of the update's domain is a lane. Vectors that overlap store the same values.
void vectorize_update(Func func, int update, const RDom& domain) {
  func.update(update).allow_race_conditions().vectorize(domain[0]).never_partition_all();
}

// A few rows of one vector, which stay in registers while the terms go by.
void accumulate_rows(Func sum, const Var& x, const Var& row, const std::vector<RDom>& terms) {
  sum.vectorize(x).unroll(row);
  for (int update = 0; update < std::ssize(terms); ++update) {
    sum.update(update)
        .reorder(x, row, terms[update])
        .vectorize(x)
        .unroll(row)
        .never_partition_all();
  }
}

}  // namespace

// RGBA and grey with alpha have code of their own, which takes a vector's pixels apart by shuffles.
// So has a blur of them, which then needs none of the other rules' arithmetic.
void schedule_cpu(Cover& c, const Target& target, const CoverBuffers& buffers) {
  const Var lane("lane");
  const int lanes = target.natural_vector_size<uint16_t>();
  c.output.reorder(c.c, c.x, c.y, c.z).never_partition_all();
  for (const int channels : {4, 2}) {
    Expr is_dense = buffers.planes.dim(3).extent() == channels;
    for (const OutputImageParam& pixels : buffers.pixels) {
      is_dense = is_dense && pixels.dim(0).extent() == channels && pixels.dim(0).stride() == 1 &&
                 pixels.dim(1).stride() == channels && pixels.dim(1).extent() >= lanes;
    }
    Stage dense = c.output.specialize(is_dense);
    dense.split(c.x, c.x, lane, lanes, TailStrategy::ShiftInwards).unroll(c.c).vectorize(lane);
    dense.specialize(c.rule == static_cast<int>(contract::stencil::CoverRule::straight_blur));
  }
  c.output.split(c.x, c.x, lane, target.natural_vector_size<float>(), TailStrategy::GuardWithIf)
      .partition(c.x, Partition::Auto)
      .reorder(lane, c.c)
      .vectorize(lane);
}

void schedule_cpu(Pad& p, const Target& /*target*/) {
  // Tables, so that the modes' divisions happen once a row and once a column.
  for (Func table : p.source) table.compute_root().store_in(MemoryType::Stack);
  p.source[0].never_partition_all();
  p.output.update(0).never_partition_all();
  // The last chunk overlaps the one before, with the same values.
  p.output.update(1).allow_race_conditions().vectorize(p.chunk.x).never_partition_all();
}

void schedule_cpu(Elementwise& e, const Target& target) {
  if (e.output.dimensions() == 4) {
    e.output.bound(e.plane, 0, 2).reorder(e.plane, e.x, e.y, e.z).unroll(e.plane);
  }
  e.output.vectorize(e.x, target.natural_vector_size(e.output.type()), TailStrategy::GuardWithIf);
}

void schedule_cpu(Taps& f, const Target& target) {
  const int lanes = target.natural_vector_size(f.first.type());
  const int vectors = target.has_feature(Target::AVX512) ? tuned::avx512_vectors : tuned::vectors;
  const int columns = std::min(vectors * lanes, tuned::max_columns);
  tile(f.output, f, columns, tuned::rows, lanes);
  accumulate_in_registers(f.first.compute_at(f.line.defined() ? f.line : f.output, f.x), f, f.runs,
                          lanes);
  if (!f.line.defined()) return;
  tile(f.line, f, columns, tuned::rows, lanes);
  f.line.compute_at(f.output, f.y).hoist_storage_root().align_storage(f.x, lanes);
  accumulate_in_registers(f.second.compute_at(f.output, f.x), f, f.row, lanes);
}

void schedule_cpu(SmallRows& s, const Target& target) {
  vectorize_update(s.output, 0, s.vectors);
  s.output.update(1).never_partition_all();
  // Halide cannot tell that a piece is never longer, and would take its memory from the heap.
  for (Func piece : {s.source, s.turned}) {
    piece.bound_storage(s.y, s.vectors[0].extent() + contract::cpu_vector_bytes)
        .bound_storage(s.piece, 1)
        .never_partition_all();
  }
  s.source.compute_at(s.output, s.edges[2])
      .vectorize(s.y, target.natural_vector_size<int32_t>(), TailStrategy::RoundUp);
  s.turned.compute_at(s.output, s.edges[1])
      .vectorize(s.y, target.natural_vector_size(s.turned.type()), TailStrategy::RoundUp)
      .update()
      .unroll(s.over_turned.x)
      .never_partition_all();
  s.edge.compute_at(s.output, s.edges[1]).vectorize(s.y);
}

// A volume's rows are short, so border strips at their ends would be much of the work: the border
// is compiled into a row's first and last vectors instead. It goes a row at a time, because several
// rows of three planes are more streams than the CPU prefetches.
void schedule_cpu(Star& s, const Target& target, const Pipeline& pipeline) {
  const Var lane("lane"), row("row"), plane("plane"), task("task");
  // Two of AVX2's vectors make a cache line.
  const bool has_halves = target.has_feature(Target::AVX2) && !target.has_feature(Target::AVX512);
  const int lanes = target.natural_vector_size(s.value.type()) * (has_halves ? 2 : 1);
  s.output.split(s.x, s.x, lane, lanes, TailStrategy::ShiftInwards)
      .tile(s.y, s.z, row, plane, tuned::task_rows, tuned::task_planes, TailStrategy::GuardWithIf)
      .fuse(s.y, s.z, task)
      .vectorize(lane)
      .parallel(task)
      .never_partition({plane, task});
  s.value.compute_at(s.output, s.x).vectorize(s.x);
  prefetch_loads(pipeline, {"input"}, tuned::star_bytes_ahead,
                 has_halves ? Asking::first_load : Asking::every_load);
}

void schedule_cpu(BoxRows& b, const Target& target) {
  const RDom& out = b.over_output;
  const int lanes = target.natural_vector_size(b.line.type());
  vectorize_update(b.output, 0, out);
  for (Func stored : {b.blocks, b.line, b.levels}) {
    stored.hoist_storage_root().align_storage(b.x, lanes);
  }
  vectorize_update(b.blocks.compute_at(b.output, b.z), 0, b.over_blocks);

  b.edge_source.compute_root();
  vectorize_update(b.line.compute_at(b.output, out[3]).bound(b.y, 0, out[2].extent()), 0,
                   b.over_line);
  b.line.update(0).unroll(b.over_line[1]);
  b.line.update(1).unroll(b.over_edges.x).never_partition_all();
  Func columns = b.columns.values;
  columns.compute_at(b.line, b.over_line[2]).vectorize(b.x).unroll(b.columns.index);
  for (int update = 0; update < columns.num_update_definitions(); ++update) {
    columns.update(update).vectorize(b.x).never_partition_all();
  }

  b.levels.compute_at(b.output, out[2]);
  for (const int update : {0, 1}) vectorize_update(b.levels, update, b.over_levels[update]);
  if (b.terms.empty()) return;
  b.total.compute_at(b.output, out[1]).vectorize(b.x);
  for (const int update : {0, 1}) b.total.update(update).vectorize(b.x);
}

void schedule_cpu(BlockProduct& p, const Target& /*target*/, int columns) {
  const Loops loops;
  p.output.split(p.x, p.x, loops.column, columns, TailStrategy::ShiftInwards)
      .split(p.row, p.row, loops.row, tuning::stencil::smooth_rows, TailStrategy::RoundUp)
      .reorder(loops.column, loops.row, p.row, p.x)
      .vectorize(loops.column)
      .unroll(loops.row)
      .never_partition_all();
  accumulate_rows(p.sum.compute_at(p.output, p.row), p.x, p.row, {p.term});
}

void schedule_cpu(SmoothSum& s, const Target& /*target*/) {
  vectorize_update(s.output, 0, s.over_output);
  s.output.update().unroll(s.over_output[1]);
  accumulate_rows(s.sum.compute_at(s.output, s.over_output[2]), s.x, s.row, s.terms);
}

// Halide turns a square's strided stores into shuffles.
void schedule_cpu(Transpose& t, const Target& /*target*/) {
  const Loops loops;
  const Var band("band");
  constexpr int side = tuned::transposed_side;
  t.output.tile(t.x, t.y, loops.column, loops.row, side, side, TailStrategy::ShiftInwards)
      .split(t.x, band, t.x, tuned::transposed_band / side, TailStrategy::GuardWithIf)
      .reorder(t.x, t.y, band)
      .vectorize(loops.column)
      .unroll(loops.row)
      .never_partition_all();
  t.tile.compute_at(t.output, t.x).reorder_storage(t.y, t.x).vectorize(t.x).unroll(t.y);
}

void schedule_cpu(PatchStep& s) {
  vectorize_update(s.output, 0, s.domain);
}

void schedule_cpu(Magnitudes& m) {
  m.output.bound(m.lane, 0, 2).unroll(m.lane);
  m.found.compute_root();
  m.in_lanes.compute_root()
      .vectorize(m.lane)
      .update()
      .reorder(m.lane, m.over_input[0], m.over_input[1], m.over_input[2])
      .vectorize(m.lane)
      .never_partition_all();
}

void schedule_cpu(SortedRank& r, const Target& target) {
  const int lanes = target.natural_vector_size(key_type(r.output.type()));
  tile(r.output, r, lanes, 1, lanes);
}

void schedule_cpu(CountedRank& m, const Target& target) {
  const int lanes = target.natural_vector_size(m.output.type());
  tile(m.output, m, lanes, tuned::rows, lanes);
  for (size_t bit = 0; bit < m.found.size(); ++bit) {
    keep_in_registers(m.found[bit].compute_at(m.output, m.x), m, lanes);
    accumulate_in_registers(m.over_rows[bit].compute_at(m.output, m.x), m, {m.down}, lanes);
    accumulate_in_registers(m.along_rows[bit].compute_at(m.over_rows[bit], m.down.x), m, {m.across},
                            lanes);
  }
}

void schedule_cpu(SortStep& s, const Target& target) {
  s.output.update()
      .vectorize(s.patch, target.natural_vector_size(s.output.type()), TailStrategy::RoundUp)
      .never_partition_all();
  if (s.origin.defined()) s.origin.compute_root().store_in(MemoryType::Stack);
}

void schedule_cpu(BitPlanes& p, int lanes) {
  p.output.reorder(p.bit, p.patch, p.word).vectorize(p.patch, lanes, TailStrategy::RoundUp);
}

void schedule_cpu(RangeMasks& m, const Target& target) {
  const Loops loops;
  m.output
      .tile(m.at, m.word, loops.column, loops.row, target.natural_vector_size<uint32_t>(),
            tuned::rows, TailStrategy::RoundUp)
      .vectorize(loops.column)
      .unroll(loops.row);
  accumulate_rows(m.compared.compute_at(m.output, m.at), m.at, m.word, {m.bit});
}

// A row's indices are found in vectors, and its elements then fetched one by one.
void schedule_cpu(PatchRank& r, const Target& target) {
  const Var lane("lane");
  r.output.update().never_partition_all();
  r.index.compute_at(r.output, r.over_output[1])
      .hoist_storage_root()
      .align_bounds(r.x, contract::stencil::mask_outputs)
      .split(r.x, r.x, lane, target.natural_vector_size<uint32_t>(), TailStrategy::RoundUp)
      .vectorize(lane);
  for (Func counter : {r.nans, r.walk}) {
    if (!counter.defined()) continue;
    counter.compute_at(r.index, r.x).vectorize(r.x).update().vectorize(r.x);
  }
  r.walk.update().reorder(r.x, r.words.x);
  accumulate_rows(r.held.compute_at(r.walk, r.words), r.x, r.word, {r.box});
}

}  // namespace halation::generators::stencil
