#include "compiler/planner/params.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {

void assume_params(PlannedGraph& graph, const Layout& layout) {
  if (layout.params.empty()) return;
  Replacements known;
  for (const auto& [param, value] : layout.params)
    known[graph.make(Op::param, {}, ParamId{param})] = graph.integer(value);
  std::map<int, int> ranges;  // by the variable of the axis that each stands for
  for (int id = 0; id < std::ssize(graph.axes); ++id) {
    const Axis& axis = graph.axes[id];
    if (axis.first == nullptr) continue;
    const Value first = replaced(graph, axis.first, known);
    const Value count = replaced(graph, axis.derived, known);
    if (!first->is_constant() || !count->is_constant() || count->range.low < 1) continue;
    const int variable = ranges[axis.variable] =
        graph.add_variable({none, first->range + Range{0, count->range.low - 1}});
    known[graph.index(id)] = graph.make(Op::subtract, {graph.variable(variable), first});
    known[graph.extent(id)] = count;
  }
  rewrite_nodes(graph, [&](const Array& /*parent*/, Value node) -> Value {
    if (const auto found = known.find(node); found != known.end()) return found->second;
    if (node->op == Op::read) {
      // A smaller window has a narrower sum.
      Array& source = graph.arrays[node->array()];
      if (source.is<Map>() && node->is_integer())
        source.range = intersection(source.range, source.as<Map>().body->range);
      return graph.make(*node);
    }
    if (node->op != Op::reduce) return nullptr;
    Node window = *node;
    for (int& variable : std::get<Reduction>(window.attribute).bound) {
      if (ranges.contains(variable)) variable = ranges.at(variable);
    }
    return graph.make(window);
  });
}

std::vector<std::map<int, int64_t>> likely_window_sizes(const Graph& graph) {
  const std::set<int> params = graph.sizing_params(true);
  std::map<int, int64_t> defaults;
  for (const int id : params) {
    if (const Value initial = graph.params[id].initial)
      defaults[id] = static_cast<int64_t>(initial->range.low);
  }
  std::vector<std::map<int, int64_t>> all;
  if (!params.empty() && defaults.size() == params.size()) all.push_back(defaults);
  if (params.size() != 1) return all;
  const Range range = graph.params[*params.begin()].range;
  const Wide first = std::max<Wide>(range.low, 1);
  const Wide last = std::min(range.high, first + tuning::pipeline::compiling::window_sizes - 1);
  for (Wide value = first; value <= last; ++value) {
    const std::map<int, int64_t> own{{*params.begin(), static_cast<int64_t>(value)}};
    if (own != defaults) all.push_back(own);
  }
  return all;
}

}  // namespace halation::compiler
