#include "compiler/planner/hoist.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/steps.h"
#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

bool has(const std::vector<int>& items, int item) {
  return std::ranges::find(items, item) != items.end();
}

class Hoister {
 public:
  Hoister(PlannedGraph& graph, const Array& parent) : graph_(graph), parent_(&parent) {}

  Value hoisted(Value node) {
    std::vector<int> kept, reduced, looped;
    for (const int variable : node->variables) kept.push_back(graph_.variables[variable].axis);
    bool is_whole = false;
    for (const int variable : node->bound()) {
      const int axis = graph_.variables[variable].axis;
      is_whole |= axis != none;
      if (axis == none || graph_.is_channel(axis)) {
        looped.push_back(variable);
      } else {
        reduced.push_back(axis);
      }
    }
    if (!is_whole || has(kept, none) || kept.size() > limits::rank) return node;

    std::vector<int> all = kept;
    all.insert(all.end(), reduced.begin(), reduced.end());
    all = in_memory_order(graph_, all, node->operands, kept);
    const auto along =
        std::find_if(all.rbegin(), all.rend(), [&](int axis) { return !graph_.is_channel(axis); });
    const bool is_shared =
        along != all.rend() && has(reduced, *along) && range_of(HALATION_I64).contains(node->range);
    const auto op = node->reduction().op;
    static const std::map<Op, std::string> names{
        {Op::add, "sum"}, {Op::multiply, "prod"}, {Op::minimum, "min"}, {Op::maximum, "max"}};
    Array array{Map{node}, parent_->name + "." + names.at(op), parent_->span};
    array.needs = parent_->needs;
    array.range = node->range;
    std::ranges::copy_if(all, std::back_inserter(array.axes),
                         [&](int axis) { return has(kept, axis); });
    if (!is_shared) {
      array.type = type_of(node);
      return read_of(array);
    }
    std::erase_if(all, [&](int axis) { return !has(reduced, axis); });
    array.definition = Reduce{
        looped.empty() ? node->operands[0] : graph_.reduce(op, looped, node->operands[0]), op, all};
    array.type = node->is_integer() ? HALATION_I64 : HALATION_F64;
    return graph_.convert(read_of(array), node->kind);
  }

 private:
  Value read_of(const Array& array) {
    return graph_.make(Op::read, graph_.indices(array.axes), ArrayId{graph_.add_array(array)});
  }

  PlannedGraph& graph_;
  const Array* parent_;
};

}  // namespace

std::vector<int> in_memory_order(const PlannedGraph& graph, std::vector<int> axes,
                                 const std::vector<Value>& formulas, const std::vector<int>& kept) {
  std::vector<int> model;
  for (const Value node : nodes_under(formulas)) {
    if (node->op != Op::read) continue;
    std::vector<int> order;
    for (const Value index : node->operands) {
      for (const int variable : index->variables) {
        const int axis = graph.variables[variable].axis;
        if (has(axes, axis) && !has(order, axis)) order.push_back(axis);
      }
    }
    // Where there is a choice, vectors lie along an axis that is kept.
    const bool ties = !order.empty() && order.size() == model.size() && has(kept, order.back());
    if (order.size() > model.size() || ties) model = order;
  }
  std::ranges::stable_sort(axes, {}, [&](int axis) {
    const auto place = std::ranges::find(model, axis);
    return std::pair(graph.is_channel(axis), place == model.end() ? -1 : place - model.begin());
  });
  return axes;
}

void hoist_reductions(PlannedGraph& graph) {
  rewrite_reductions(
      graph, [&](const Array& parent, Value node) { return Hoister(graph, parent).hoisted(node); });
  prepare_steps(graph);
}

}  // namespace halation::compiler
