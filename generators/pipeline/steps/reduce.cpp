#include "generators/pipeline/steps/reduce.h"

#include "compiler/ir/typing.h"
#include "generators/common/intrinsics.h"
#include "generators/common/reduction_ops.h"
#include "generators/common/state.h"
#include "generators/pipeline/lower.h"
#include "generators/pipeline/partials.h"
#include "generators/pipeline/prefetches.h"
#include "generators/pipeline/schedule.h"
#include "schedules/tuning/pipeline.h"

namespace halation::generators::pipeline {

using namespace Halide;

namespace {

class Accumulators {
 public:
  explicit Accumulators(const Kernel& kernel) : kernel_(kernel) {}

  [[nodiscard]] halation_program_op op() const { return reduction_op(language_op_); }

  // As narrow as so many terms allow.
  [[nodiscard]] Tuple start(int64_t terms) const {
    const bool selects = op() == HALATION_PROGRAM_MINIMUM || op() == HALATION_PROGRAM_MAXIMUM;
    std::vector<Expr> states;
    for (const compiler::Value term : kernel_.fused().results) {
      Type type = selects ? lanes_for(term, 8) : Float(64);
      if (term->is_integer()) {
        type = lanes_for(wrapped(reduced_range(language_op_, term->range, {0, terms})),
                         kernel_.on_cuda() ? 32 : 8);
      }
      states.push_back(identity(op(), type));
    }
    return Tuple(states);
  }

  // Joins other states, or terms, where `counts` holds.
  [[nodiscard]] Tuple joined(const Tuple& states, const Tuple& others,
                             const Expr& counts = always()) const {
    std::vector<Expr> all;
    all.reserve(states.size());
    for (size_t channel = 0; channel < states.size(); ++channel) {
      const Type type = states[channel].type();
      all.push_back(combine(op(), states[channel],
                            select(counts, cast(type, others[channel]), identity(op(), type))));
    }
    return Tuple(all);
  }

  [[nodiscard]] Expr partial(const Tuple& states, const Expr& channel) const {
    std::vector<Expr> all = states.as_vector();
    for (Expr& state : all) state = cast(memory_type(kernel_.result().type), state);
    return all.size() == 1 ? all[0] : mux(channel, all);
  }

 private:
  const Kernel& kernel_;
  compiler::Op language_op_ = kernel_.result().as<compiler::Reduce>().op;
};

}  // namespace

ReduceByRows reduce_by_rows(const Rows& rows) {
  const Kernel& kernel = rows.kernel;
  const Accumulators sum(kernel);
  const compiler::TileSize& size = kernel.step.tiling.cpu;
  const int64_t elements = int64_t{size.columns + contract::pipeline::cpu_columns} * size.rows;
  ReduceByRows r{rows};
  const Var& plane = rows.plane;
  r.runs = RDom(0, rows.runs, "runs");
  Tuple terms = rows.results(rows.column(r.lane, r.runs), 0, plane);
  if (kernel.step.domain.y != compiler::none) {
    r.row = RDom(0, rows.box.height, "row");
    r.columns(r.lane, r.run, plane) = sum.start(size.rows);
    r.columns(r.lane, r.run, plane) =
        sum.joined(state_of(r.columns(r.lane, r.run, plane)),
                   after_prefetches(rows, rows.results(rows.column(r.lane, r.run), r.row, plane),
                                    r.run, r.row, plane));
    terms = state_of(r.columns(r.lane, r.runs, plane));
  }
  r.vector(r.lane, plane) = sum.start(elements);
  r.vector(r.lane, plane) =
      sum.joined(state_of(r.vector(r.lane, plane)), terms, rows.is_own(r.lane, r.runs));
  Func total = r.vector;
  for (int half = rows.lanes / 2; half > 0; half /= 2) {
    r.halves.emplace_back("half")(r.lane, plane) =
        sum.joined(state_of(total(r.lane, plane)), state_of(total(r.lane + half, plane)));
    total = r.halves.back();
  }

  r.partials = declare_partials(kernel);
  r.at = RDom(0, kernel.channels(), 0, kernel.launch.depth, "at");
  const std::vector<Expr> place{r.at.x, kernel.launch.slot, kernel.launch.z + r.at.y};
  r.partials(place) =
      combine(sum.op(), r.partials(place), sum.partial(state_of(total(0, r.at.y)), r.at.x));
  return r;
}

ReduceOnGrid reduce_on_grid(const Grid& grid, int joiners) {
  const Kernel& kernel = grid.kernel;
  const Accumulators sum(kernel);
  const std::vector<Expr> own{grid.lane, grid.block, grid.plane};
  const auto all_of = [&](const Func& states, const Owner& first, int count, int gap) {
    Tuple all = state_of(states(first.lane, first.block, first.plane));
    for (int other = 1; other < count; ++other) {
      all = sum.joined(all, state_of(states(first.lane + other * gap, first.block, first.plane)));
    }
    return all;
  };
  ReduceOnGrid r{grid};
  r.item = RDom(0, grid.items.columns, 0, grid.items.rows, "item");
  r.own(own) = sum.start(grid.block_elements());
  r.own(own) =
      sum.joined(state_of(r.own(own)), grid.results(r.item.x, r.item.y),
                 kernel.is_interior() ? always() : grid.is_present(grid.own, r.item.x, r.item.y));
  r.states(own) = sum.joined(sum.start(grid.block_elements()), state_of(r.own(own)),
                             grid.is_present(grid.own, 0, 0));
  r.joined(own) = all_of(r.states, grid.own, grid.lane_count() / joiners, joiners);

  r.partials = declare_partials(kernel);
  r.at = RDom(0, kernel.channels(), 0, kernel.launch.blocks, 0, kernel.launch.depth, "at");
  const Expr total = sum.partial(all_of(r.joined, {0, r.at.y, r.at.z}, joiners, 1), r.at.x);
  const Expr z = kernel.launch.z + r.at.z;
  r.adds = sum.op() == HALATION_PROGRAM_SUM && total.type().is_int();
  if (r.adds) {
    r.partials(r.at.x, 0, kept_part(kernel, z)) += total;
  } else {
    r.partials(r.at.x, kernel.launch.slot + r.at.y, z) = total;
  }
  return r;
}

Pipeline lower(const Kernel& kernel, const Target& target, const compiler::Reduce& /*reduce*/) {
  if (kernel.on_cuda())
    return schedule_cuda(reduce_on_grid(cuda_grid(kernel), tuning::pipeline::cuda::joiners));
  return schedule_cpu(reduce_by_rows(cpu_rows(kernel, target)));
}

}  // namespace halation::generators::pipeline
