// Reductions on the CPU.
#include "schedules/reduce.h"

namespace halation {

using namespace Halide;

namespace {

constexpr struct {
  int across_vectors = 4;  // outputs in registers at once
  int along_vectors = 4;   // partial sums of one output, to hide the latency of an add
  int runs_per_task = 64;
  int outputs_per_task = 8;  // along
} tuning;

void schedule_across(Sum& s, int lanes) {
  const Var task("task"), run("run"), element("element");
  const OutputImageParam output = s.output.output_buffer();
  const auto spread = [&](Stage stage, int width) {
    return stage.split(s.x, run, element, width, TailStrategy::ShiftInwards)
        .split(run, task, run, tuning.runs_per_task, TailStrategy::GuardWithIf)
        .fuse(task, s.y, task)
        .fuse(task, s.z, task)
        .parallel(task)
        .never_partition_all();
  };

  const int width = tuning.across_vectors * lanes;
  const Expr vectors_fit = output.dim(0).stride() == 1 && output.width() >= width;
  Stage wide = s.output.specialize(vectors_fit);
  spread(wide, width).vectorize(element, lanes).unroll(element);
  spread(s.output, 1);

  s.total.compute_at(s.output, run);
  Stage(s.total).specialize(vectors_fit).vectorize(s.x, lanes, TailStrategy::RoundUp).unroll(s.x);
  Stage add = s.total.update().reorder(s.x, s.r).specialize(vectors_fit);
  add.vectorize(s.x, lanes, TailStrategy::RoundUp).unroll(s.x);

  // Planes load whole vectors. A few interleaved channels load whole vectors and shuffle them.
  const Expr step = s.input.dim(0).stride();
  wide.specialize(step == 1);
  for (const int channels : {2, 3, 4}) {
    const Expr interleaved =
        step == channels && s.input.dim(3).extent() == channels && s.input.dim(3).stride() == 1;
    wide.specialize(interleaved);
    add.specialize(interleaved).unroll(s.r);
  }
}

void schedule_along(Sum& s, int lanes) {
  const Var task("task"), lane("lane");
  const RVar step("step"), within("within");
  s.output.split(s.x, task, s.x, tuning.outputs_per_task, TailStrategy::GuardWithIf)
      .fuse(task, s.y, task)
      .fuse(task, s.z, task)
      .parallel(task)
      .never_partition_all();
  s.total.compute_at(s.output, s.x);

  Func partial =
      s.total.update()
          .split(s.r, step, within, tuning.along_vectors * lanes, TailStrategy::GuardWithIf)
          .rfactor(within, lane);
  partial.compute_at(s.output, s.x).vectorize(lane, lanes).unroll(lane);
  partial.update().reorder(lane, step).vectorize(lane, lanes).unroll(lane);
  s.total.update().atomic().vectorize(within);
}

}  // namespace

void schedule_cpu(Sum& s, const Target& target, SumLayout layout) {
  const int lanes = target.natural_vector_size(s.total.type());
  if (layout == SumLayout::across) {
    schedule_across(s, lanes);
  } else {
    schedule_along(s, lanes);
  }
}

}  // namespace halation
