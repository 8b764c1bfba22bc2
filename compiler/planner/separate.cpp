#include "compiler/planner/separate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/steps.h"
#include "compiler/syntax/limits.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

using tuning::pipeline::placement::max_separated_weights;

struct Factors {
  std::vector<double> column, row;
};

// Whole weights get whole factors.
std::optional<Factors> factors_of(const std::vector<double>& weights, size_t columns) {
  const auto magnitude = [](double weight) { return std::abs(weight); };
  const size_t pivot = std::ranges::max_element(weights, {}, magnitude) - weights.begin();
  if (weights[pivot] == 0 || !(std::abs(weights[pivot]) < 0x1p26)) return std::nullopt;
  const auto first = weights.begin() + static_cast<ptrdiff_t>(pivot - (pivot % columns));
  Factors factors{{}, {first, first + static_cast<ptrdiff_t>(columns)}};
  const bool whole =
      std::ranges::all_of(weights, [](double each) { return each == std::floor(each); });
  if (whole) {
    int64_t common = 0;
    for (const double each : factors.row) common = std::gcd(common, static_cast<int64_t>(each));
    for (double& each : factors.row) each /= std::copysign(common, weights[pivot]);
  }
  for (size_t index = pivot % columns; index < weights.size(); index += columns) {
    factors.column.push_back(weights[index] / factors.row[pivot % columns]);
  }
  for (size_t index = 0; index < weights.size(); ++index) {
    const double product = factors.column[index / columns] * factors.row[index % columns];
    const double allowed = whole ? 0 : 0x1p-50 * std::abs(product);
    if (!(std::abs(product - weights[index]) <= allowed)) return std::nullopt;
  }
  return factors;
}

class Separator {
 public:
  Separator(PlannedGraph& graph, const Array& parent) : graph_(graph), parent_(&parent) {}

  Value rewritten(Value node) {
    const Value split = separated(node);
    return split != nullptr ? split : node;
  }

 private:
  [[nodiscard]] bool is_weight(Value factor, const std::vector<int>& bound) const {
    return std::ranges::includes(std::set(bound.begin(), bound.end()), factor->variables) &&
           std::ranges::none_of(nodes_under({factor}), [&](Value node) {
             return node->op == Op::param || node->op == Op::extent || node->op == Op::border ||
                    node->op == Op::inside ||
                    (node->op == Op::read && !graph_.arrays[node->array()].is<Table>());
           });
  }

  // Returns the term without its constant weights.
  Value unweighted(Value term, const std::vector<int>& bound, std::vector<Value>& weights) const {
    while (term->op == Op::multiply) {
      const int side = is_weight(term->operands[0], bound) ? 0 : 1;
      if (!is_weight(term->operands[side], bound)) break;
      weights.push_back(term->operands[side]);
      term = term->operands[1 - side];
    }
    return term;
  }

  // The one index that moves with the variable, as y + j does, under its border.
  [[nodiscard]] static Value moving_index(Value term, int variable) {
    Value found = nullptr;
    for (const Value node : nodes_under({term})) {
      if (node->op == Op::reduce) return nullptr;
      if (node->op != Op::border || !node->variables.contains(variable)) continue;
      if (found != nullptr || node->reads) return nullptr;
      found = node;
    }
    return found;
  }

  Value weighted(Value term, const std::vector<double>& weights, int variable) {
    const auto number = [&](double weight) {
      return term->is_integer() ? graph_.integer(static_cast<Wide>(weight))
                                : graph_.real(weight, Kind::f64);
    };
    if (weights.empty()) return term;
    Array table{Table{}, parent_->name + ".weights", parent_->span};
    table.axes = {graph_.add_axis(table.name, std::ssize(weights))};
    table.range = number(weights[0])->range;
    std::vector<Value>& entries = table.as<Table>().entries;
    for (const double weight : weights) {
      entries.push_back(number(weight));
      table.range = hull(table.range, entries.back()->range);
    }
    table.type =
        term->is_integer() ? narrowest_type(table.range).value_or(HALATION_I64) : HALATION_F64;
    const Value first = graph_.integer(graph_.variables[variable].range.low);
    const Value index = graph_.make(Op::subtract, {graph_.variable(variable), first});
    const Value weight = graph_.make(Op::read, {index}, ArrayId{graph_.add_array(table)});
    return graph_.make(Op::multiply, {term, graph_.convert(weight, term->kind)});
  }

