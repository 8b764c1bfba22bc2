#include "generators/common/reduction_ops.h"

#include "generators/common/intrinsics.h"

namespace halation::generators {

using namespace Halide;

Expr identity(halation_program_op op, Type type) {
  if (op == HALATION_PROGRAM_MINIMUM) return type.max();
  if (op == HALATION_PROGRAM_MAXIMUM) return type.min();
  return cast(type, op == HALATION_PROGRAM_SUM ? 0 : 1);
}

Expr combine(halation_program_op op, const Expr& first, const Expr& second) {
  const Type type = first.type();
  if (op == HALATION_PROGRAM_SUM || op == HALATION_PROGRAM_PRODUCT) {
    // Halide takes it that signed integers of 32 and 64 bits never overflow.
    const Type lanes = type.is_int() ? type.with_code(Type::UInt) : type;
    const Expr a = reinterpret(lanes, first);
    const Expr b = reinterpret(lanes, second);
    return reinterpret(type, op == HALATION_PROGRAM_SUM ? a + b : a * b);
  }
  const bool least = op == HALATION_PROGRAM_MINIMUM;
  if (!type.is_float()) return least ? min(first, second) : max(first, second);
  const Expr second_wins = least ? second < first : first < second;
  const std::optional<double> known = constant_float(second);
  const bool is_number = known && !std::isnan(*known);
  return select(is_number ? second_wins : second_wins || is_no_number(second), second, first);
}

}  // namespace halation::generators
