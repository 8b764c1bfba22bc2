#include "compiler/planner/rewrites/intervals.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace halation::compiler {
namespace {

// The magnitudes of an ordinary param. docs/reference/language.md states them.
constexpr double least_param = 1e-6, most_param = 1e6;
constexpr double most_finite = 1e37;

// A product's factors that come in pairs do not count.
int sign_of_product(Value value, const std::map<Value, int>& signs) {
  std::map<Value, int> powers{{value, 1}};
  const auto is_factor = [](Value node) {
    return node->op != Op::multiply && node->op != Op::divide;
  };
  const std::vector<Value> nodes = nodes_under({value}, is_factor);
  int sign = 1;
  for (const Value node : std::views::reverse(nodes)) {
    if (powers[node] % 2 == 0) continue;
    if (is_factor(node)) {
      sign *= signs.at(node);
    } else {
      for (const Value operand : node->operands) ++powers[operand];
    }
  }
  return sign;
}

std::map<Value, int> signs_under(Value value) {
  std::map<Value, int> signs;
  for (const Value node : nodes_under({value})) {
    const int a = node->operands.empty() ? 0 : signs.at(node->operands.front());
    const int b = node->operands.empty() ? 0 : signs.at(node->operands.back());
    int& sign = signs[node];
    if (node->is_integer()) {
      sign = node->range.low >= 0 ? 1 : node->range.high <= 0 ? -1 : 0;
    } else if (node->is_constant()) {
      sign = node->real >= 0 ? 1 : -1;
    } else if (node->op == Op::multiply || node->op == Op::divide) {
      sign = sign_of_product(node, signs);
    } else if (node->op == Op::add || node->op == Op::subtract) {
      sign = a == (node->op == Op::add ? b : -b) ? a : 0;
    } else if (node->op == Op::convert) {
      sign = a;
    } else {
      sign = node->op == Op::exp || node->op == Op::sqrt || node->op == Op::abs ? 1 : 0;
    }
  }
  return signs;
}

// Of a magnitude.
struct Size {
  double least = 0, most = INFINITY;
};

Size size_of(Value node, const std::map<Value, Size>& sizes, const std::map<Value, int>& signs) {
  if (node->op == Op::param && !node->is_integer()) return {least_param, most_param};
  if (node->is_constant()) return {std::abs(node->number()), std::abs(node->number())};
  if (node->is_integer()) {
    const Range range = magnitudes(node->range);
    return {static_cast<double>(range.low), static_cast<double>(range.high)};
  }
  if (node->op == Op::read || node->op == Op::reduce) return {};
  const Size a = sizes.at(node->operands.front()), b = sizes.at(node->operands.back());
  const int sign = signs.at(node->operands.front());
  switch (node->op) {
    case Op::convert:
    case Op::abs: return a;
    case Op::add:
    case Op::subtract: return {signs.at(node) != 0 ? a.least + b.least : 0, a.most + b.most};
    case Op::minimum:
    case Op::maximum: return {0, a.most + b.most};
    case Op::select: return {0, sizes.at(node->operands[1]).most + b.most};
    case Op::multiply: return {a.least * b.least, a.most * b.most};
    case Op::divide:
      return b.most < most_finite ? Size{a.least / b.most, a.most / b.least} : Size{};
    case Op::sqrt: return sign > 0 ? Size{std::sqrt(a.least), std::sqrt(a.most)} : Size{};
    case Op::exp: return {0, sign < 0 && a.most < most_finite ? 1 : std::exp(a.most)};
    default: return {};
  }
}

}  // namespace

int sign_of(Value value) {
  return signs_under(value).at(value);
}

bool is_finite(const Graph& graph, Value value) {
  const std::map<Value, int> signs = signs_under(value);
  std::map<Value, Size> sizes;
  for (const Value node : nodes_under({value})) {
    const Array* const source = node->op == Op::read ? &graph.arrays[node->array()] : nullptr;
    const Value body = source != nullptr && source->is<Map>() ? source->as<Map>().body : nullptr;
    // share_samples() gives a stage to integers that are read as floats.
    const bool converts =
        body != nullptr && body->op == Op::convert && body->operands[0]->is_integer();
    Size size = size_of(converts ? body->operands[0] : node, sizes, signs);
    if (!(size.most < most_finite)) size = {};
    sizes[node] = size;
  }
  return sizes.at(value).most < most_finite;
}

}  // namespace halation::compiler
