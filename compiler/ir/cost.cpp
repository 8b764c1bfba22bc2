#include "compiler/ir/cost.h"

#include <algorithm>
#include <ranges>

#include "compiler/ir/float_functions.h"
#include "compiler/ir/linear.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::work;

// Indices mostly become parts of addresses.
double own_code(const Graph& graph, Value node) {
  const bool divides = node->op == Op::floor_divide || node->op == Op::modulo;
  if (!node->reads && node->is_integer())
    return divides && !node->variables.empty() && !node->operands[1]->is_constant()
               ? tuned::integer_divide
               : 0;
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

Cost own_cost(const Graph& graph, Value node) {
  const double code = own_code(graph, node);
  if (is_look_up(graph, node)) return {code, tuned::look_up};
  const bool calls_library = node->kind == Kind::f64;
  const bool is_function = float_function(node->op) != nullptr && code >= tuned::exp;
  return {code, is_function && calls_library ? code * tuned::lane_by_lane : code};
}

class Costs {
 public:
  explicit Costs(const Graph& graph) : graph_(&graph) {}

  Cost of(const std::vector<Value>& roots) {
    // Reductions over the same variables are one loop, whose terms share their parts.
    std::map<std::vector<int>, std::vector<Value>> loops;
    Cost total;
    const auto add = [&](const Cost& own) {
      total = {total.code + own.code, total.work + own.work};
    };
    for (const Value node : nodes_under(roots, [](Value each) { return each->op == Op::reduce; })) {
      if (node->op == Op::reduce) {
        loops[node->bound()].push_back(node);
      } else {
        add(own_cost(*graph_, node));
      }
    }
    for (const std::vector<Value>& reductions : std::views::values(loops)) add(of_loop(reductions));
    return total;
  }

 private:
  Cost of_loop(const std::vector<Value>& reductions) {
    if (const auto known = loops_.find(reductions); known != loops_.end()) return known->second;
    std::vector<Value> terms;
    for (const Value node : reductions)
      terms.insert(terms.end(), node->operands.begin(), node->operands.end());
    Cost cost = of(terms);
    const auto states = static_cast<double>(terms.size());
    cost = {cost.code + states, cost.work + states};
    for (const int variable : std::views::reverse(reductions[0]->reduction().bound)) {
      const auto count = static_cast<double>(graph_->count(variable));
      if (is_unrolled(count, cost)) cost.code *= count;
      cost.work *= count > 0 ? count : tuned::likely_extent;
    }
    return loops_[reductions] = cost;
  }

  const Graph* graph_;
  std::map<std::vector<Value>, Cost> loops_;
};

}  // namespace

Cost cost_of(const Graph& graph, const std::vector<Value>& roots) {
  return Costs(graph).of(roots);
}

bool is_unrolled(double copies, const Cost& each) {
  return copies == 1 || (copies > 0 && copies * each.code <= tuned::max_unrolled);
}

bool is_look_up(const Graph& graph, Value node) {
  const auto varies = [&](Value part) {
    return part->reads && std::ranges::any_of(part->variables, [&](int variable) {
             return graph.count(variable) == 0;
           });
  };
  return node->op == Op::read && std::ranges::any_of(node->operands, [&](Value index) {
           if (index->op == Op::border) index = index->operands[0];
           return index->reads &&
                  std::ranges::any_of(linear(index).terms, varies, &Linear::Term::part);
         });
}

}  // namespace halation::compiler
