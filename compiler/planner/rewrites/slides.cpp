#include "compiler/planner/rewrites/slides.h"

#include <algorithm>

#include "compiler/ir/affine.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/stages.h"

namespace halation::compiler {
namespace {

// Whether the value has either variable anywhere but under these nodes.
bool has_elsewhere(Value value, const std::vector<Value>& nodes, int first, int second) {
  const auto is_given = [&](Value node) { return std::ranges::count(nodes, node) > 0; };
  return std::ranges::any_of(nodes_under({value}, is_given), [&](Value node) {
    return node->op == Op::variable && (node->variable() == first || node->variable() == second);
  });
}

// Those that may pass the ends of their axis, each with that axis.
std::vector<std::pair<Value, int>> open_indices(const Graph& graph, Value node) {
  if (node->op == Op::border || node->op == Op::inside) return {{node->operands[0], node->axis()}};
  std::vector<std::pair<Value, int>> found;
  for (size_t position = 0; node->op == Op::read && position < node->operands.size(); ++position) {
    const Array& array = graph.arrays[node->array()];
    if (array.unbounded.contains(array.axes[position]))
      found.emplace_back(node->operands[position], array.axes[position]);
  }
  return found;
}

// The value takes the variable through one border alone. So it is a stage like any other, which is
// read through that border, and may be stored.
struct Bordered {
  Value border, inside;
  Value fill;  // under a constant border
};

std::optional<Bordered> bordered(PlannedGraph& graph, Value value, int variable) {
  std::vector<Value> borders;
  std::ranges::copy_if(nodes_under({value}), std::back_inserter(borders), [&](Value node) {
    return node->op == Op::border && node->variables.contains(variable);
  });
  if (borders.size() != 1 || borders[0]->reads ||
      !std::ranges::includes(value->variables, borders[0]->variables)) {
    return std::nullopt;
  }
  const Value border = borders[0];
  const int axis = border->axis();
  const Value inside = graph.make(Op::inside, border->operands, AxisId{axis});
  if (inside->is_constant() ||
      has_elsewhere(value, {border, inside}, variable, graph.axes[axis].variable)) {
    return std::nullopt;
  }
  // Nor may the stage keep an image's axis that the border moves with: it would be a stack of
  // images.
  const auto is_kept = [&](int other) {
    return graph.runs_along_image(other) && has_elsewhere(value, {border, inside}, other, other);
  };
  if (std::ranges::any_of(border->variables, is_kept)) return std::nullopt;
  const Value outside = replaced(graph, value, {{inside, graph.integer(0)}});
  if (outside == value) return Bordered{border, inside, nullptr};
  if (!outside->variables.empty()) return std::nullopt;
  return Bordered{border, inside, outside};
}

}  // namespace

std::optional<Slide> slide_of(const PlannedGraph& graph, Value term, int variable) {
  Slide slide{variable, none, 0, {}};
  const auto is_fixed = [&](int each) { return !graph.runs_along_image(each); };
  for (const Value node : nodes_under({term})) {
    for (const auto& [index, axis] : open_indices(graph, node)) {
      if (!index->variables.contains(variable)) continue;
      if (slide.axis == none) slide.axis = axis;
      if (axis != slide.axis || slope_along(graph, index, axis) != 1) return std::nullopt;
      for (const auto& [part, factor] : linear(index).terms) {
        if (part->op == Op::variable && part->variable() == variable) {
          if (slide.sign == 0) slide.sign = factor > 0 ? 1 : -1;
          if (factor != slide.sign) return std::nullopt;
        } else if (!is_index_of(graph, part, axis) &&
                   (part->variables.contains(variable) ||
                    !std::ranges::all_of(part->variables, is_fixed))) {
          return std::nullopt;
        }
      }
      slide.indices.push_back(index);
    }
  }
  if (slide.sign == 0 || magnitudes(graph.variables[variable].range).high > farthest_offset / 2 ||
      has_elsewhere(term, slide.indices, variable, graph.axes[slide.axis].variable)) {
    return std::nullopt;
  }
  return slide;
}

Value slid(Graph& graph, Value term, const Slide& slide, Wide offset) {
  Replacements moved;
  for (const Value index : slide.indices) {
    Linear sum = linear(index);
    sum.add(graph.variable(slide.variable), -slide.sign);
    for (Linear::Term& each : sum.terms) {
      if (is_index_of(graph, each.part, slide.axis)) each.part = graph.unbounded(slide.axis);
    }
    sum.constant += offset;
    moved[index] = value_of(graph, sum);
  }
  return rewritten_from_top(
      graph, term, [&](Value node) { return moved.contains(node) ? moved.at(node) : nullptr; });
}

Value from_stage(PlannedGraph& graph, const Array& parent, const std::string& name, Value value,
                 const std::vector<int>& variables) {
  std::map<int, Value> indices;
  Value present = graph.integer(1);
  Value fill = nullptr;
  for (const int variable : variables) {
    if (!value->variables.contains(variable)) continue;
    const std::optional<Bordered> found = bordered(graph, value, variable);
    if (found && (fill == nullptr || found->fill == nullptr || found->fill == fill)) {
      const int axis = found->border->axis();
      if (!indices.emplace(axis, found->border).second) return nullptr;
      value = replaced(graph, value,
                       {{found->border, graph.index(axis)}, {found->inside, graph.integer(1)}});
      if (found->fill == nullptr) continue;
      present = graph.make(Op::minimum, {present, found->inside});
      fill = found->fill;
      continue;
    }
    const std::optional<Slide> slide = slide_of(graph, value, variable);
    if (!slide || indices.contains(slide->axis)) return nullptr;
    Linear index;
    for (const auto& [part, factor] : linear(slide->indices[0]).terms) {
      if (is_index_of(graph, part, slide->axis) || part == graph.variable(variable))
        index.add(part, factor);
    }
    indices[slide->axis] = value_of(graph, index);
    value = slid(graph, value, *slide, 0);
  }
  if (indices.empty()) return nullptr;
  const Value read = staged(graph, parent, name, value, indices);
  return read == nullptr || fill == nullptr ? read : graph.make(Op::select, {present, read, fill});
}

}  // namespace halation::compiler
