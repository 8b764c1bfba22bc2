// A recurrence runs in one of two ways.
//
//   By slices   A map's kernel computes one slice across the axis at a time, with its stages fused.
//               That serves any formula, and gives the CPU whole vectors unless rows lie along it.
//   By lines    One kernel runs along the axis, for many lines side by side. No line may read
//               another. It has no loop but that one, so what needs any is stored first.
#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/expansions.h"
#include "compiler/planner/rewrites/stages.h"
#include "compiler/planner/steps.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

bool couples_lines(PlannedGraph& graph, const Array& array, Value node) {
  const int along = array.as<Recurrence>().axis;
  const bool is_past = node->op == Op::read && graph.arrays[node->array()].is<Past>();
  for (size_t position = 0; position < array.axes.size(); ++position) {
    const int axis = array.axes[position];
    if (is_past && axis != along && node->operands[position] != graph.index(axis)) return true;
    if (node->recurs && std::ranges::count(node->bound(), graph.axes[axis].variable) > 0)
      return true;
  }
  return false;
}

bool has_short_loops(const Graph& graph, const std::vector<Value>& nodes) {
  Wide copies = 1;
  for (const Value node : nodes) {
    if (node->op != Op::reduce || !node->recurs) continue;
    const Range count = points(graph, node->bound());
    copies *= count.high;
    if (count.size() > 1 || copies > tuning::pipeline::placement::max_line_terms) return false;
  }
  return true;
}

class LineFormula {
 public:
  LineFormula(PlannedGraph& graph, const Array& array) : graph_(graph), array_(array) {}

  Value visit(Value node) {
    if (const auto known = done_.find(node); known != done_.end()) return known->second;
    const Value result = translate(node);
    return done_[node] = result;
  }

 private:
  [[nodiscard]] bool needs_kernel(Value value) const {
    return std::ranges::any_of(nodes_under({value}), [&](Value node) {
      return node->op == Op::reduce ||
             (node->op == Op::read && graph_.arrays[node->array()].is<Map>());
    });
  }

  Value translate(Value node) {
    if (!node->recurs && needs_kernel(node)) {
      const Value read = staged(graph_, array_, "terms", node);
      graph_.kept_in_memory.insert(read->array());
      return read;
    }
    // A look-up by the line's own value.
    if (node->op == Op::read && graph_.arrays[node->array()].is<Map>()) {
      const std::vector<int> axes = graph_.arrays[node->array()].axes;
      Array copy = graph_.arrays[node->array()].plain_copy();
      copy.definition = Map{graph_.make(Op::read, graph_.indices(axes), node->attribute)};
      copy.name = array_.name + ".table";
      const int id = graph_.add_array(copy);
      graph_.kept_in_memory.insert(id);
      return visit_operands(graph_.make(Op::read, node->operands, ArrayId{id}));
    }
    if (node->op != Op::reduce) return visit_operands(node);
    std::vector<Value> terms;
    for_each_point(graph_, node->bound(), [&](const Replacements& point) {
      terms.push_back(visit(replaced(graph_, node->operands[0], point)));
    });
    Value all = combined(graph_, node->reduction().op, terms);
    if (node->range == range_of(HALATION_I64)) all = graph_.make(Op::wrap, {all});
    return all->is_integer() ? graph_.within(all, node->range) : all;
  }

  Value visit_operands(Value node) {
    return expanded(graph_, rebuilt(graph_, node, [&](Value operand) { return visit(operand); }));
  }

  PlannedGraph& graph_;
  const Array& array_;
  Replacements done_;
};

}  // namespace

StepTraits traits_of(const Array& array, const Recurrence& recurrence) {
  return {.kind = HALATION_PROGRAM_RECURRENCE, .kept = array.axes, .stepped = recurrence.axis};
}

void plan_recurrences(PlannedGraph& graph) {
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    if (!array.is<Recurrence>()) continue;
    auto& own = array.as<Recurrence>();
    const std::vector<Value> nodes = nodes_under(array);
    own.is_coupled =
        std::ranges::any_of(nodes, [&](Value node) { return couples_lines(graph, array, node); });
    const bool crosses_rows =
        std::ranges::find(array.axes, own.axis) - array.axes.begin() < graph.dense_position(id);
    own.is_by_lines =
        !own.is_coupled && (graph.on_cuda || !crosses_rows) && has_short_loops(graph, nodes);
    if (own.is_by_lines) own.body = LineFormula(graph, array).visit(own.body);
  }
}

}  // namespace halation::compiler
