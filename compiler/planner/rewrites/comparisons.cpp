// Moves a param to its own side of a comparison of integers.
//
//   g[x] > m[x] - c   becomes   m[x] - g[x] < c
//
// An i32 param would otherwise widen bytes to 64 bits. Alone on its side, it is brought next to the
// other's range once, and widens nothing.
#include "compiler/ir/linear.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/rewrites.h"

namespace halation::compiler {

void isolate_params(PlannedGraph& graph) {
  rewrite_nodes(graph, [&](const Array& /*parent*/, Value node) -> Value {
    const bool compares =
        node->op == Op::less || node->op == Op::less_equal || node->op == Op::equal;
    if (!compares || !node->operands[0]->is_integer() || !node->reads) return nullptr;
    const Range both = hull(node->operands[0]->range, node->operands[1]->range);
    if (magnitudes(both).high >= (Wide{1} << 40)) return nullptr;
    Linear moving, still;
    for (const int side : {0, 1}) {
      const Linear sum = linear(node->operands[side]);
      const int sign = side == 0 ? 1 : -1;
      still.constant -= sign * sum.constant;
      for (const auto& [part, factor] : sum.terms)
        part->variables.empty() ? still.add(part, -sign * factor) : moving.add(part, sign * factor);
    }
    const auto size_of = [](const Range& range) {
      return contract::type_size(narrowest_type(range).value_or(HALATION_I64));
    };
    if (still.terms.empty() || node->operands[0]->variables.empty() ||
        node->operands[1]->variables.empty() || size_of(moving.range()) >= size_of(both) ||
        magnitudes(still.range()).high >= (Wide{1} << 60)) {
      return nullptr;
    }
    return graph.make(node->op, {value_of(graph, moving), value_of(graph, still)});
  });
}

}  // namespace halation::compiler
