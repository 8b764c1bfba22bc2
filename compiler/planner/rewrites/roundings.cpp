// Says which products a CUDA kernel adds in one rounding, and in what order it adds a small window.
//
//   a[x] * p + a[x + 1] * q - b[x]
//
// becomes multiply_add(b[x], -1, multiply_add(a[x + 1], q, a[x] * p)).
//
// Left to itself, the assembler chooses by what else is in the kernel. An iteration has one kernel
// for a step and others for several, which must give the same bits.
#include <algorithm>
#include <numeric>

#include "compiler/ir/cost.h"
#include "compiler/ir/guards.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "contract/pipeline.h"

namespace halation::compiler {
namespace {

bool is_product(Value value) {
  return value->op == Op::multiply && !value->is_integer();
}

Value written_out(Graph& graph, Value node) {
  const Range count = points(graph, node->bound());
  const auto is_known = [&](int variable) { return graph.count(variable) > 0; };
  if (node->operands.size() > 1 || guard_of(node) != nullptr ||
      !std::ranges::all_of(node->bound(), is_known) ||
      count.high > contract::pipeline::longest_f32_sum || node->variables.empty() ||
      !is_unrolled(static_cast<double>(count.high), cost_of(graph, node->operands))) {
    return nullptr;
  }
  std::vector<Value> terms;
  for_each_point(graph, node->bound(), [&](const Replacements& point) {
    terms.push_back(replaced(graph, node->operands[0], point));
  });
  const Op op = node->reduction().op;
  const auto join = [&](Value a, Value b) { return graph.make(op, {a, b}); };
  Value all = op == Op::add && std::ranges::any_of(terms, is_product)
                  ? std::accumulate(terms.begin() + 1, terms.end(), terms[0], join)
                  : in_pairs(terms, join);
  if (node->range == range_of(HALATION_I64)) all = graph.make(Op::wrap, {all});
  return all->is_integer() ? graph.within(all, node->range) : graph.convert(all, node->kind);
}

Value as_multiply_add(Graph& graph, Value sum) {
  const Value first = sum->operands[0], second = sum->operands[1];
  const Value sign = graph.real(sum->op == Op::add ? 1 : -1, sum->kind);
  const auto with_sign = [&](Value value) { return graph.make(Op::multiply, {value, sign}); };
  if (is_product(second))
    return graph.make(Op::multiply_add,
                      {second->operands[0], with_sign(second->operands[1]), first});
  if (is_product(first))
    return graph.make(Op::multiply_add,
                      {first->operands[0], first->operands[1], with_sign(second)});
  return graph.make(Op::multiply_add, {second, sign, first});
}

}  // namespace

void fix_roundings(PlannedGraph& graph) {
  if (!graph.on_cuda || std::ranges::all_of(graph.iterations, &Iteration::has_test)) return;
  rewrite_reductions(graph,
                     [&](const Array& /*parent*/, Value node) { return written_out(graph, node); });
  rewrite_nodes(graph, [&](const Array& /*parent*/, Value node) {
    const bool adds = (node->op == Op::add || node->op == Op::subtract) && !node->is_integer();
    // What is the same everywhere is worked out once, on the host.
    return adds && (node->reads || !node->variables.empty()) ? as_multiply_add(graph, node)
                                                             : nullptr;
  });
}

}  // namespace halation::compiler
