#include "compiler/planner/kernel.h"

#include <algorithm>

#include "compiler/ir/cost.h"
#include "compiler/ir/fields.h"
#include "compiler/ir/gathers.h"
#include "compiler/ir/lanes.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/steps.h"
#include "compiler/planner/tiling.h"
#include "contract/pipeline.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

void list_arguments(const PlannedGraph& graph, Step& step) {
  step.extents = {step.domain.outer.begin(), step.domain.outer.end()};
  step.extents.insert({step.domain.x, step.domain.y});
  step.extents.insert(traits_of(graph.arrays[step.writes[0]]).stepped);
  step.extents.erase(none);
  step.guard = stopping_counter(graph, step.writes[0]);
  if (step.guard != none) step.reads.insert(step.guard);
  std::vector<Value> formulas = step.general.formulas();
  for (const Value formula : step.fastest().formulas()) formulas.push_back(formula);
  for (const Value node : nodes_under(formulas)) {
    if (node->op == Op::read) step.reads.insert(node->array());
    if (node->op == Op::param) step.params.insert(node->param());
    if (node->op == Op::extent || node->op == Op::border || node->op == Op::inside) {
      step.extents.insert(node->axis());
    }
    for (const int loop : node->bound()) {
      if (graph.variables[loop].axis != none) step.extents.insert(graph.variables[loop].axis);
    }
  }
}

void list_streamed(const PlannedGraph& graph, Step& step) {
  const bool has_turns = turns(graph, step);
  for (const Value node : nodes_under(step.fastest().formulas())) {
    const int position = node->op == Op::read ? graph.dense_position(node->array()) : none;
    if (position == none) continue;
    Value index = node->operands[position];
    if (!graph.on_cuda || step.is_padded ||
        (step.fastest().buffers.size() == 1 && shifted_along(graph, index, step.domain) != none)) {
      index = without_border(index);
    }
    const std::optional<Affine> along = affine(graph, index, step.domain);
    if ((along && along->axis == step.domain.x) || slope_along(graph, index, step.domain.x) != 0 ||
        (!graph.on_cuda && is_gathered(graph, index, step.domain)) ||
        (has_turns && is_turned(graph, step.domain, node))) {
      step.streamed.insert(node->array());
    }
  }
  for (const Window& window : windows_in(graph, step.domain, step.fastest().results))
    step.streamed.insert(window.array);
  if (!traits_of(graph.arrays[step.writes[0]]).has_partials)
    step.streamed.insert(step.writes.begin(), step.writes.end());
}

// Whether x and the channel appear only where an interleaved array is read, in the same channel.
bool is_flat(PlannedGraph& graph, const Domain& domain, const Fused& fused) {
  const Value channel = graph.index(domain.channel);
  const auto is_in_place = [&](Value node) {
    if (node->op != Op::read || !graph.interleaved.contains(node->array())) return false;
    const std::vector<int>& axes = graph.arrays[node->array()].axes;
    const auto count_along = [&](int axis) {
      return std::ranges::count_if(node->operands,
                                   [&](Value index) { return moves_along(graph, index, axis); });
    };
    const int dense = graph.dense_position(node->array());
    const std::optional<Tap> tap = tap_of(graph, node->operands[dense], domain.x, domain);
    return node->operands.back() == channel && axes.back() == domain.channel &&
           count_along(domain.channel) == 1 && count_along(domain.x) == 1 && tap && !tap->border;
  };
  std::vector<Value> formulas = fused.formulas();
  for (const Value node : nodes_under(fused.formulas())) {
    if (node->op == Op::temporary)
      formulas.insert(formulas.end(), {node->operands[0], node->operands[1]});
  }
  const auto is_leaf = [&](Value node) { return node->op == Op::temporary || is_in_place(node); };
  return std::ranges::none_of(nodes_under(formulas, is_leaf), [&](Value node) {
    return node == channel || node == graph.index(domain.x);
  });
}

// One of a few elements, such as a window's weights, is not worth a second kernel.
bool wants_interior(const PlannedGraph& graph, const Array& array, const Domain& domain) {
  const StepTraits traits = traits_of(array);
  Range elements{1, 1};
  for (const std::vector<int>* axes : {&traits.kept, &traits.reduced}) {
    for (const int axis : *axes) elements = elements * Range{0, graph.axes[axis].fixed};
  }
  // A slice across the rows has none that is dense.
  const bool cuts_rows = traits.stepped != none && (graph.is_channel(traits.stepped) ||
                                                    std::ranges::find(array.axes, traits.stepped) >
                                                        std::ranges::find(array.axes, domain.x));
  return domain.x != none && !cuts_rows &&
         (elements.high == 0 || elements.high > tuning::pipeline::placement::max_few_elements);
}

