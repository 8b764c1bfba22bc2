#include "compiler/planner/plan.h"

#include <algorithm>
#include <ranges>

#include "compiler/planner/hoist.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/merge.h"
#include "compiler/planner/separate.h"
#include "compiler/planner/steps.h"
#include "compiler/planner/tiling.h"
#include "compiler/syntax/limits.h"
#include "contract/pipeline.h"

namespace halation::compiler {
namespace {

// The arrays of each kernel. Outputs that nothing reads from memory come last, and those with the
// same axes are written together.
std::vector<std::vector<int>> kernels_of(const PlannedGraph& graph, const Placements& placements,
                                         const std::set<int>& alone) {
  std::vector<std::vector<int>> kernels, last;
  for (const int id : graph.order()) {
    const Array& array = graph.arrays[id];
    if (!array.is_computed()) continue;
    if (placements.at(id) == Placement::stored) {
      kernels.push_back({id});
    } else if (array.output) {
      const auto like = std::ranges::find_if(last, [&](const std::vector<int>& others) {
        return graph.arrays[others[0]].axes == array.axes && !alone.contains(id) &&
               !alone.contains(others[0]);
      });
      (like == last.end() ? last.emplace_back() : *like).push_back(id);
    }
  }
  kernels.insert(kernels.end(), last.begin(), last.end());
  return kernels;
}

void list_arguments(const PlannedGraph& graph, Step& step) {
  step.extents = {step.domain.outer.begin(), step.domain.outer.end()};
  step.extents.insert({step.domain.x, step.domain.y});
  step.extents.erase(none);
  const Fused* const on_cpu = step.flat ? &*step.flat : &step.interior;
  for (const Fused* fused : std::array<const Fused*, 3>{&step.interior, &step.general, on_cpu}) {
    for (const Value node : nodes_under(fused->formulas())) {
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
  std::vector<Value> formulas = on_cpu->formulas();
  for (const Value formula : step.interior.formulas()) formulas.push_back(formula);
  for (const Value node : nodes_under(formulas)) {
    const int position = node->op == Op::read ? graph.dense_position(node->array()) : none;
    if (position == none) continue;
    const std::optional<Affine> index = affine(graph, node->operands[position], step.domain);
    if (index && index->axis == step.domain.x) step.streamed.insert(node->array());
  }
  if (!traits_of(graph.arrays[step.writes[0]]).has_partials && step.domain.x != none) {
    step.streamed.insert(step.writes.begin(), step.writes.end());
  }
}

// Whether x and the channel appear only where an interleaved array is read, in the same channel.
bool is_flat(PlannedGraph& graph, const Domain& domain, const Fused& fused) {
  const Value channel = graph.index(domain.channel);
  std::set<Value> seen;
  for (std::vector<Value> pending = fused.formulas(); !pending.empty();) {
    const Value node = pending.back();
    pending.pop_back();
    if (node == channel || node == graph.index(domain.x)) return false;
    if (node->op == Op::temporary || !seen.insert(node).second) continue;
    if (node->op == Op::read) {
      const Array& array = graph.arrays[node->array()];
      const auto has_channel = [&](Value index) {
        return index->variables.contains(channel->variable());
      };
      if (graph.interleaved.contains(node->array()) && array.axes.back() == domain.channel &&
          node->operands.back() == channel &&
          std::ranges::count_if(node->operands, has_channel) == 1 &&
          array.axes[graph.dense_position(node->array())] == domain.x &&
          near_halo(graph, node, domain)) {
        continue;
      }
    }
    pending.insert(pending.end(), node->operands.begin(), node->operands.end());
  }
  return true;
}

std::optional<Fused> flat_interior(Plan& plan, const std::vector<int>& arrays) {
  const Array& result = plan.graph.arrays[arrays[0]];
  const Domain domain = domain_of(plan.graph, result);
  if (!plan.graph.interleaved.contains(arrays[0]) || traits_of(result).has_partials ||
      plan.graph.axes[domain.channel].fixed == 1)
    return std::nullopt;
  std::optional<Fused> fused = fuse(plan.graph, plan.placements, arrays, Part::flat_interior);
  return fused && is_flat(plan.graph, domain, *fused) ? fused : std::nullopt;
}

std::optional<Step> make_step(Plan& plan, const std::vector<int>& arrays,
                              const Schedule& schedule) {
  PlannedGraph& graph = plan.graph;
  const std::optional<Fused> general = fuse(graph, plan.placements, arrays, Part::general);
  if (!general) return std::nullopt;
  const std::optional<Fused> interior = fuse(graph, plan.placements, arrays, Part::interior);
  if (!interior) return std::nullopt;
  Step step{arrays,
            domain_of(graph, graph.arrays[arrays[0]]),
            *interior,
            *general,
            flat_interior(plan, arrays),
            {},
            {},
            {},
            {},
            {}};
  if (step.flat)
    step.interior.limits.insert(step.interior.limits.end(), step.flat->limits.begin(),
                                step.flat->limits.end());
  list_arguments(graph, step);
  const std::optional<Tiling> tiling = choose_tiling(graph, step, schedule);
  if (!tiling || step.reads.size() + arrays.size() > contract::pipeline::max_arrays)
    return std::nullopt;
  step.tiling = *tiling;
  return step;
}

// The stages that would be computed in an array's kernel, each after those that it reads. Where
// there are none, the inputs that it would copy into tiles.
std::vector<int> fused_into(const Plan& plan, int id) {
  std::set<int> found{id};
  const std::vector<int> order = plan.graph.order();
  std::vector<int> members, inputs;
  for (const int array : std::views::reverse(order)) {
    if (!found.contains(array)) continue;
    std::vector<int>& own = plan.graph.arrays[array].is_computed() ? members : inputs;
    if (array != id) own.insert(own.begin(), array);
    for (const Value node : nodes_under(plan.graph.arrays[array])) {
      if (node->op == Op::read && plan.placements.at(node->array()) != Placement::stored)
        found.insert(node->array());
    }
  }
  return members.empty() ? inputs : members;
}

}  // namespace

Plan make_plan(const Graph& source, const Layout& layout, const Schedule& schedule) {
  PlannedGraph prepared = assume_axes(source, layout);
  hoist_reductions(prepared);
  merge_sums(prepared);
  separate_windows(prepared);
  assume_arrays(prepared, layout);
  Placements chosen;
  for (int id = 0; id < std::ssize(source.arrays); ++id) {
    // A stage's parts go where it does.
    const std::string& name = prepared.arrays[id].name;
    const auto found = schedule.stages.find(name.substr(0, name.find('.')));
    if (found != schedule.stages.end() && prepared.arrays[id].is<Map>()) {
      chosen[id] = found->second;
    }
  }
  // A kernel that proves too large is cut in two, and the rest are planned again.
  for (std::set<int> alone;;) {
    Plan plan{prepared, layout, place_stages(prepared, chosen), {}};
    std::vector<int> too_large;
    for (const std::vector<int>& arrays : kernels_of(plan.graph, plan.placements, alone)) {
      const std::optional<Step> step = make_step(plan, arrays, schedule);
      if (!step) {
        too_large = arrays;
        break;
      }
      plan.steps.push_back(*step);
    }
    if (too_large.empty()) return plan;
    if (too_large.size() > 1) {
      alone.insert(too_large.begin(), too_large.end());
      continue;
    }
    const std::vector<int> members = fused_into(plan, too_large[0]);
    if (members.empty()) {
      const Array& array = prepared.arrays[too_large[0]];
      reject(array.span, "'", array.name, "' needs more than ", limits::kernel_operations,
             " operations or ", contract::pipeline::max_arrays,
             " arrays, which are the limits of a kernel; make parts of it stages");
    }
    chosen[members[members.size() / 2]] = Placement::stored;
  }
}

}  // namespace halation::compiler
