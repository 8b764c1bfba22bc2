#include "compiler/planner/rewrites/factors.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/constants.h"
#include "compiler/planner/rewrites/intervals.h"
#include "compiler/planner/rewrites/stages.h"

namespace halation::compiler {
namespace {

constexpr size_t max_factors = 32;

struct Lines {
  std::vector<double> column, row;
};

// Whole weights get whole factors.
std::optional<Lines> lines_of(const std::vector<double>& weights, size_t columns,
                              double tolerance) {
  const auto magnitude = [](double weight) { return std::abs(weight); };
  const size_t pivot = std::ranges::max_element(weights, {}, magnitude) - weights.begin();
  if (weights[pivot] == 0 || !(std::abs(weights[pivot]) < 0x1p26)) return std::nullopt;
  const auto first = weights.begin() + static_cast<ptrdiff_t>(pivot - (pivot % columns));
  Lines lines{{}, {first, first + static_cast<ptrdiff_t>(columns)}};
  const bool whole =
      std::ranges::all_of(weights, [](double each) { return each == std::floor(each); });
  if (whole) {
    int64_t common = 0;
    for (const double each : lines.row) common = std::gcd(common, static_cast<int64_t>(each));
    for (double& each : lines.row) each /= std::copysign(common, weights[pivot]);
  }
  for (size_t index = pivot % columns; index < weights.size(); index += columns) {
    lines.column.push_back(weights[index] / lines.row[pivot % columns]);
  }
  for (size_t index = 0; index < weights.size(); ++index) {
    const double product = lines.column[index / columns] * lines.row[index % columns];
    const double allowed = whole ? 0 : tolerance * std::abs(product);
    if (!(std::abs(product - weights[index]) <= allowed)) return std::nullopt;
  }
  return lines;
}

class Factoring {
 public:
  Factoring(PlannedGraph& graph, const Array& parent, Kind kind, int variable,
            std::vector<int> others)
      : graph_(graph),
        parent_(&parent),
        kind_(kind),
        variable_(variable),
        others_(std::move(others)) {}

  std::optional<Factors> of(Value term) {
    if (!add(term, false) || !split_constants()) return std::nullopt;
    return factors_;
  }

 private:
  [[nodiscard]] bool has_own(Value value) const { return value->variables.contains(variable_); }
  [[nodiscard]] bool has_both(Value value) const {
    return has_own(value) && std::ranges::any_of(others_, [&](int other) {
             return value->variables.contains(other);
           });
  }

  bool add(Value value, bool divides) {
    if (++visited_ > max_factors) return false;
    const Value a = value->operands.empty() ? nullptr : value->operands[0];
    const bool is_data = !is_weight(graph_, value);
    // A product of two elements stays whole, to be computed once for all the windows that hold it.
    const bool has_weight = std::ranges::any_of(
        value->operands, [&](Value operand) { return !has_own(operand) || holds_weight(operand); });
    if (has_own(value) && (is_data ? has_weight : has_both(value))) {
      // An integer that wraps is no longer its product.
      if (value->op == Op::multiply && value->range != range_of(HALATION_I64))
        return add(a, divides) && add(value->operands[1], divides);
      if (value->op == Op::divide) return add(a, divides) && add(value->operands[1], !divides);
      if (value->op == Op::convert && (a->op == Op::multiply || !is_data) &&
          (a->is_integer() || a->kind < value->kind || !is_data)) {
        return add(a, divides);
      }
    }
    if (is_data || !has_both(value)) {
      (has_own(value) ? factors_.inner : factors_.outer)
          .push_back({graph_.convert(value, kind_), divides});
      return true;
    }
    if (is_known_formula(graph_, value)) {
      constants_.push_back({graph_.convert(value, kind_), divides});
      return true;
    }
    if (value->op == Op::read) return add_stage(value, divides);
    const auto parts = value->op == Op::exp ? addends(a) : std::nullopt;
    return parts && add(graph_.make(Op::exp, {parts->first}), divides) &&
           add(graph_.make(Op::exp, {parts->second}), divides);
  }

  [[nodiscard]] bool holds_weight(Value value) const {
    const auto is_leaf = [](Value node) {
      return node->op != Op::multiply && node->op != Op::divide && node->op != Op::convert;
    };
    return std::ranges::any_of(nodes_under({value}, is_leaf), [&](Value node) {
      return is_leaf(node) && is_weight(graph_, node);
    });
  }

  // Weights that a stage holds have the factors of its formula.
  bool add_stage(Value read, bool divides) {
    const Array& stage = graph_.arrays[read->array()];
    if (!stage.is<Map>()) return false;
    Replacements indices;
    for (size_t position = 0; const Value index : read->operands)
      indices[graph_.index(stage.axes[position++])] = index;
    // A reduction there could take the window's variables for its own.
    const bool binds = std::ranges::any_of(nodes_under(stage), [](Value node) {
      return node->op == Op::reduce && !node->variables.empty();
    });
    return !binds && add(replaced(graph_, stage.as<Map>().body, indices), divides);
  }

