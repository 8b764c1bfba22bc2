// Reductions on the CPU. Each runs on one thread, because the runtime spreads tiles over threads.
#include "generators/reduce/schedule.h"

#include <algorithm>

#include "contract/kernels.h"
#include "contract/reduce.h"
#include "schedules/passes/prefetch.h"
#include "schedules/tuning/reduce.h"

namespace halation::generators::reduce {

using namespace Halide;

namespace {

namespace tuned = tuning::reduce::cpu;

// Each iteration of `at` prefetches what it reads, which prefetch_into_cache() moves ahead.
void prefetch(Stage stage, const Reduction& pass, const VarOrRVar& at, const VarOrRVar& from,
              int iterations_ahead = 0) {
  stage.prefetch(pass.input, at, from, iterations_ahead, PrefetchBoundStrategy::NonFaulting);
}

}  // namespace

// A vector holds neighbouring outputs, and takes their whole runs. Only many dense planes are taken
// a few at a time, by a strip of vectors.
void schedule_cpu(InOrder& a, const Target& target, const Pipeline& pipeline) {
  const Var strip("strip"), vector("vector"), lane("lane");
  const Reduction& pass = a.pass;
  const Var& x = a.x;
  const RDom& r = a.r;
  Func& total = a.total;

  // The lowest level compares no vectors of i64.
  const bool is_scalar =
      std::ranges::count(total.types(), Int(64)) > 0 && !target.has_feature(Target::AVX2);
  // Two of AVX2's vectors make a cache line, which then takes one prefetch and one iteration of a
  // loop.
  const int vector_bytes = target.has_feature(Target::AVX2) ? contract::cpu_vector_bytes
                                                            : target.natural_vector_size<uint8_t>();
  // A heavy state would leave the registers, and take minutes to compile for every layout.
  int state_bytes = 0;
  for (const Type& field : total.types()) state_bytes += field.bytes();
  const bool is_heavy = state_bytes > tuned::max_light_state_bytes;
  const int lanes = is_scalar  ? 1
                    : is_heavy ? target.natural_vector_size<double>()
                               : vector_bytes / pass.input.type().bytes();
  const int widest =
      std::min(tuned::max_strip_elements, tuned::strip_bytes / pass.input.type().bytes());
  const Expr width = a.output.output_buffers()[0].width();
  const Expr vectors_fit = width >= lanes;
  const Expr dense = pass.x.stride == 1;
  const Expr many = pass.r.extent > tuned::planes;
  const Expr close = pass.x.stride <= tuned::max_prefetched_stride &&
                     pass.r.stride <= pass.x.stride / pass.r.extent;

  total.compute_at(a.output, strip).bound_storage(x, widest).store_in(MemoryType::Stack);
  Stage(total).specialize(vectors_fit).vectorize(x, lanes, TailStrategy::RoundUp);
  Stage update = total.update().specialize(vectors_fit);
  update.split(x, vector, lane, lanes, TailStrategy::RoundUp)
      .vectorize(lane)
      .reorder(lane, r, vector);
  Stage planes = update.specialize(dense);
  const RVar group("group"), plane("plane");
  Stage strips = planes.specialize(many);
  strips.split(r, group, plane, tuned::planes, TailStrategy::GuardWithIf)
      .reorder(lane, plane, vector, group)
      .unroll(plane);
  prefetch(strips, pass, plane, vector,
           (tuned::strip_bytes_ahead - tuned::outer_bytes_ahead) / vector_bytes);
  prefetch(planes, pass, r, vector);
  Stage rows = update.specialize(close);
  prefetch(rows, pass, vector, vector);

  // A few interleaved channels load whole vectors and shuffle them.
  std::vector<Expr> interleaved;
  const int max_channels =
      is_heavy ? 0 : tuned::shuffled_channels(pass.element.bytes(), pass.element.is_float());
  for (int channels = 2; channels <= std::min(max_channels, lanes) && lanes >= 4; ++channels) {
    interleaved.push_back(pass.x.stride == channels && pass.r.extent == channels &&
                          pass.r.stride == 1);
    rows.specialize(interleaved.back()).unroll(r);
  }

  const auto spread = [&](Stage stage, const Expr& vectors) {
    stage.split(x, strip, x, vectors * lanes, TailStrategy::ShiftInwards)
        .vectorize(x, lanes, TailStrategy::RoundUp)
        .never_partition_all();
  };
  // Even strips, so that the last, which moves inwards, repeats little.
  const Expr strip_count = max((width + widest - 1) / widest, select(width % lanes == 0, 1, 2));
  const auto specialize_layouts = [&](Stage wide) {
    Stage planar = wide.specialize(dense);
    spread(planar.specialize(many), (width + strip_count * lanes - 1) / (strip_count * lanes));
    spread(planar, 1);
    spread(wide, 1);
    Stage near = wide.specialize(close);
    for (const Expr& channels : interleaved) near.specialize(channels);
  };
  Stage wide = a.output.specialize(vectors_fit);
  if (pass.accumulator.is_plain_without_flags) specialize_layouts(wide.specialize(pass.flags == 0));
  specialize_layouts(wide);
  a.output.split(x, strip, x, 1);
  prefetch_into_cache(pipeline, tuned::outer_bytes_ahead);
}

// A vector holds the partial states of one dense row.
void schedule_cpu(InLanes& a, const Pipeline& pipeline) {
  const Var vector("vector");
  a.partial.compute_at(a.output, a.x)
      .split(a.lane, vector, a.lane, a.lanes, TailStrategy::RoundUp)
      .vectorize(a.lane);
  prefetch(a.partial, a.pass, vector, vector);
  prefetch(a.partial.update().vectorize(a.lane), a.pass, a.iteration, a.iteration);
  for (Func& halved : a.halves) halved.compute_at(a.output, a.x).vectorize(a.lane);

  Stage dense = a.output.specialize(a.pass.r.stride == 1);
  if (a.pass.accumulator.is_plain_without_flags) dense.specialize(a.pass.flags == 0);
  a.output.specialize_fail("the rows are not dense");
  prefetch_into_cache(pipeline, tuned::inner_bytes_ahead);
}

// A vector holds neighbouring outputs whose rows are short and dense. A part of each is loaded at
// once and transposed, which takes far fewer instructions than gathering them.
void schedule_cpu(InParts& a, const Pipeline& pipeline) {
  const Var vector("vector");
  a.output.split(a.x, vector, a.x, a.rows, TailStrategy::RoundUp)
      .vectorize(a.x)
      .never_partition_all();
  prefetch(a.output, a.pass, vector, vector);
  // Instructions, not memory, limit this kernel, so every accumulator gains by having no flags.
  a.output.specialize(a.pass.flags == 0);
  a.total.compute_at(a.output, vector).bound_extent(a.x, a.rows).vectorize(a.x);
  a.total.update().reorder(a.x, a.part).vectorize(a.x).never_partition_all();
  a.parts.compute_at(a.total, a.part)
      .reorder_storage(a.x, a.element)
      .vectorize(a.element)
      .unroll(a.x);
  prefetch_into_cache(pipeline, tuned::inner_bytes_ahead);
}

void schedule_cpu(Grey& g, const Target& target, const Pipeline& pipeline) {
  const Var vector("vector");
  g.output
      .split(g.word, vector, g.word, target.natural_vector_size<uint32_t>(),
             TailStrategy::ShiftInwards)
      .vectorize(g.word)
      .prefetch(g.input, vector, vector, 0, PrefetchBoundStrategy::NonFaulting);
  prefetch_into_cache(pipeline, tuned::outer_bytes_ahead);
}

void schedule_cpu(Epilogue& f, const Target& target) {
  using contract::reduce::LastState;
  Stage real =
      f.output.specialize(f.settings.result == static_cast<int>(contract::reduce::Result::real));
  for (const LastState state :
       {LastState::real, LastState::scaled_sum, LastState::product, LastState::moments}) {
    real.specialize(f.settings.state == static_cast<int>(state))
        .vectorize(f.i, target.natural_vector_size<double>(), TailStrategy::GuardWithIf);
  }
  f.output.specialize(f.settings.divisor == Expr(1.0))
      .specialize(f.settings.state == static_cast<int>(LastState::wide_integer))
      .vectorize(f.i, target.natural_vector_size<double>(), TailStrategy::GuardWithIf);
}

}  // namespace halation::generators::reduce
