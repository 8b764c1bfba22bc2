#include "compiler/planner/hoist.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/steps.h"
#include "compiler/syntax/limits.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

bool has(const std::vector<int>& items, int item) {
  return std::ranges::find(items, item) != items.end();
}

// A reduction's axes and variables.
struct Sides {
  std::vector<int> kept = {}, reduced = {}, looped = {};
  std::vector<int> all = {};  // the kept and the reduced, in the order of memory
  bool is_whole = false;
};

Sides sides_of(const PlannedGraph& graph, Value node) {
  Sides sides;
  for (const int variable : node->variables)
    sides.kept.push_back(graph.is_range(variable) ? none : graph.variables[variable].axis);
  for (const int variable : node->bound()) {
    const int axis = graph.variables[variable].axis;
    sides.is_whole |= !graph.is_range(variable);
    if (graph.is_range(variable) || graph.is_channel(axis)) {
      sides.looped.push_back(variable);
    } else {
      sides.reduced.push_back(axis);
    }
  }
  sides.is_whole &= !has(sides.kept, none) && sides.kept.size() <= limits::rank;
  if (!sides.is_whole) return sides;
  sides.all = sides.kept;
  sides.all.insert(sides.all.end(), sides.reduced.begin(), sides.reduced.end());
  sides.all = in_memory_order(graph, sides.all, node->operands, sides.kept);
  return sides;
}

Value hoisted(PlannedGraph& graph, const Array& parent, Value node) {
  Sides sides = sides_of(graph, node);
  if (!sides.is_whole) return node;
  const auto op = node->reduction().op;
  static const std::map<Op, std::string> names{
      {Op::add, "sum"}, {Op::multiply, "prod"}, {Op::minimum, "min"}, {Op::maximum, "max"}};
  Array array{Map{node}, parent.name + "." + names.at(op), parent.span};
  array.needs = parent.needs;
  array.range = node->range;
  array.type = type_of(node);
  std::ranges::copy_if(sides.all, std::back_inserter(array.axes),
                       [&](int axis) { return has(sides.kept, axis); });
  if (is_shared(graph, node)) {
    std::erase_if(sides.all, [&](int axis) { return !has(sides.reduced, axis); });
    const Value term = node->operands[0];
    array.definition =
        Reduce{sides.looped.empty() ? term : graph.reduce(op, sides.looped, term), op, sides.all};
    array.type = node->is_integer() ? HALATION_I64 : HALATION_F64;
  }
  return graph.convert(
      graph.make(Op::read, graph.indices(array.axes), ArrayId{graph.add_array(array)}), node->kind);
}

}  // namespace

bool is_shared(const PlannedGraph& graph, Value reduction) {
  const Sides sides = sides_of(graph, reduction);
  const auto along = std::find_if(sides.all.rbegin(), sides.all.rend(),
                                  [&](int axis) { return !graph.is_channel(axis); });
  // A CUDA block would have mostly idle threads.
  const Range terms = points(graph, reduction->bound());
  const bool is_short = graph.on_cuda && !sides.kept.empty() && terms.low > 0 &&
                        terms.high <= tuning::pipeline::cuda::max_short_row;
  return along != sides.all.rend() && has(sides.reduced, *along) && !is_short &&
         reduction->operands.size() == 1 && range_of(HALATION_I64).contains(reduction->range);
}

std::vector<int> in_memory_order(const PlannedGraph& graph, std::vector<int> axes,
                                 const std::vector<Value>& formulas, const std::vector<int>& kept) {
  std::vector<int> model;
  for (const Value node : nodes_under(formulas)) {
    if (node->op != Op::read) continue;
    std::vector<int> order;
    for (const Value index : node->operands) {
      // In a[x + i], it is x that runs along the row.
      for (const bool is_kept : {false, true}) {
        for (const int variable : index->variables) {
          const int axis = graph.variables[variable].axis;
          if (has(axes, axis) && !has(order, axis) && has(kept, axis) == is_kept)
            order.push_back(axis);
        }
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
  rewrite_reductions(graph,
                     [&](const Array& parent, Value node) { return hoisted(graph, parent, node); });
  prepare_steps(graph);
}

}  // namespace halation::compiler
