#include "generators/pipeline/steps/scatter.h"

#include "compiler/ir/cost.h"
#include "generators/common/float_bits.h"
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

// A term that is 0 where the key has no bin, and a bin in any case.
struct Binned {
  Expr term, bin;
};

int bins_of(const Kernel& kernel) {
  return static_cast<int>(kernel.graph.axes[kernel.result().axes.back()].fixed);
}

Binned binned(const Kernel& kernel, const Tuple& results) {
  const compiler::Range bins{0, bins_of(kernel) - 1};
  const compiler::Range keys = kernel.fused().results[1]->range;
  const Expr key = cast(lanes_for(keys, 32), results[1]);
  const Expr term = results[0];
  return {bins.contains(keys)
              ? term
              : select(key >= 0 && key < bins_of(kernel), term, cast(term.type(), 0)),
          promised(clamp(key, 0, bins_of(kernel) - 1), bins)};
}

bool adds(const Kernel& kernel) {
  return kernel.result().as<compiler::Scatter>().op == compiler::Op::add;
}

// Halide makes one atomic instruction of this sum, and a loop of the maximum.
void add_to(const Kernel& kernel, FuncRef bin, const Expr& term) {
  if (adds(kernel)) {
    bin += term;
  } else {
    bin = max(bin, term);
  }
}

// The tiles that a block takes before it adds its bins to the partials, which is slow. `sums` is
// the range of one's. Tiles past the last have no element.
Expr rounds_of(const Kernel& kernel, const compiler::Range& sums) {
  namespace tuned = tuning::pipeline::cuda;
  const compiler::Wide room = INT32_MAX / std::max<compiler::Wide>(magnitudes(sums).high, 1);
  // Around a longer formula, the loop would take registers that keep other blocks from running.
  const bool is_light = kernel.fused().buffers.size() == 1 &&
                        cost_of(kernel.graph, kernel.fused().results).work <= tuned::max_round_work;
  if (!kernel.is_interior() || !adds(kernel) || !is_light || room <= 1) return 1;
  const auto most = static_cast<int>(std::min<compiler::Wide>(room, tuned::max_bin_rounds));
  const Expr tiles = cast<int64_t>(kernel.launch.blocks) * kernel.launch.depth;
  const Expr wanted =
      max(tiles / tuned::bin_blocks, kernel.launch.blocks / tuned::sharing_bin_blocks);
  return cast<int32_t>(clamp(wanted, 1, most));
}

}  // namespace

ScatterByRows scatter_by_rows(const Rows& rows) {
  const Kernel& kernel = rows.kernel;
  const Var run("run"), row("row");
  const compiler::Range bins{0, bins_of(kernel) - 1};
  ScatterByRows s{rows};
  s.lanes = RDom(0, rows.lanes, "lanes");
  const std::vector<Expr> own{run, row, rows.plane};
  const Binned found = binned(kernel, rows.results(rows.column(s.lane, run), row, rows.plane));
  s.staged(s.lane, run, row, rows.plane) =
      Tuple(select(rows.is_own(s.lane, run), found.term, cast(found.term.type(), 0)),
            cast(lanes_for(bins, 8), found.bin));
  s.any(own) = after_prefetches(rows, Tuple(cast<bool>(0)), run, row, rows.plane);
  const Expr any_term = s.staged(s.lanes, run, row, rows.plane)[0];
  s.any(own) = s.any(own) || (any_term.type().is_float() ? bits_of(any_term) : any_term) != 0;

  s.partials = declare_partials(kernel);
  s.at = RDom(0, rows.lanes, 0, rows.runs, 0, rows.box.height, 0, kernel.launch.depth, "at");
  const Tuple element = s.staged(s.at.x, s.at.y, s.at.z, s.at.w);
  s.at.where(s.any(s.at.y, s.at.z, s.at.w));
  constexpr int most = contract::pipeline::bin_copies;
  const Expr copies = kernel.launch.blocks,
             copy = promised((s.at.x % most) & (copies - 1), {0, most - 1});
  const std::vector<Expr> place{promised(element[1], bins), kernel.launch.slot * copies + copy,
                                kept_part(kernel, kernel.launch.z + s.at.w)};
  s.partials(place) = combine(adds(kernel) ? HALATION_PROGRAM_SUM : HALATION_PROGRAM_MAXIMUM,
                              s.partials(place), cast(s.partials.type(), element[0]));
  return s;
}

