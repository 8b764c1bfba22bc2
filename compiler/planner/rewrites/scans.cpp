// Takes running sums in one pass, and in the type that they are wanted in.
//
//   rows[y, x]: i32 = cumsum(x: g[y, x])
//   out[y, x]: i32 = cumsum(y: rows[y, x])
//
// The checker makes two scans in i64, each with a stage that converts it. They become one scan of
// i32. No term is negative, so sums that saturate on the way end as the exact ones would.
#include <algorithm>

#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"

namespace halation::compiler {

void join_scans(PlannedGraph& graph) {
  const std::vector<int> order = graph.order();
  std::map<int, int> readers;
  for (const int id : order) {
    for (const Value node : nodes_under(graph.arrays[id])) {
      if (node->op == Op::read) ++readers[node->array()];
    }
  }
  // The scan that a formula of this array repeats, if nothing else needs it.
  const auto scan_in = [&](const Array& array, Value formula) -> const Array* {
    if (formula->op != Op::read) return nullptr;
    const Array& source = graph.arrays[formula->array()];
    const bool is_own = source.is<Scan>() && !source.output && readers[formula->array()] == 1 &&
                        source.axes == array.axes && formula->operands == graph.indices(array.axes);
    return is_own ? &source : nullptr;
  };
  for (const int id : order) {
    Array& array = graph.arrays[id];
    if (array.is<Map>() && !array.is_state) {
      const Value body = array.as<Map>().body;
      const bool narrows = array.type == HALATION_I32 && body->op == Op::cast;
      const Array* const sums = scan_in(array, narrows ? body->operands[0] : body);
      if (sums == nullptr) continue;
      const Value term = sums->as<Scan>().term;
      const bool saturates = array.type == HALATION_I32 &&
                             (!narrows || body->type() == array.type) && term->is_integer() &&
                             Range{0, INT32_MAX}.contains(term->range);
      if (narrows ? !saturates : sums->type != array.type && !saturates) continue;
      array.definition = sums->definition;
      array.needs.insert(sums->needs.begin(), sums->needs.end());
      note(graph, array, "its running sums are taken in its own type");
    }
    if (!array.is<Scan>()) continue;
    Scan& outer = array.as<Scan>();
    const Array* const sums = scan_in(array, outer.term);
    if (sums == nullptr || sums->type != array.type) continue;
    const Scan& inner = sums->as<Scan>();
    if (inner.axis == outer.axis || inner.second_axis != none || outer.second_axis != none)
      continue;
    outer = {inner.term, outer.axis, inner.axis};
    array.needs.insert(sums->needs.begin(), sums->needs.end());
    note(graph, array, "its running sums along two axes are taken in one pass");
  }
}

}  // namespace halation::compiler
