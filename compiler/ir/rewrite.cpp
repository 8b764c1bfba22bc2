#include "compiler/ir/rewrite.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/typing.h"

namespace halation::compiler {
namespace {

// A range's terms are looked at one by one where that makes no more nodes than this.
constexpr Wide max_nodes_examined = 2000;

}  // namespace

Value rebuilt(Graph& graph, Value node, const std::function<Value(Value)>& operand) {
  Node copy = *node;
  for (Value& value : copy.operands) value = operand(value);
  return copy.operands == node->operands ? node : graph.make(std::move(copy));
}

Value replaced(Graph& graph, Value value, Replacements replacements) {
  const std::function<Value(Value)> visit = [&](Value node) {
    if (const auto found = replacements.find(node); found != replacements.end()) {
      return found->second;
    }
    // A reduction hides the outer meaning of its variables.
    const auto inside_reduction = [&](Value body) {
      Replacements visible = replacements;
      std::erase_if(visible, [&](const auto& entry) {
        return std::ranges::any_of(node->bound(),
                                   [&](int own) { return entry.first->variables.contains(own); });
      });
      return replaced(graph, body, std::move(visible));
    };
    const Value result = node->op == Op::reduce ? rebuilt(graph, node, inside_reduction)
                                                : rebuilt(graph, node, visit);
    return replacements[node] = result;
  };
  return visit(value);
}

void rewrite_nodes(Graph& graph, const Change& change) {
  Replacements done;
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    const std::function<Value(Value)> visit = [&](Value node) {
      if (const auto known = done.find(node); known != done.end()) return known->second;
      const Value inner = rebuilt(graph, node, visit);
      const Value changed = change(array, inner);
      return done[node] = changed != nullptr ? changed : inner;
    };
    array.change_formulas(visit);
  }
}

void rewrite_reductions(Graph& graph, const Change& change) {
  rewrite_nodes(graph, [&](const Array& array, Value node) {
    return node->op == Op::reduce && !node->recurs ? change(array, node) : nullptr;
  });
}

Value rewritten_from_top(Graph& graph, Value value, const std::function<Value(Value)>& change) {
  Replacements done;
  const std::function<Value(Value)> visit = [&](Value node) {
    if (const auto known = done.find(node); known != done.end()) return known->second;
    const Value changed = change(node);
    return done[node] = changed != nullptr ? changed : rebuilt(graph, node, visit);
  };
  return visit(value);
}

void for_each_point(Graph& graph, const std::vector<int>& variables,
                    const std::function<void(const Replacements&)>& visit) {
  Replacements point;
  const std::function<void(size_t)> from = [&](size_t position) {
    if (position == variables.size()) {
      visit(point);
      return;
    }
    const int variable = variables[position];
    for (int64_t step = 0; step < graph.count(variable); ++step) {
      point[graph.variable(variable)] = graph.integer(graph.variables[variable].range.low + step);
      from(position + 1);
    }
  };
  from(0);
}

Value worst_of(Graph& graph, Op op, Value term) {
  if (term->is_integer())
    return graph.integer(op == Op::minimum ? term->range.high : term->range.low);
  return graph.real(op == Op::minimum ? HUGE_VAL : -HUGE_VAL, term->kind);
}

Value combined(Graph& graph, Op op, std::vector<Value> terms) {
  return in_pairs(std::move(terms), [&](Value a, Value b) { return graph.make(op, {a, b}); });
}

Node reduction_with_range(Graph& graph, Op op, const std::vector<int>& bound, Value term) {
  Node node{.op = Op::reduce, .operands = {term}, .attribute = Reduction{op, bound}};
  const bool whole =
      std::ranges::any_of(bound, [&](int each) { return graph.variables[each].axis != none; });
  if (whole || !term->is_integer() || (op != Op::add && op != Op::multiply) ||
      points(graph, bound).high * std::ssize(nodes_under({term})) > max_nodes_examined) {
    return node;
  }
  node.range = op == Op::add ? Range{0, 0} : Range{1, 1};
  for_each_point(graph, bound, [&](const Replacements& point) {
    const Range own = replaced(graph, term, point)->range;
    node.range = op == Op::add ? node.range + own : node.range * own;
  });
  if (!narrowest_type(node.range)) throw Overflow();
  return node.range.size() == 1 ? Node{.op = Op::constant, .range = node.range} : node;
}

}  // namespace halation::compiler
