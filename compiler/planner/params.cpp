#include "compiler/planner/params.h"

#include <algorithm>

#include "compiler/ir/extents.h"
#include "compiler/ir/rewrite.h"
#include "contract/extent_formula.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {

void assume_params(PlannedGraph& graph, const Layout& layout) {
  if (layout.params.empty() && layout.extents.empty()) return;
  Replacements known;
  for (const Axis& axis : graph.axes) {
    if (axis.first == nullptr) continue;
    for (const Value node : nodes_under({axis.first, axis.derived})) {
      if (node->op == Op::extent) known[node] = graph.make(*node);
    }
  }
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
  if (layout.params.empty() && ranges.empty()) return;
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

WindowSizes window_sizes(const Graph& graph, const std::map<int, int64_t>& params) {
  WindowSizes sizes;
  for (const int id : graph.sizing_params(true)) {
    if (!params.contains(id)) return {};
    sizes.params[id] = params.at(id);
  }
  for (int id = 0; id < std::ssize(graph.axes); ++id) {
    const Axis& axis = graph.axes[id];
    if (!axis.ends_window) continue;
    if (const std::optional<int64_t> end = extent_from(axis.derived, {}, params))
      sizes.ends[id] = *end;
  }
  return sizes;
}

void WindowSizes::add_to(Layout& layout) const {
  layout.params = params;
  layout.extents.insert(ends.begin(), ends.end());
}

std::vector<WindowSizes> likely_window_sizes(const Graph& graph) {
  std::map<int, int64_t> defaults;
  for (int id = 0; const Param& param : graph.params) {
    if (const Value initial = param.initial) {
      defaults[id] = initial->is_integer() ? static_cast<int64_t>(initial->range.low)
                                           : contract::float_term(initial->real);
    }
    ++id;
  }
  std::vector<WindowSizes> all;
  const WindowSizes usual = window_sizes(graph, defaults);
  if (usual != WindowSizes{}) all.push_back(usual);
  const std::set<int> params = graph.sizing_params(true);
  if (params.size() != 1) return all;
  const Range range = graph.params[*params.begin()].range;
  const Wide first = std::max<Wide>(range.low, 1);
  const Wide last = std::min(range.high, first + tuning::pipeline::compiling::window_sizes - 1);
  for (Wide value = first; value <= last; ++value) {
    const WindowSizes own{{{*params.begin(), static_cast<int64_t>(value)}}, usual.ends};
    if (own != usual) all.push_back(own);
  }
  return all;
}

}  // namespace halation::compiler
