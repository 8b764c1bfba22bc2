#include "compiler/planner/shared_launches.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/linear.h"
#include "compiler/planner/homes.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

bool is_row(const Graph& graph, const Array& array) {
  const auto is_open = [&](int axis) { return graph.axes[axis].fixed == 0; };
  return array.axes.size() <= 1 ||
         (array.axes.size() == 2 && std::ranges::count_if(array.axes, is_open) <= 1);
}

// The arrays that its kernel loads, and whether each is read just by itself, at its own place.
std::map<int, bool> loaded_by(const PlannedGraph& graph, const Placements& placements, int id) {
  std::map<int, bool> found;
  std::set<int> members{id};
  for (std::vector pending{id}; !pending.empty();) {
    const int reader = pending.back();
    pending.pop_back();
    for (const Value node : nodes_under(graph.arrays[reader])) {
      if (node->op != Op::read) continue;
      const int source = node->array();
      const auto is_own = [&](Value index, int axis) { return is_index_of(graph, index, axis); };
      if (placements.at(source) == Placement::stored) {
        found.try_emplace(source, true).first->second &=
            reader == id && std::ranges::equal(node->operands, graph.arrays[source].axes, is_own);
      } else if (members.insert(source).second) {
        pending.push_back(source);
      }
    }
  }
  return found;
}

}  // namespace

bool may_share_launch(const PlannedGraph& graph, const Placements& placements, int first,
                      int second) {
  const auto is_plain = [&](int id) {
    const Array& array = graph.arrays[id];
    return array.is<Map>() && placements.at(id) == Placement::stored && !array.output &&
           !array.is_state && !graph.interleaved.contains(id);
  };
  return graph.on_cuda && is_plain(first) && is_plain(second) &&
         graph.arrays[first].axes == graph.arrays[second].axes;
}

std::optional<size_t> launch_to_share(const PlannedGraph& graph, const Placements& placements,
                                      const std::vector<std::vector<int>>& kernels, int id) {
  if (!may_share_launch(graph, placements, id, id)) return std::nullopt;
  const std::map<int, bool> loaded = loaded_by(graph, placements, id);
  const std::vector<int> homes = homes_of(graph);
  for (size_t kernel = kernels.size(); kernel-- > 0;) {
    const std::vector<int>& others = kernels[kernel];
    const Array& first = graph.arrays[others[0]];
    // A list gives an axis its length, and an iteration's steps stay together.
    if (first.is<List>() || first.is<Last>() || homes[others[0]] != homes[id]) break;
    const auto is_loaded = [&](int other) { return loaded.contains(other); };
    const auto is_in_step = [&](int other) { return !is_loaded(other) || loaded.at(other); };
    const bool follows = std::ranges::any_of(others, is_loaded);
    if (may_share_launch(graph, placements, others[0], id) &&
        (is_row(graph, first) || (follows && homes[id] == none)) &&
        std::ssize(others) < tuning::pipeline::placement::max_outputs &&
        std::ranges::all_of(others, is_in_step)) {
      return kernel;
    }
    if (follows) break;
  }
  return std::nullopt;
}

Placements within_kernel(Placements placements, const std::vector<int>& arrays) {
  for (const int id : arrays) {
    if (arrays.size() > 1 && placements.at(id) == Placement::stored)
      placements[id] = Placement::inlined;
  }
  return placements;
}

}  // namespace halation::compiler