  std::optional<Factors> split_weights(const std::vector<Value>& weights, int down, int across) {
    if (weights.empty()) return Factors{};
    if (graph_.count(down) * graph_.count(across) > max_separated_weights) return std::nullopt;
    const Value weight = combined(graph_, Op::multiply, weights);
    std::vector<double> all;
    for_each_point(graph_, {down, across}, [&](const Replacements& point) {
      const Value value = replaced(graph_, weight, point);
      all.push_back(value->is_constant() ? value->number() : NAN);
    });
    return factors_of(all, graph_.count(across));
  }

  Value separated(Value node) {
    const auto is_range = [&](int variable) {
      return graph_.variables[variable].axis == none && graph_.count(variable) > 1;
    };
    if (node->bound().size() != 2 || !std::ranges::all_of(node->bound(), is_range)) return nullptr;
    const auto op = node->reduction().op;
    std::vector<Value> weights;
    const Value term =
        op == Op::add ? unweighted(node->operands[0], node->bound(), weights) : node->operands[0];
    int down = node->bound()[0];
    int across = node->bound()[1];
    Value row = moving_index(term, down);
    Value column = moving_index(term, across);
    // The sum of a row's magnitudes must fit too, whatever the weights.
    if (op == Op::multiply || row == nullptr || column == nullptr ||
        !range_of(HALATION_I64).contains(term->range * Range{-(1 << 30), 1 << 30})) {
      return nullptr;
    }
    const auto place = [&](int axis) { return std::ranges::find(parent_->axes, axis); };
    if (place(row->axis()) > place(column->axis())) {
      std::swap(down, across);
      std::swap(row, column);
    }
    if (row->variables.contains(across)) return nullptr;

    const Value inside = graph_.make(Op::inside, row->operands, AxisId{row->axis()});
    const auto on_row = [&](Value index, int is_inside) {
      Replacements changes{{row, index}};
      if (!inside->is_constant()) changes[inside] = graph_.integer(is_inside);
      return replaced(graph_, term, changes);
    };
    const Value own = graph_.index(row->axis());
    const std::set<int> others = on_row(graph_.integer(0), 1)->variables;
    if (others.contains(down) || others.contains(own->variable())) return nullptr;
    const Value within = on_row(own, 1);
    const Value without = on_row(own, 0);
    if (without != within && without->variables.contains(own->variable())) return nullptr;

    Array rows{Map{}, parent_->name + ".rows", parent_->span};
    std::vector<Value> indices;
    for (const int axis : parent_->is<Map>() ? parent_->axes : traits_of(*parent_).reduced) {
      if (!within->variables.contains(graph_.axes[axis].variable)) continue;
      rows.axes.push_back(axis);
      indices.push_back(axis == row->axis() ? row : graph_.index(axis));
    }
    const std::optional<Factors> factors = split_weights(weights, down, across);
    if (!factors || rows.axes.size() + 1 != within->variables.size() ||
        rows.axes.size() > limits::rank) {
      return nullptr;
    }
    const Value body = along(op, across, weighted(within, factors->row, across));
    rows.definition = Map{body};
    rows.type = type_of(body);
    rows.range = body->range;
    rows.needs = parent_->needs;
    Value line = graph_.make(Op::read, indices, ArrayId{graph_.add_array(rows)});
    if (without != within) {
      line = graph_.make(
          Op::select, {inside, line, along(op, across, weighted(without, factors->row, across))});
    }
    Node whole = *node;
    whole.attribute = Reduction{op, {down}};
    whole.operands = {weighted(line, factors->column, down)};
    return graph_.make(whole);
  }

  Value along(Op op, int variable, Value term) {
    return graph_.make(reduction_with_range(graph_, op, {variable}, term));
  }

  PlannedGraph& graph_;
  const Array* parent_;
};

}  // namespace

void separate_windows(PlannedGraph& graph) {
  rewrite_reductions(graph, [&](const Array& parent, Value node) {
    return Separator(graph, parent).rewritten(node);
  });
}

}  // namespace halation::compiler