// Halide takes a vector apart where its lanes' own places are divided, as in `x % 2`.
bool divides_place(const PlannedGraph& graph, Value node, int axis) {
  static const std::set dividing{Op::floor_divide, Op::modulo, Op::rounded_divide, Op::bit_and,
                                 Op::shift_right};
  const auto is_read = [](Value each) { return each->op == Op::read; };
  return dividing.contains(node->op) &&
         std::ranges::any_of(nodes_under({node}, is_read), [&](Value each) {
           return each->op == Op::variable && is_index_of(graph, each, axis);
         });
}

// After so many columns, a quotient of x by a constant has moved on evenly, and a remainder is the
// same again. It is 1 for any other node, and for a remainder that has other terms.
Wide period_of(const PlannedGraph& graph, Value node, int axis) {
  const bool is_remainder = node->op == Op::modulo || node->op == Op::bit_and;
  if ((!is_remainder && node->op != Op::floor_divide && node->op != Op::shift_right) ||
      !node->operands[1]->is_constant() || slope_along(graph, node->operands[0], axis) % 2 == 0 ||
      (is_remainder && linear(node->operands[0]).terms.size() > 1)) {
    return 1;
  }
  const Wide by = node->operands[1]->range.low;
  if (node->op == Op::shift_right) return Wide{1} << by;
  return node->op == Op::bit_and ? by + 1 : by;
}

// With a vector for each phase, columns share what they read at `x // 2`, and each takes only its
// own side of a choice by `x % 2`.
int phases_of(const PlannedGraph& graph, const Step& step) {
  if (!graph.arrays[step.writes[0]].is<Map>() || step.is_flat || step.is_padded ||
      turns(graph, step) || lanes_of(graph, step, Variant::cpu_interior, 0, 16) == 1) {
    return 1;
  }
  int phases = 1;
  for (const Value node : nodes_under(step.fastest().results)) {
    const Wide period = period_of(graph, node, step.domain.x);
    if (period == 2 || period == 4) phases = std::max(phases, static_cast<int>(period));
  }
  return phases;
}

// A copy of each row, for its margins, costs as much as a short formula. That one is better off
// with the few vectors at a row's ends as a case of their own. But a batch of feature maps has
// narrow rows, which are mostly ends.
void read_rows_in_place(PlannedGraph& graph, const Placements& placements, Step& step) {
  const auto is_copy = [&](const Plane& plane) {
    return plane.buffer == 0 ||
           (plane.array != none && placements.at(plane.array) == Placement::stored &&
            !graph.interleaved.contains(plane.array));
  };
  if (!graph.arrays[step.writes[0]].is<Map>() || step.fastest().buffers.size() == 1 ||
      !std::ranges::all_of(step.fastest().planes, is_copy) ||
      (graph.iterations.empty() && step.domain.outer.size() > 1)) {
    return;
  }
  Step direct = step;
  direct.interior = fuse(graph, placements, step.writes, Part::rows_in_place);
  if (!direct.interior || direct.interior->buffers.size() > 1 || turns(graph, direct) ||
      cost_of(graph, direct.interior->results).code > tuning::pipeline::cpu::max_in_place_code ||
      lanes_of(graph, direct, Variant::cpu_interior, 0, 16) == 1) {
    return;
  }
  const auto is_far = [&](Value node) {
    const bool is_along_x = node->op == Op::border && moves_along(graph, node, step.domain.x);
    return node->op == Op::reduce || divides_place(graph, node, step.domain.x) ||
           (is_along_x && !cell_offset(graph, node, step.domain.x));
  };
  if (std::ranges::any_of(nodes_under(direct.interior->results), is_far)) return;
  direct.is_padded = true;
  step = std::move(direct);
}

