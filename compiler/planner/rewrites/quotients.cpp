// Spares a window's exp() a division in each term.
//
//   exp(-d * d / (h * h))   becomes   exp(-d * d * (1 / (h * h)))
//
// That is one more rounding, where exp() has several anyway. Elsewhere a quotient may be meant to
// be exact, as under floor().
#include <cmath>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/rewrites.h"

namespace halation::compiler {

void multiply_by_reciprocals(PlannedGraph& graph) {
  Replacements done;
  const std::function<Value(Value)> without_division = [&](Value node) {
    const bool is_arithmetic = node->op >= Op::add && node->op <= Op::divide;
    if (!is_arithmetic || node->is_integer() || !node->reads) return node;
    if (const auto known = done.find(node); known != done.end()) return known->second;
    Value result = rebuilt(graph, node, without_division);
    const Value divisor = result->operands.back();
    // The reciprocal of a constant must be an ordinary number too.
    const double size = divisor->is_constant() ? std::abs(divisor->real) : 1;
    if (result->op == Op::divide && divisor->variables.empty() && size > 1e-30 && size < 1e30) {
      const Value reciprocal = graph.make(Op::divide, {graph.real(1, divisor->kind), divisor});
      result = graph.make(Op::multiply, {result->operands[0], reciprocal});
    }
    return done[node] = result;
  };
  rewrite_nodes(graph, [&](const Array& /*parent*/, Value node) {
    return node->op == Op::exp ? rebuilt(graph, node, without_division) : nullptr;
  });
}

}  // namespace halation::compiler