ScatterOnGrid scatter_on_grid(const Grid& grid, int max_own_bins) {
  const Kernel& kernel = grid.kernel;
  ScatterOnGrid s{grid, bins_of(kernel)};
  const compiler::Range sums = kernel.fused().results[0]->range *
                               compiler::Range{0, adds(kernel) ? grid.block_elements() : 1};
  s.has_own_bins = s.bins <= max_own_bins && compiler::range_of(HALATION_I32).contains(sums);
  s.partials = declare_partials(kernel);

  const Binned own = binned(kernel, grid.results(s.column, s.row));
  // A branch around each atomic costs more than a spare bin for the elements that are not there.
  // A term that may be 0 has that branch in any case.
  const Expr is_present = grid.is_present(grid.own, s.column, s.row);
  s.staged(s.column, s.row, grid.lane, grid.block, grid.plane) =
      s.has_own_bins && kernel.is_interior() && kernel.fused().results[0]->is_constant()
          ? Tuple(own.term, select(is_present, own.bin, s.bins))
          : Tuple(select(is_present, own.term, cast(own.term.type(), 0)), own.bin);

  const Region items{{0, grid.items.columns}, {0, grid.items.rows}};
  // A block's tiles lie apart, since those at a border are slow. Only with a step that is plainly
  // positive does Halide see one tile in a round, and keep it in registers.
  const Expr rounds = rounds_of(kernel, sums),
             blocks = max((kernel.launch.blocks + rounds - 1) / rounds, 1);
  RDom& at = s.at = s.has_own_bins
                        ? RDom({items[0], items[1], {0, rounds}, {0, grid.lane_count()}}, "at")
                        : grid.over_lanes(items);
  const Owner who = s.has_own_bins ? Owner{at[3], at[2] * blocks + grid.block, grid.plane}
                                   : Owner{at[2], at[3], at[4]};
  const Tuple element = s.staged(at[0], at[1], who.lane, who.block, who.plane);
  const Expr place = promised(element[1], {0, s.has_own_bins ? s.bins : s.bins - 1});
  at.where(element[0] != 0);
  if (!s.has_own_bins) {
    const FuncRef bin = s.partials(place, 0, kept_part(kernel, kernel.launch.z + who.plane));
    // Few terms are a new maximum, and the others need no atomic.
    if (!adds(kernel)) at.where(cast<int64_t>(element[0]) > bin);
    add_to(kernel, bin, cast<int64_t>(element[0]));
    s.counts = s.partials;
    return s;
  }

  s.counts(s.bin, grid.block, grid.plane) = 0;
  add_to(kernel, s.counts(place, grid.block, grid.plane), cast<int32_t>(element[0]));
  s.cell = RDom(0, s.bins, 0, blocks, 0, kernel.launch.depth, "cell");
  const Expr count = s.counts(s.cell.x, s.cell.y, s.cell.z);
  s.cell.where(count != 0);
  add_to(kernel, s.partials(s.cell.x, 0, kept_part(kernel, kernel.launch.z + s.cell.z)),
         cast<int64_t>(count));
  return s;
}

Pipeline lower(const Kernel& kernel, const Target& target, const compiler::Scatter& /*scatter*/) {
  if (kernel.on_cuda())
    return schedule_cuda(scatter_on_grid(cuda_grid(kernel), tuning::pipeline::cuda::shared_bins));
  return schedule_cpu(scatter_by_rows(cpu_rows(kernel, target)));
}

}  // namespace halation::generators::pipeline
