#include "compiler/planner/rewrites/constants.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::rewrites;

bool is_known_node(const Graph& graph, Value node) {
  switch (node->op) {
    case Op::param:
    case Op::reduce:
    case Op::extent: return false;
    case Op::variable: return graph.count(node->variable()) > 0;
    case Op::read: return graph.arrays[node->array()].is<Table>();
    case Op::border:
    case Op::inside: return graph.axes[node->axis()].fixed > 0;
    default: return true;
  }
}

// `take` is given each constant, which lasts only until the next.
bool evaluate(Graph& graph, Value value, const std::vector<int>& variables,
              const std::function<void(Value)>& take) {
  const std::vector<Value> nodes = nodes_under({value});
  const Wide count = points(graph, variables).low;
  if (!is_known_formula(graph, value) || count == 0 ||
      count * std::ssize(nodes) > tuned::max_evaluated ||
      !std::ranges::includes(std::set(variables.begin(), variables.end()), value->variables)) {
    return false;
  }
  Graph scratch = graph.scratch();
  for (int64_t point = 0; point < count; ++point) {
    scratch.forget_nodes();
    Replacements known;
    for (int64_t rest = point; const int variable : std::views::reverse(variables)) {
      known[graph.variable(variable)] =
          scratch.integer(graph.variables[variable].range.low + (rest % graph.count(variable)));
      rest /= graph.count(variable);
    }
    const Value result = replaced(scratch, value, std::move(known));
    if (!result->is_constant()) return false;
    take(result);
  }
  return true;
}

}  // namespace

bool is_known_formula(const Graph& graph, Value value) {
  return std::ranges::all_of(value->variables, [&](int each) { return graph.count(each) > 0; }) &&
         std::ranges::all_of(nodes_under({value}),
                             [&](Value node) { return is_known_node(graph, node); });
}

std::vector<Value> values_of(Graph& graph, Value value, const std::vector<int>& variables) {
  std::vector<Value> all;
  if (points(graph, variables).high > tuned::max_weights || variables.size() > limits::rank ||
      !evaluate(graph, value, variables, [&](Value each) { all.push_back(graph.make(*each)); })) {
    all.clear();
  }
  return all;
}

Value folded_reduction(Graph& graph, Value node) {
  if (node->op != Op::reduce || node->operands.size() > 1 || !node->variables.empty() ||
      node->reduction().op != Op::add || node->range == range_of(HALATION_I64)) {
    return nullptr;
  }
  Wide whole = 0;
  long double real = 0;
  const bool is_known = evaluate(graph, node->operands[0], node->bound(), [&](Value term) {
    whole += term->range.low;
    real += term->real;
  });
  if (!is_known) return nullptr;
  return node->is_integer() ? graph.integer(whole)
                            : graph.real(static_cast<double>(real), node->kind);
}

std::vector<Value> weighed_terms(Graph& graph, Value window) {
  const std::vector<int> bound = window->bound();
  const std::set<int> own(bound.begin(), bound.end());
  const auto is_weight = [&](Value node) {
    return !node->variables.empty() && std::ranges::includes(own, node->variables) &&
           node->op != Op::variable && is_known_formula(graph, node);
  };
  const auto is_leaf = [&](Value node) {
    return node->op == Op::read || node->op == Op::inside || node->op == Op::reduce ||
           is_weight(node);
  };
  std::vector<Value> weights;
  std::vector<std::vector<Value>> columns;
  for (const Value node : nodes_under(window->operands, is_leaf)) {
    std::vector<Value> values =
        is_weight(node) ? values_of(graph, node, bound) : std::vector<Value>();
    if (values.empty()) continue;
    weights.push_back(node);
    columns.push_back(std::move(values));
  }
  if (weights.empty()) return {};

  const auto size = std::ssize(nodes_under(window->operands));
  std::map<Replacements, Value> known;
  std::vector<Value> terms;
  for (size_t point = 0; point < columns[0].size(); ++point) {
    Replacements values;
    for (size_t each = 0; each < weights.size(); ++each)
      values[weights[each]] = columns[each][point];
    Value& term = known[values];
    if (std::ssize(known) * size > tuned::max_weights) return {};
    if (term == nullptr) term = replaced(graph, window->operands[0], values);
    terms.push_back(term);
  }
  return terms;
}

}  // namespace halation::compiler
