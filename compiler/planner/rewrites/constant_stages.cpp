// Makes a table of a small stage that depends on no input and no param.
//
//   e[k] = exp(-k * k / 18)
//   w[k] = e[k] / sum(k: e[k])
//
// Other rewrites then know its values, as they know a const's.
#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/constants.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"

namespace halation::compiler {

void fold_constant_stages(PlannedGraph& graph) {
  Replacements done;
  const std::function<Value(Value)> folded = [&](Value node) {
    if (const auto known = done.find(node); known != done.end()) return known->second;
    Value result = rebuilt(graph, node, folded);
    if (result->op == Op::read) {
      const Array& source = graph.arrays[result->array()];
      const bool is_number = source.is<Map>() && source.as<Map>().body->is_constant();
      result = is_number ? source.as<Map>().body : graph.make(*result);
    }
    const Value sum = folded_reduction(graph, result);
    return done[node] = sum != nullptr ? sum : result;
  };
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    array.change_formulas(folded);
    if (!array.is<Map>() || array.output || array.is_state || array.axes.empty() ||
        !is_small(graph, array))
      continue;
    std::vector<int> variables;
    variables.reserve(array.axes.size());
    for (const int axis : array.axes) variables.push_back(graph.axes[axis].variable);
    std::vector<Value> entries = values_of(graph, array.as<Map>().body, variables);
    if (entries.empty()) continue;
    array.definition = Table{std::move(entries)};
    note(graph, array, "its values are worked out while compiling");
  }
}

}  // namespace halation::compiler
