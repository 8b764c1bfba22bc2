// The language's functions of floats. The checker, constant folding and the planner read this
// table, so a new one is a line here, its Op, and its Halide expression in
// generators/pipeline/numbers.cpp or its series in schedules/passes/pipeline/series.cpp.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "compiler/ir/node.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {

struct FloatFunction {
  Op op;
  std::string_view name;
  std::array<std::string_view, 2> arguments;  // as a message names them
  double cost;
  double (*of_constants)(double, double);
};

inline constexpr auto float_functions = [] {
  namespace cost = tuning::pipeline::work;
  return std::to_array<FloatFunction>({
      {Op::abs, "abs", {"a"}, 1, [](double a, double) { return std::abs(a); }},
      {Op::atan2,
       "atan2",
       {"y", "x"},
       cost::pow,
       [](double y, double x) { return std::atan2(y, x); }},
      {Op::exp, "exp", {"a"}, cost::exp, [](double a, double) { return std::exp(a); }},
      {Op::floor, "floor", {"a"}, 1, [](double a, double) { return std::floor(a); }},
      {Op::log, "log", {"a"}, cost::exp, [](double a, double) { return std::log(a); }},
      {Op::pow, "pow", {"a", "b"}, cost::pow, [](double a, double b) { return std::pow(a, b); }},
      {Op::sqrt, "sqrt", {"a"}, cost::divide, [](double a, double) { return std::sqrt(a); }},
      {Op::round, "round", {"a"}, 1, [](double a, double) { return std::nearbyint(a); }},
      {Op::hypot,
       "hypot",
       {"a", "b"},
       cost::exp,
       [](double a, double b) { return std::hypot(a, b); }},
      {Op::log2, "log2", {"a"}, cost::exp, [](double a, double) { return std::log2(a); }},
      {Op::log1p, "log1p", {"a"}, cost::exp, [](double a, double) { return std::log1p(a); }},
      {Op::expm1, "expm1", {"a"}, cost::exp, [](double a, double) { return std::expm1(a); }},
      {Op::atan, "atan", {"a"}, cost::exp, [](double a, double) { return std::atan(a); }},
      {Op::sin, "sin", {"a"}, cost::pow, [](double a, double) { return std::sin(a); }},
      {Op::cos, "cos", {"a"}, cost::pow, [](double a, double) { return std::cos(a); }},
      {Op::tan, "tan", {"a"}, cost::pow, [](double a, double) { return std::tan(a); }},
      {Op::asin, "asin", {"a"}, cost::pow, [](double a, double) { return std::asin(a); }},
      {Op::acos, "acos", {"a"}, cost::pow, [](double a, double) { return std::acos(a); }},
      {Op::tanh, "tanh", {"a"}, cost::pow, [](double a, double) { return std::tanh(a); }},
      {Op::erf, "erf", {"a"}, cost::pow, [](double a, double) { return std::erf(a); }},
  });
}();

// Null for an Op that is none of them.
inline const FloatFunction* float_function(Op op) {
  const auto* found = std::ranges::find(float_functions, op, &FloatFunction::op);
  return found == float_functions.end() ? nullptr : found;
}

}  // namespace halation::compiler
