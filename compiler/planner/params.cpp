#include "compiler/planner/params.h"

#include "compiler/ir/rewrite.h"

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

}  // namespace halation::compiler