std::optional<Step> cpu_step(PlannedGraph& graph, const Placements& placements, Step step,
                             const Schedule& schedule) {
  const Array& result = graph.arrays[step.writes[0]];
  const std::optional<Fused> general = fuse(graph, placements, step.writes, Part::any_rows);
  if (!general) return std::nullopt;
  step.general = *general;
  if (wants_interior(graph, result, step.domain)) {
    if (graph.interleaved.contains(step.writes[0]) && !traits_of(result).has_partials &&
        graph.axes[step.domain.channel].fixed > 1) {
      step.interior = fuse(graph, placements, step.writes, Part::flat_rows);
      step.is_flat = step.interior && is_flat(graph, step.domain, *step.interior);
    }
    if (!step.is_flat) step.interior = fuse(graph, placements, step.writes, Part::dense_rows);
    if (!step.interior) return std::nullopt;
    if (!step.is_flat) read_rows_in_place(graph, placements, step);
    step.phases = phases_of(graph, step);
    list_streamed(graph, step);
  }
  choose_cpu_tile(graph, step, schedule);
  return step;
}

// Whether every border along x and y is one that a thread takes as it loads, and costs no stage a
// second copy.
bool pads_freely(const PlannedGraph& graph, const Domain& domain, const Fused& padded,
                 const Fused& inner) {
  const auto is_far = [&](Value node) {
    if (node->op != Op::read || !moves(graph, node, domain)) return false;
    const std::optional<Halo> halo = near_halo(graph, node, domain);
    return std::ranges::count(node->operands, Op::border, &Node::op) > 0 &&
           (!halo || halo->x.size() > 1 || halo->y.size() > 1);
  };
  // Its columns past a side are loaded one by one.
  Wide gathered = magnitudes(padded.reach(graph, domain).x).high;
  if (domain.channel != none && !graph.interleaved.empty())
    gathered *= graph.axes[domain.channel].fixed;
  return gathered <= tuning::pipeline::cuda::max_gathered && !inner.limits.empty() &&
         padded.planes.size() == inner.planes.size() &&
         std::ranges::none_of(nodes_under(padded.formulas()), is_far);
}

// The step with tiles in registers, or as it is.
Step with_thread_tiles(PlannedGraph& graph, const Placements& placements, const Step& plain,
                       const Schedule& schedule) {
  const auto tiled = [&](const std::optional<Fused>& fused, bool is_padded) {
    Step step = plain;
    step.interior = fused;
    step.is_padded = is_padded;
    if (fused) list_streamed(graph, step);
    choose_thread_tiles(graph, step, schedule);
    return step.tiling.aligned.columns > 0 || step.tiling.unaligned.columns > 0 ? step : plain;
  };
  Step inner = tiled(fuse(graph, placements, plain.writes, Part::registers), false);
  if (!inner.interior) return inner;
  const std::optional<Fused> padded = fuse(graph, placements, plain.writes, Part::padded_registers);
  if (!padded || !pads_freely(graph, plain.domain, *padded, *inner.interior)) return inner;
  Step whole = tiled(padded, true);
  return whole.interior ? whole : inner;
}

std::optional<Step> cuda_step(PlannedGraph& graph, const Placements& placements, Step step,
                              const Schedule& schedule) {
  const Array& result = graph.arrays[step.writes[0]];
  if (wants_interior(graph, result, step.domain) && !is_table(graph, result))
    step = with_thread_tiles(graph, placements, step, schedule);
  for (const Part part : {Part::shared, Part::direct}) {
    // A kernel that is left the border alone is better short.
    if (part == Part::shared && step.interior) continue;
    const std::optional<Fused> general = fuse(graph, placements, step.writes, part);
    if (!general) break;
    step.general = *general;
    if (choose_block_tile(graph, step, schedule)) return step;
  }
  return std::nullopt;
}

// All that it reads is in memory.
Step unfused_step(const Array& array, Step step) {
  step.general = {{}, array.formulas(), {TileBuffer{}}, {}, {step.writes[0]}};
  return step;
}

}  // namespace

std::optional<Step> make_step(PlannedGraph& graph, const Placements& placements,
                              const std::vector<int>& arrays, const Schedule& schedule) {
  const Array& array = graph.arrays[arrays[0]];
  const Step empty{arrays, domain_of(graph, array), {}};
  std::optional<Step> step = !array.has_kernel() || array.is_by_lines() ? unfused_step(array, empty)
                             : graph.on_cuda ? cuda_step(graph, placements, empty, schedule)
                                             : cpu_step(graph, placements, empty, schedule);
  if (!step) return step;
  list_arguments(graph, *step);
  if (step->reads.size() + arrays.size() > contract::pipeline::max_arrays) step.reset();
  return step;
}

}  // namespace halation::compiler