  // Two that add up to the value, of which only the first has the variable. Their signs are alike,
  // so that neither's exp() overflows where the other's is 0.
  std::optional<std::pair<Value, Value>> addends(Value value) {
    if (++visited_ > max_factors || value->operands.empty()) return std::nullopt;
    Value a = value->operands.front();
    Value b = value->operands.back();
    const auto each = [&](Value sum, const auto& change) -> std::optional<std::pair<Value, Value>> {
      const auto parts = addends(sum);
      if (!parts) return std::nullopt;
      return std::pair(change(parts->first), change(parts->second));
    };
    const auto is_scale = [&](Value factor) {
      return !has_own(factor) && std::ranges::none_of(others_, [&](int other) {
        return factor->variables.contains(other);
      });
    };
    if (value->op == Op::convert)
      return each(a, [&](Value part) { return graph_.convert(part, value->kind); });
    if (value->op == Op::cast &&
        value->type() == (kind_ == Kind::f64 ? HALATION_F64 : HALATION_F32))
      return each(a, [&](Value part) { return graph_.make(Op::cast, {part}, value->type()); });
    if (value->op == Op::multiply && is_scale(a)) std::swap(a, b);
    if ((value->op == Op::multiply || value->op == Op::divide) && is_scale(b))
      return each(a, [&](Value part) { return graph_.make(value->op, {part, b}); });
    if (value->op != Op::add && value->op != Op::subtract) return std::nullopt;
    if (value->op == Op::subtract)
      b = graph_.make(Op::multiply, {b, graph_.convert(graph_.integer(-1), b->kind)});
    if (sign_of(a) == 0 || sign_of(a) != sign_of(b)) return std::nullopt;
    if (has_own(b)) std::swap(a, b);
    if (has_own(b)) return std::nullopt;
    if (!has_both(a)) return std::pair(a, b);
    const auto parts = addends(a);
    if (!parts) return std::nullopt;
    return std::pair(parts->first, graph_.make(Op::add, {parts->second, b}));
  }

  // Known weights are a column times a row, or not, whatever formula gave them.
  bool split_constants() {
    if (constants_.empty()) return true;
    std::vector<int> variables = others_;
    variables.push_back(variable_);
    const std::vector<Value> values = values_of(graph_, product_of(graph_, constants_), variables);
    if (values.empty()) return false;
    std::vector<double> weights(values.size());
    std::ranges::transform(values, weights.begin(), &Node::number);
    // Less than the sum's own roundings may come to.
    const double roundings = std::clamp(static_cast<double>(weights.size()) / 8, 1.0, 64.0);
    const std::optional<Lines> lines = lines_of(
        weights, graph_.count(variable_), roundings * (kind_ == Kind::f32 ? 0x1p-24 : 0x1p-51));
    if (!lines) return false;
    const auto table = [&](const std::vector<double>& line, const std::vector<int>& along) {
      std::vector<Value> entries(line.size());
      std::ranges::transform(line, entries.begin(), [&](double weight) {
        return kind_ == Kind::integer ? graph_.integer(static_cast<Wide>(weight))
                                      : graph_.real(weight, kind_);
      });
      return Factor{tabled(graph_, *parent_, entries, along)};
    };
    factors_.inner.push_back(table(lines->row, {variable_}));
    factors_.outer.push_back(table(lines->column, others_));
    return true;
  }

  PlannedGraph& graph_;
  const Array* parent_;
  Kind kind_;
  int variable_;
  std::vector<int> others_;
  Factors factors_;
  std::vector<Factor> constants_;
  size_t visited_ = 0;
};

}  // namespace

std::optional<Factors> factors_of(PlannedGraph& graph, const Array& parent, Value term,
                                  int variable, const std::vector<int>& others) {
  return Factoring(graph, parent, term->kind, variable, others).of(term);
}

Value product_of(PlannedGraph& graph, const std::vector<Factor>& factors) {
  // The weights are multiplied together first, so that an element meets one.
  const Value one = graph.convert(graph.integer(1), factors.at(0).value->kind);
  std::array<Value, 2> products{one, one};
  for (const bool divides : {false, true}) {
    for (const Factor& factor : factors) {
      Value& product = products[is_weight(graph, factor.value) ? 0 : 1];
      if (factor.divides == divides)
        product = graph.make(divides ? Op::divide : Op::multiply, {product, factor.value});
    }
  }
  return graph.make(Op::multiply, {products[1], products[0]});
}

}  // namespace halation::compiler
