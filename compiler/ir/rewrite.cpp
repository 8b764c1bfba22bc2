#include "compiler/ir/rewrite.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/float_functions.h"
#include "compiler/ir/typing.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::work;

// A range's terms are looked at one by one where that makes no more nodes than this.
constexpr Wide max_nodes_examined = 2000;

// Indices mostly become parts of addresses.
double own_work(const Graph& graph, Value node) {
  if (!node->reads && node->is_integer()) return 0;
  switch (node->op) {
    case Op::constant:
    case Op::within:
    case Op::param: return 0;
    case Op::read:
      return graph.arrays[node->array()].is<Table>() && !node->operands.back()->reads ? 0 : 1;
    case Op::divide: return tuned::divide;
    case Op::floor_divide:
    case Op::modulo:
    case Op::rounded_divide:
      return node->operands[1]->is_constant() ? tuned::constant_divide : tuned::integer_divide;
    case Op::remainder: return tuned::exp;
    case Op::ranked: return tuned::rank_per_operand * static_cast<double>(node->operands.size());
    default: return float_function(node->op) != nullptr ? float_function(node->op)->cost : 1;
  }
}

class Costs {
 public:
  explicit Costs(const Graph& graph) : graph_(&graph) {}

  Cost of(const std::vector<Value>& roots) {
    Cost total;
    std::set<Value> seen;
    std::vector<Value> pending = roots;
    while (!pending.empty()) {
      const Value node = pending.back();
      pending.pop_back();
      if (node == nullptr || !seen.insert(node).second) continue;
      const bool loops = node->op == Op::reduce;
      const double work = own_work(*graph_, node);
      const Cost own = loops ? of_reduction(node) : Cost{work, work};
      total = {total.code + own.code, total.work + own.work};
      if (!loops) pending.insert(pending.end(), node->operands.begin(), node->operands.end());
    }
    return total;
  }

 private:
  Cost of_reduction(Value node) {
    if (const auto known = reductions_.find(node); known != reductions_.end()) return known->second;
    Cost cost = of(node->operands);
    cost = {cost.code + 1, cost.work + 1};
    for (const int variable : std::views::reverse(node->reduction().bound)) {
      const auto count = static_cast<double>(graph_->count(variable));
      if (is_unrolled(count, cost)) cost.code *= count;
      cost.work *= count > 0 ? count : tuned::likely_extent;
    }
    return reductions_[node] = cost;
  }

  const Graph* graph_;
  std::map<Value, Cost> reductions_;
};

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

void rewrite_reductions(Graph& graph, const std::function<Value(const Array&, Value)>& change) {
  Replacements done;
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    const std::function<Value(Value)> visit = [&](Value node) {
      if (const auto known = done.find(node); known != done.end()) return known->second;
      const Value inner = rebuilt(graph, node, visit);
      return done[node] = inner->op == Op::reduce ? change(array, inner) : inner;
    };
    array.change_formulas(visit);
  }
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

Cost cost_of(const Graph& graph, const std::vector<Value>& roots) {
  return Costs(graph).of(roots);
}

bool is_unrolled(double copies, const Cost& each) {
  return copies == 1 || (copies > 0 && copies * each.code <= tuned::max_unrolled);
}

}  // namespace halation::compiler
