#include "compiler/planner/hoist.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

using Role = Array::Role;

bool has(const std::vector<int>& items, int item) {
  return std::ranges::find(items, item) != items.end();
}

// As the largest array that the formulas read has them. Others come first, and channels last.
std::vector<int> in_memory_order(const Graph& graph, std::vector<int> axes,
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
    return std::pair(graph.axes[axis].channel, place == model.end() ? -1 : place - model.begin());
  });
  return axes;
}

class Hoister {
 public:
  Hoister(Graph& graph, const Array& parent) : graph_(graph), parent_(&parent) {}

  Value hoisted(Value node) {
    std::vector<int> kept, reduced, looped;
    for (const int variable : node->variables) kept.push_back(graph_.variables[variable].axis);
    bool is_whole = false;
    for (const int variable : node->bound) {
      const int axis = graph_.variables[variable].axis;
      is_whole |= axis != none;
      if (axis == none || graph_.axes[axis].channel) {
        looped.push_back(variable);
      } else {
        reduced.push_back(axis);
      }
    }
    if (!is_whole || has(kept, none) || kept.size() > limits::rank) return node;

    std::vector<int> all = kept;
    all.insert(all.end(), reduced.begin(), reduced.end());
    all = in_memory_order(graph_, all, node->operands, kept);
    const auto along = std::find_if(all.rbegin(), all.rend(),
                                    [&](int axis) { return !graph_.axes[axis].channel; });
    const bool folds =
        along != all.rend() && has(reduced, *along) && range_of(HALATION_I64).contains(node->range);
    const auto op = static_cast<Op>(node->id);
    static const std::map<Op, std::string> names{
        {Op::add, "sum"}, {Op::multiply, "prod"}, {Op::minimum, "min"}, {Op::maximum, "max"}};
    Array array = part(folds ? Role::fold : Role::stage, names.at(op), {});
    for (const int axis : all) {
      if (has(kept, axis)) array.axes.push_back(axis);
      if (folds && has(reduced, axis)) array.reduced.push_back(axis);
    }
    array.range = node->range;
    if (!folds) {
      array.body = node;
      array.type = type_of(node);
      return read_of(array);
    }
    array.fold = op;
    array.body = looped.empty() ? node->operands[0] : graph_.reduce(op, looped, node->operands[0]);
    array.type = node->is_integer() ? HALATION_I64 : HALATION_F64;
    return graph_.convert(read_of(array), node->kind);
  }

 private:
  [[nodiscard]] Array part(Role role, const std::string& name, const std::vector<int>& axes) const {
    Array array{role, parent_->name + "." + name, parent_->span, axes};
    array.needs = parent_->needs;
    return array;
  }

  Value read_of(const Array& array) {
    return graph_.make(Op::read, graph_.indices(array.axes), graph_.add_array(array));
  }

  Graph& graph_;
  const Array* parent_;
};

// An output that only repeats a fold is that fold, which saves a kernel.
void promote_reductions(Graph& graph) {
  std::map<int, std::set<int>> readers;
  for (const int array : graph.order()) {
    for (const Value node : nodes_under(graph.arrays[array])) {
      if (node->op == Op::read) readers[node->id].insert(array);
    }
  }
  for (Array& array : graph.arrays) {
    if (!array.output || array.body->op != Op::read) continue;
    const Array fold = graph.arrays[array.body->id];
    if (fold.role != Role::fold || fold.type != array.type || fold.axes != array.axes ||
        array.body->operands != graph.indices(array.axes) || readers[array.body->id].size() > 1) {
      continue;
    }
    array.role = Role::fold;
    array.body = fold.body;
    array.key = fold.key;
    array.fold = fold.fold;
    array.reduced = fold.reduced;
  }
}

}  // namespace

void hoist_reductions(Graph& graph) {
  rewrite_reductions(
      graph, [&](const Array& parent, Value node) { return Hoister(graph, parent).hoisted(node); });
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    if (array.key != nullptr) {
      array.reduced = in_memory_order(graph, array.reduced, {array.key, array.body}, {});
    } else if (array.role == Role::scan && !array.body->is_integer()) {
      array.body = graph.convert(array.body, Kind::f64);
    }
  }
  promote_reductions(graph);
}

}  // namespace halation::compiler
