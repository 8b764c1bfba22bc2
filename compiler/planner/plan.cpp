#include "compiler/planner/plan.h"

#include <algorithm>
#include <ranges>

#include "compiler/planner/bands.h"
#include "compiler/planner/hoist.h"
#include "compiler/planner/homes.h"
#include "compiler/planner/kernel.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/merge.h"
#include "compiler/planner/params.h"
#include "compiler/planner/ranks.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/shared_launches.h"
#include "compiler/planner/steps.h"
#include "compiler/planner/tiling.h"
#include "compiler/syntax/limits.h"
#include "contract/pipeline.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

// The arrays of each kernel. Outputs that nothing reads from memory come last, and those with the
// same axes are written together. So are an iteration's next values, at its end. The first of its
// Last arrays then stands for it.
std::vector<std::vector<int>> kernels_of(const PlannedGraph& graph, const Placements& placements,
                                         const std::set<int>& alone) {
  std::vector<std::vector<int>> kernels;
  std::map<int, std::vector<std::vector<int>>> at_ends;  // by iteration
  const auto end = [&](int iteration) {
    kernels.insert(kernels.end(), at_ends[iteration].begin(), at_ends[iteration].end());
  };
  for (const int id : graph.order()) {
    const Array& array = graph.arrays[id];
    if (array.is<Last>() && graph.iterations[array.as<Last>().iteration].states[0].last == id) {
      end(array.as<Last>().iteration);
      kernels.push_back({id});
    }
    if (!array.is_computed()) continue;
    if (placements.at(id) == Placement::stored) {
      const auto shared =
          alone.contains(id) ? std::nullopt : launch_to_share(graph, placements, kernels, id);
      (shared && !alone.contains(kernels[*shared][0]) ? kernels[*shared] : kernels.emplace_back())
          .push_back(id);
    } else if (array.output || array.is_state) {
      std::vector<std::vector<int>>& last = at_ends[array.iteration];
      const auto like = std::ranges::find_if(last, [&](const std::vector<int>& others) {
        return graph.arrays[others[0]].axes == array.axes && !alone.contains(id) &&
               !alone.contains(others[0]) &&
               std::ssize(others) < tuning::pipeline::placement::max_outputs;
      });
      (like == last.end() ? last.emplace_back() : *like).push_back(id);
    }
  }
  end(none);
  return kernels;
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

// Makes a kernel smaller, or says that it cannot.
bool cut(const Plan& plan, int id, Placements& chosen) {
  std::vector<int> members = fused_into(plan, id);
  const auto others = std::ranges::stable_partition(
      members, [&](int member) { return plan.graph.arrays[member].may_be_stored(); });
  members.erase(others.begin(), others.end());
  if (!members.empty()) chosen[members[members.size() / 2]] = Placement::stored;
  return !members.empty();
}

// The stages of a kernel that are made of a window's own element, and that later windows read.
std::vector<int> made_for_windows(const Plan& plan, const Step& step, int window) {
  const PlannedGraph& graph = plan.graph;
  std::vector<int> members = fused_into(plan, step.writes[0]), found;
  members.push_back(step.writes[0]);
  std::set<int> made{window};
  for (const int id : members) {
    bool is_made = false, is_window = false;
    for (const Value node : nodes_under(graph.arrays[id])) {
      if (node->op != Op::read) continue;
      const bool is_own = near_halo(graph, node, step.domain) == Halo{};
      is_window |= !is_own && moves(graph, node, step.domain);
      if (!made.contains(node->array())) continue;
      is_made = true;
      if (!is_own && std::ranges::count(found, node->array()) == 0) found.push_back(node->array());
    }
    if (is_made && !is_window) made.insert(id);
  }
  return found;
}

// Stores one of a CUDA kernel's windows where they crowd its shared memory, unless it is the only
// one. A stack of candidates is too large for that. What the later windows make of it would be
// computed in their halos too, and so is stored instead, if that takes no more stages.
bool store_window(const Plan& plan, const Step& step, Placements& chosen) {
  const PlannedGraph& graph = plan.graph;
  const std::set<int> candidates = candidate_axes(graph);
  const auto has_halo = [&](Value node) {
    return node->op == Op::read && near_halo(graph, node, step.domain).value_or(Halo{}) != Halo{};
  };
  const bool ends_in_window =
      std::ranges::any_of(nodes_under(graph.arrays[step.writes[0]]), has_halo);
  const bool has_many =
      std::ssize(step.general.planes) > tuning::pipeline::cuda::max_chained_planes;
  if (!is_mostly_halo(graph, step) && !(ends_in_window && has_many)) return false;
  std::vector<int> windows = fused_into(plan, step.writes[0]);
  const auto may_store = [&](int id) {
    const Array& array = graph.arrays[id];
    return array.is<Map>() && array.name == array.stage_name() && !chosen.contains(id) &&
           array.may_be_stored() &&
           std::ranges::none_of(array.axes, [&](int axis) { return candidates.contains(axis); });
  };
  std::erase_if(windows, [&](int id) {
    return !may_store(id) || std::ranges::none_of(nodes_under(graph.arrays[id]), has_halo);
  });
  if (windows.size() < (ends_in_window ? 1 : 2)) return false;
  std::vector<int> stored = made_for_windows(plan, step, windows.back());
  if (stored.empty() || stored.size() > windows.size() || !std::ranges::all_of(stored, may_store))
    stored = {windows.back()};
  for (const int id : stored) chosen[id] = Placement::stored;
  return true;
}

PlannedGraph rewritten(const Graph& source, const Layout& layout, bool with_rewrites) {
  PlannedGraph graph = assume_axes(source, layout);
  const auto run = [&](std::initializer_list<void (*)(PlannedGraph&)> rewrites) {
    for (const auto rewrite : rewrites) {
      if (with_rewrites) rewrite(graph);
    }
  };
  assume_params(graph, layout);
  end_states_in_outputs(graph);
  expand_ranks(graph);
  add_bins_as_integers(graph);
  run({put_candidates_first, find_positions, name_windows, fold_constant_stages,
       rewrite_open_windows});
  hoist_reductions(graph);
  merge_sums(graph);
  run({join_scans, separate_windows, share_samples, double_runs, drop_dead_taps, tabulate_weights,
       tabulate_functions, pack_corners, multiply_by_reciprocals, isolate_params, drop_borders,
       slice_columns});
  plan_recurrences(graph);
  fix_roundings(graph);
  assume_arrays(graph, layout);
  return graph;
}

Placements chosen_in(const Schedule& schedule, const Graph& source, const PlannedGraph& graph) {
  Placements chosen;
  for (const int id : graph.kept_in_memory) {
    if (graph.arrays[id].may_be_stored()) chosen[id] = Placement::stored;
  }
  for (int id = 0; id < std::ssize(source.arrays); ++id) {
    // A stage's parts go where it does.
    const auto found = schedule.stages.find(graph.arrays[id].stage_name());
    if (found != schedule.stages.end() && graph.arrays[id].is<Map>()) chosen[id] = found->second;
  }
  place_states(graph, chosen);
  return chosen;
}

// A kernel that proves too large is cut in two, and the rest are planned again. `stuck` is given
// the array of one that cannot be.
std::optional<Plan> plan_of(const PlannedGraph& graph, const Layout& layout,
                            const Schedule& schedule, Placements chosen, int& stuck) {
  const std::vector<int> homes = homes_of(graph);
  for (std::set<int> alone;;) {
    Plan plan{graph, layout, place_stages(graph, chosen), {}};
    bool is_whole = true;
    for (const std::vector<int>& arrays : kernels_of(plan.graph, plan.placements, alone)) {
      const Array& array = graph.arrays[arrays[0]];
      const std::optional<Step> step =
          array.is<Last>()
              ? iteration_step(plan, array.as<Last>().iteration, schedule)
              : make_step(plan.graph, within_kernel(plan.placements, arrays), arrays, schedule);
      is_whole &= step.has_value();
      if (step) {
        plan.steps.emplace_back(*step).iteration = homes[arrays[0]];
        if (graph.on_cuda && !step->interior && array.is<Map>() && schedule.shared.columns == 0 &&
            store_window(plan, *step, chosen))
          is_whole = false;
      } else if (arrays.size() > 1) {
        alone.insert(arrays.begin(), arrays.end());
      } else if (!cut(plan, arrays[0], chosen)) {
        stuck = arrays[0];
        return std::nullopt;
      }
    }
    if (!is_whole) continue;
    find_bands(plan);
    return plan;
  }
}

}  // namespace

Plan make_plan(const Graph& source, const Layout& layout, const Schedule& schedule) {
  // A rewrite's own stages may be what does not fit.
  for (bool with_rewrites = schedule.rewrites;; with_rewrites = false) {
    const PlannedGraph graph = rewritten(source, layout, with_rewrites);
    int stuck = none;
    if (auto plan = plan_of(graph, layout, schedule, chosen_in(schedule, source, graph), stuck))
      return std::move(*plan);
    if (with_rewrites) continue;
    const Array& array = graph.arrays[stuck];
    reject(array.span, "'", array.name, "' needs more than ", limits::kernel_operations,
           " operations or ", contract::pipeline::max_arrays,
           " arrays, which are the limits of a kernel; make parts of it stages");
  }
}

}  // namespace halation::compiler
