#include "compiler/planner/homes.h"

namespace halation::compiler {
namespace {

void add_lists(const Graph& graph, int axis, std::set<int>& seen, std::vector<int>& lists) {
  if (axis == none || !seen.insert(axis).second) return;
  if (graph.axes[axis].list != none) lists.push_back(graph.axes[axis].list);
  for (const Value node : nodes_under({graph.axes[axis].derived})) {
    if (node->op == Op::extent) add_lists(graph, node->axis(), seen, lists);
  }
}

// The arrays that it reads, and the lists whose lengths it has.
std::vector<int> sources_of(const Graph& graph, const Array& array) {
  std::vector<Value> formulas = array.formulas();
  std::vector<int> sources;
  if (array.is<Last>()) {
    const Iteration& loop = graph.iterations[array.as<Last>().iteration];
    formulas.push_back(loop.count);
    for (const State& state : loop.states) sources.insert(sources.end(), {state.start, state.next});
    sources.push_back(loop.counter.next);
    std::erase(sources, none);
  }
  std::set<int> seen;
  for (const int axis : array.axes) add_lists(graph, axis, seen, sources);
  for (const Value node : nodes_under(formulas)) {
    if (node->op == Op::read) sources.push_back(node->array());
    if (node->op == Op::extent || node->op == Op::inside)
      add_lists(graph, node->axis(), seen, sources);
    for (const int variable : node->bound())
      add_lists(graph, graph.variables[variable].axis, seen, sources);
  }
  return sources;
}

}  // namespace

std::vector<int> homes_of(const Graph& graph) {
  std::vector<int> homes(graph.arrays.size(), none);
  if (graph.iterations.empty()) return homes;
  std::vector<std::set<int>> around(homes.size());
  for (const int id : graph.order()) {
    const Array& array = graph.arrays[id];
    std::set<int>& own = around[id] = {array.iteration};
    for (const int source : sources_of(graph, array))
      own.insert(around[source].begin(), around[source].end());
    if (array.is<Last>()) own.erase(array.as<Last>().iteration);
    homes[id] = *own.rbegin();
  }
  return homes;
}

}  // namespace halation::compiler
