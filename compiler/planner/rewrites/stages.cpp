#include "compiler/planner/rewrites/stages.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/hoist.h"

namespace halation::compiler {
namespace {

// A stage that is never stored may have more axes than a source's.
constexpr size_t max_rank = limits::rank + 2;

// From 0.
Value step_of(Graph& graph, int variable) {
  return graph.make(Op::subtract,
                    {graph.variable(variable), graph.integer(graph.variables[variable].range.low)});
}

template <class Same>
int found_or_added(Graph& graph, const Array& array, const Same& same) {
  const auto found = std::ranges::find_if(graph.arrays, [&](const Array& other) {
    return other.axes == array.axes && other.type == array.type && same(other);
  });
  return found != graph.arrays.end() ? static_cast<int>(found - graph.arrays.begin())
                                     : graph.add_array(array);
}

}  // namespace

void note(PlannedGraph& graph, const Array& parent, const std::string& text) {
  const Note own{parent.stage_name(), text};
  if (std::ranges::count(graph.notes, own) == 0) graph.notes.push_back(own);
}

bool is_small(const PlannedGraph& graph, const Array& array) {
  Range elements{1, 1};
  for (const int axis : array.axes)
    elements = elements * Range{0, graph.is_open(axis) ? 0 : graph.axes[axis].fixed};
  return elements.high > 0 && elements.high <= (1 << 16);
}

bool is_weight(const PlannedGraph& graph, Value value) {
  return !value->recurs && std::ranges::none_of(value->variables, [&](int each) {
    return graph.runs_along_image(each);
  }) && std::ranges::all_of(nodes_under({value}), [&](Value node) {
    return node->op != Op::read || is_small(graph, graph.arrays[node->array()]);
  });
}

bool is_window(const Graph& graph, Value node) {
  return node->op == Op::reduce && node->operands.size() == 1 &&
         std::ranges::all_of(node->bound(),
                             [&](int variable) { return graph.variables[variable].axis == none; });
}

int added_axis(PlannedGraph& graph, int64_t extent, int nth) {
  const std::string name = "k" + std::string(nth + 1, '\'');
  const auto found = std::ranges::find_if(
      graph.axes, [&](const Axis& axis) { return axis.name == name && axis.fixed == extent; });
  return found != graph.axes.end() ? static_cast<int>(found - graph.axes.begin())
                                   : graph.add_axis(name, extent);
}

Value staged(PlannedGraph& graph, const Array& parent, const std::string& name, Value body,
             const std::map<int, Value>& indices) {
  if (body->variables.size() > max_rank) return nullptr;
  Array stage{Map{}, parent.stage_name() + '.' + name, parent.span};
  std::map<int, Value> place = indices;
  std::vector<int> own;
  Replacements ranges;
  for (const int variable : body->variables) {
    int axis = graph.variables[variable].axis;
    if (axis != none) {
      own.push_back(axis);
      place.try_emplace(axis, graph.variable(variable));
      continue;
    }
    int nth = 0;
    do {
      axis = added_axis(graph, graph.count(variable), nth++);
    } while (place.contains(axis) || body->variables.contains(graph.axes[axis].variable));
    stage.axes.push_back(axis);
    place[axis] = step_of(graph, variable);
    ranges[graph.variable(variable)] = graph.make(
        Op::add, {graph.index(axis), graph.integer(graph.variables[variable].range.low)});
  }
  const auto rank = [&](int axis) { return std::ranges::find(parent.axes, axis); };
  if (std::ranges::all_of(own, [&](int axis) { return rank(axis) != parent.axes.end(); })) {
    std::ranges::sort(own, {}, rank);
  } else {
    own = in_memory_order(graph, own, {body}, {});
  }
  stage.axes.insert(stage.axes.end(), own.begin(), own.end());

  body = replaced(graph, body, ranges);
  for (const Value node : nodes_under({body})) {
    if (node->op == Op::unbounded)
      stage.unbounded.insert(graph.variables[node->operands[0]->variable()].axis);
  }
  stage.definition = Map{body};
  stage.type = type_of(body);
  stage.range = body->range;
  stage.needs = parent.needs;
  const int id = found_or_added(graph, stage, [&](const Array& other) {
    return other.is<Map>() && other.as<Map>().body == body && other.name.ends_with('.' + name);
  });
  std::vector<Value> operands;
  operands.reserve(stage.axes.size());
  for (const int axis : stage.axes) operands.push_back(place.at(axis));
  return graph.make(Op::read, operands, ArrayId{id});
}

Value tabled(PlannedGraph& graph, const Array& parent, const std::vector<Value>& entries,
             const std::vector<int>& variables) {
  if (std::ranges::count(entries, entries[0]) == std::ssize(entries)) return entries[0];
  Array table{Table{entries}, parent.stage_name() + ".table", parent.span};
  std::vector<Value> operands;
  for (int nth = 0; const int variable : variables) {
    table.axes.push_back(added_axis(graph, graph.count(variable), nth++));
    operands.push_back(step_of(graph, variable));
  }
  table.range = entries[0]->range;
  for (const Value entry : entries) table.range = hull(table.range, entry->range);
  table.type = entries[0]->is_integer() ? narrowest_type(table.range).value_or(HALATION_I64)
                                        : type_of(entries[0]);
  const int id = found_or_added(graph, table, [&](const Array& other) {
    return other.is<Table>() && other.as<Table>().entries == entries;
  });
  return graph.make(Op::read, operands, ArrayId{id});
}

}  // namespace halation::compiler
