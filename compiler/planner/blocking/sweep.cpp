#include <algorithm>
#include <ranges>

#include "compiler/planner/blocking/blocking.h"
#include "compiler/planner/homes.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

// Widens the side by how far a kernel reads what changes. False where that has no bound. Offsets
// never cancel, since a border may turn one back.
bool add_reach(const Plan& plan, const std::vector<int>& homes, const Step& step, Side& side) {
  const PlannedGraph& graph = plan.graph;
  std::map<int, int> reaches;
  for (const int id : step.writes) reaches[id] = 0;
  const std::vector<int> order = graph.order();
  for (const int id : std::views::reverse(order)) {
    if (!reaches.contains(id) || !step.general.members.contains(id)) continue;
    for (const Value node : nodes_under(graph.arrays[id])) {
      if (std::ranges::count(node->bound(), graph.axes[side.axis].variable) > 0) return false;
      if (node->op != Op::read || homes[node->array()] != step.iteration) continue;
      const std::vector<int>& axes = graph.arrays[node->array()].axes;
      if (axes.empty()) continue;
      const size_t position = std::ranges::find(axes, side.axis) - axes.begin();
      const std::optional<Tap> tap =
          position < axes.size()
              ? tap_of(graph, node->operands[position], side.axis, {.x = side.axis, .outer = {}})
              : std::nullopt;
      if (!tap) return false;
      int& reach = reaches[node->array()];
      reach = std::max(reach, reaches[id] + static_cast<int>(magnitudes(tap->offset.range()).high));
      side.reach = std::max(side.reach, reach);
      side.wraps |= tap->border == HALATION_BORDER_WRAP;
    }
  }
  return side.reach <= tuning::pipeline::steps::max_cpu_reach;
}

}  // namespace

void plan_cpu_pass(const Plan& plan, int iteration, int depth, Step& step) {
  const PlannedGraph& graph = plan.graph;
  const std::vector<int> homes = homes_of(graph);
  const auto is_field = [&](int id) {
    return homes[id] == iteration && !graph.arrays[id].axes.empty();
  };
  // Single numbers are worked out ahead, for all the steps of a pass.
  std::vector<const Step*> kernels;
  for (const Step& own : plan.steps) {
    if (own.iteration != iteration) continue;
    const bool has_cells = is_field(own.writes[0]);
    if (!graph.arrays[own.writes[0]].is<Map>() ||
        (!has_cells && std::ranges::any_of(own.reads, is_field)))
      return;
    if (has_cells) kernels.push_back(&own);
  }
  const auto axes_of = [](const Step* own) {
    return std::tie(own->domain.x, own->domain.y, own->domain.outer);
  };
  if (kernels.empty() || std::ranges::any_of(kernels, [&](const Step* own) {
        return axes_of(own) != axes_of(kernels[0]);
      })) {
    return;
  }
  const auto& [x, y, outer] = axes_of(kernels[0]);
  step.pass.sides = {{{x}, {y}, {outer.empty() ? none : outer[0]}}};
  for (Side& side : step.pass.sides) {
    const auto is_near = [&](const Step* own) { return add_reach(plan, homes, *own, side); };
    if (side.axis == none || !std::ranges::all_of(kernels, is_near)) {
      side = {};
    } else {
      step.pass.depth = depth > 0 ? depth : tuning::pipeline::steps::max_cpu_depth;
    }
  }
}

}  // namespace halation::compiler
