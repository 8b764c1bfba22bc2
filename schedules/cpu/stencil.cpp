// Stencils on the CPU. Each call is one tile on one thread: runtime/stencil/tiles.cpp spreads bands
// of rows over the threads, so that a band's rim is padded while its rows are still in the cache.
#include "schedules/stencil.h"

#include "runtime/core/kernel_contract.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  // Sums held in registers while the taps go by: enough to hide an FMA's latency on two ports, and
  // to share each tap's address and weight.
  int vectors = 8;
  // A small window computes this many rows at once, which share the loads of its column.
  int rows = 4;
} tuning;

static_assert(tuning.rows <= contract::small_window_min_rows);

}  // namespace

void schedule_cpu(Taps& t, const Target& target) {
  const int lanes = target.natural_vector_size(t.sum.type());
  const Expr width = t.output.output_buffer().width();
  const Var run("run"), element("element");

  for (const int vectors : {tuning.vectors, 1}) {
    t.output.specialize(width >= vectors * lanes)
        .split(t.x, run, element, vectors * lanes, TailStrategy::ShiftInwards)
        .vectorize(element, lanes)
        .unroll(element);
  }
  t.output.split(t.x, run, element, 1);

  t.sum.compute_at(t.output, run);
  for (Stage stage : {Stage(t.sum), t.sum.update().reorder(t.x, t.y, t.tap)}) {
    stage.specialize(width >= lanes).vectorize(t.x, lanes, TailStrategy::RoundUp).unroll(t.x);
  }
}

void schedule_cpu(SmallWindow& w, const Target& target) {
  const Var column("column"), row("row");
  const int lanes = target.natural_vector_size(w.sum.type());
  w.output.tile(w.x, w.y, column, row, lanes, tuning.rows, TailStrategy::ShiftInwards)
      .vectorize(column)
      .unroll(row)
      .never_partition_all();
  w.sum.compute_at(w.output, w.x).vectorize(w.x).unroll(w.y);
}

void schedule_cpu(Pad& p, const Target& /*target*/) {
  // Tables, so that the modes' divisions happen once a row and once a column.
  for (Func table : {p.source_x, p.source_y}) {
    table.compute_root().store_in(MemoryType::Stack).never_partition_all();
  }
  p.output.never_partition({p.y}).specialize(p.output.output_buffer().dim(0).extent() == 1);
}

}  // namespace halation
