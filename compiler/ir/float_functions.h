// The language's functions of floats. The checker, constant folding and the planner read this
// table, so a new one is a line here, its Op, and its Halide expression in
// generators/pipeline/numbers.cpp.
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
  });
}();

// Null for an Op that is none of them.
inline const FloatFunction* float_function(Op op) {
  const auto* found = std::ranges::find(float_functions, op, &FloatFunction::op);
  return found == float_functions.end() ? nullptr : found;
}

}  // namespace halation::compiler
