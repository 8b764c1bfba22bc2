// Works out an extent or a loop's count, which the compiler and the runtime must agree on.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <vector>

#include "contract/program.h"

namespace halation::contract {

// A float is kept as the bits of an f64, among the params too.
inline int64_t float_term(double number) {
  return std::bit_cast<int64_t>(number);
}

inline int64_t of_one_term(int operation, int64_t a) {
  const auto real = std::bit_cast<double>(a);
  switch (operation) {
    case 'c': return float_term(static_cast<double>(a));
    case 'f': return float_term(static_cast<float>(real));
    case 'l': return float_term(std::floor(real));
    case 'r': return std::isfinite(real) ? float_term(real - std::remainder(real, 1.0)) : a;
    default: return std::isnan(real) ? 0 : static_cast<int64_t>(std::clamp(real, -0x1p62, 0x1p62));
  }
}

inline int64_t of_two_terms(int operation, int64_t a, int64_t b) {
  const auto quotient = [&] { return (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); };
  const auto first = std::bit_cast<double>(a), second = std::bit_cast<double>(b);
  switch (operation) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return b == 0 ? 0 : quotient();
    case '%': return b == 0 || b == -1 ? 0 : a - (quotient() * b);
    case '<': return std::min(a, b);
    case '>': return std::max(a, b);
    case 'A': return float_term(first + second);
    case 'S': return float_term(first - second);
    case 'M': return float_term(first * second);
    default: return float_term(first / second);
  }
}

inline int64_t value_of(std::span<const halation_program_term> formula,
                        std::span<const int64_t> extents, std::span<const int64_t> params) {
  std::vector<int64_t> stack;
  for (const auto& [operation, value] : formula) {
    if (operation == '#' || operation == 'e' || operation == 'p') {
      stack.push_back(operation == '#' ? value : operation == 'e' ? extents[value] : params[value]);
    } else if (operation >= 'a') {
      stack.back() = of_one_term(operation, stack.back());
    } else {
      const int64_t second = stack.back();
      stack.pop_back();
      stack.back() = of_two_terms(operation, stack.back(), second);
    }
  }
  return stack.back();
}

}  // namespace halation::contract
