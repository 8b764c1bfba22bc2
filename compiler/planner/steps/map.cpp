// A map is the one kind of step that may be fused into its readers; placement.h decides.
#include <algorithm>

#include "compiler/planner/steps.h"

namespace halation::compiler {

StepTraits traits_of(const Array& array, const Map& /*map*/) {
  return {HALATION_PROGRAM_MAP, array.axes};
}

// An output that only repeats a reduction, which nothing else reads, is that reduction. It saves a
// kernel.
void prepare(PlannedGraph& graph, Array& array, Map& map) {
  if (!array.output || map.body->op != Op::read) return;
  const int id = map.body->array();
  const Array& source = graph.arrays[id];
  if (!traits_of(source).has_partials || source.type != array.type || source.axes != array.axes ||
      map.body->operands != graph.indices(array.axes)) {
    return;
  }
  const auto reads_it = [&](int reader) {
    return std::ranges::any_of(nodes_under(graph.arrays[reader]), [&](Value node) {
      return node->op == Op::read && node->array() == id;
    });
  };
  if (std::ranges::count_if(graph.order(), reads_it) == 1) array.definition = source.definition;
}

}  // namespace halation::compiler
