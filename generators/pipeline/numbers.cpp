#include "generators/pipeline/numbers.h"

#include <bit>
#include <numbers>

#include "compiler/ir/float_functions.h"
#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"
#include "generators/common/reduction_ops.h"
#include "generators/common/rounding.h"
#include "generators/pipeline/intrinsics.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::Kind;
using compiler::Op;
using compiler::Value;
using compiler::Wide;
using Span = compiler::Range;

namespace {

Type element_type(halation_type type) {
  const int bits = static_cast<int>(8 * contract::type_size(type));
  switch (contract::type_name(type)[0]) {
    case 'u': return UInt(bits);
    case 'i': return Int(bits);
    case 'b': return BFloat(bits);
    default: return Float(bits);
  }
}

bool is_half(halation_type type) {
  return type == HALATION_F16 || type == HALATION_BF16;
}

// Halide's f32 log is a polynomial that knows nothing of the ends of the range.
Expr guarded_log(const Expr& a) {
  const Expr is_tiny = a < 0x1p-126F;
  const Expr logarithm = log(select(is_tiny, a * 0x1p24F, a));
  return select(a < Float(32).max(),
                select(is_tiny, logarithm - (24 * std::numbers::ln2_v<float>), logarithm), a);
}

Expr guarded_pow(const Expr& a, const Expr& b) {
  const Expr size =
      select(b == 0.0F || abs(a) == 1.0F, 1.0F, function_of("exp", {b * guarded_log(abs(a))}));
  const Expr is_whole = floor(b) == b;
  const Expr is_odd = is_whole && floor(b * 0.5F) != b * 0.5F;
  return select(a < 0.0F && a > Float(32).min() && !is_whole, NAN, bits_of(a) < 0 && is_odd, -size,
                size);
}

Expr real_result(Value node, const Expr& a, const Expr& b) {
  const bool guards = a.type() == Float(32);
  switch (node->op) {
    case Op::subtract: return a - b;
    case Op::divide: return a / b;
    // On CUDA, Halide's own keeps the sign of -0.
    case Op::abs: return reinterpret(a.type(), magnitude_bits(a));
    case Op::less: return a < b;
    // Even a strict <= holds for NaN.
    case Op::less_equal: return a < b || a == b;
    case Op::equal: return node->operands[0] == node->operands[1] ? !is_no_number(a) : a == b;
    case Op::sqrt: return sqrt(a);
    case Op::exp: return guards ? function_of("exp", {a}) : exp(a);
    case Op::log: return guards ? guarded_log(a) : log(a);
    // Halide's pow() would multiply out a constant power, however large.
    case Op::pow: return guards ? guarded_pow(a, b) : library_call("pow_f64", {a, b});
    case Op::floor: return floor(a);
    case Op::remainder: return library_call(guards ? "fmodf" : "fmod", {a, b});
    case Op::round: return round(a);
    case Op::order_key: return with_name(a, order_key);
    case Op::atan2:
    case Op::hypot: return function_of(float_function(node->op)->name, {a, b});
    // The inner choice is one instruction, and passes on a NaN in a.
    case Op::minimum: return select(is_no_number(b), b, select(b < a, b, a));
    case Op::maximum: return select(is_no_number(b), b, select(a < b, b, a));
    case Op::add:
    case Op::multiply: return combine(reduction_op(node->op), a, b);
    default: return function_of(float_function(node->op)->name, {a});
  }
}

bool is_ordinary_constant(Value value) {
  return value->is_constant() && value->real >= 0x1p-30 && value->real <= 0x1p30;
}

bool is_whole(Value value) {
  return value->op == Op::convert && value->operands[0]->is_integer();
}

// CUDA's own division and root test for extremes, and branch. Undefined where there may be any.
Expr without_extremes(Value node, const Expr& a, const Expr& b) {
  if (node->kind != Kind::f32) return {};
  Value first = node->operands.front();
  if (node->op == Op::divide && is_whole(first) && is_ordinary_constant(node->operands[1]))
    return quotient_of_whole(a, b);
  if (node->op != Op::sqrt) return {};
  if ((first->op == Op::divide || first->op == Op::multiply) &&
      is_ordinary_constant(first->operands[1])) {
    first = first->operands[0];
  }
  return is_whole(first) && first->operands[0]->range.low >= 0 ? root_of_ordinary(a) : Expr();
}

// A CPU is slow to divide. The reciprocal is split, so that a whole number times its first part is
// exact. The sum is then nearer the quotient than any tie is, and so rounds as that does. Undefined
// where the numbers leave too few digits for that.
Expr quotient_by_products(Value node, const Expr& a) {
  if (node->op != Op::divide || !is_whole(node->operands[0]) || !node->operands[1]->is_constant())
    return {};
  const double divisor = node->operands[1]->real;
  const Wide most = magnitudes(node->operands[0]->operands[0]->range).high;
  const int spare = (node->kind == Kind::f32 ? 24 : 53) -
                    static_cast<int>(std::bit_width(static_cast<uint64_t>(most)));
  if (most > INT64_MAX || divisor < 3 || divisor != std::floor(divisor) ||
      divisor >= std::ldexp(1, spare - 3))
    return {};
  const int scale = spare + std::ilogb(divisor);
  const double whole = std::floor(std::ldexp(1, scale) / divisor);
  const double rest = std::fma(-whole, divisor, std::ldexp(1, scale)) / divisor;
  if (rest == 0) return {};
  return with_name(a, [&](const Expr& own) {
    return own * constant(a.type(), std::ldexp(whole, -scale)) +
           own * constant(a.type(), std::ldexp(rest, -scale));
  });
}

// A CPU divides vectors of floats, and only single integers. With a digit to spare, no rounding
// takes a quotient past a whole number. Undefined where the numbers are too wide.
Expr divided_as_floats(Value node, const Expr& a, const Expr& b) {
  const Span dividend = node->operands[0]->range, divisor = node->operands[1]->range;
  const Span both = hull(dividend, divisor), words{INT32_MIN, INT32_MAX};
  if (!words.contains(both) || (dividend.low == INT32_MIN && divisor.low < 0)) return {};
  const Type real = Float(Span{-(1 << 23), 1 << 23}.contains(both) ? 32 : 64);
  const Expr whole = cast<int32_t>(a), by = cast<int32_t>(b);
  const Expr quotient =
      cast<int32_t>(floor(cast(real, whole) / cast(real, select(by == 0, 1, by))));
  const Expr rest = cast<uint32_t>(whole) - cast<uint32_t>(quotient) * cast<uint32_t>(by);
  const Expr result = node->op == Op::modulo ? cast<int32_t>(rest) : quotient;
  return divisor.contains({0, 0}) ? select(by == 0, 0, result) : result;
}

// One that compiler/planner/expansions.h has left whole.
Expr rounded_quotient(Value node, const Expr& a, const Expr& b) {
  const Value divisor = node->operands[1];
  if (divisor->is_constant()) {
    return nearest_quotient(a, static_cast<int>(divisor->range.low),
                            static_cast<int>(node->range.high));
  }
  // Over infinity, as over 0, an integer gives 0.
  const Expr by = cast<int32_t>(b);
  return cast<int32_t>(
      round(cast<float>(cast<int32_t>(a)) / select(by == 0, INFINITY, cast<float>(by))));
}

Expr quotient_or_remainder(Value node, const Expr& a, const Expr& b) {
  const Span divisor = node->operands[1]->range;
  const bool is_remainder = node->op == Op::modulo;
  if (divisor.size() == 1 && divisor.low > 0 &&
      std::has_single_bit(static_cast<uint64_t>(divisor.low))) {
    return is_remainder ? a & integer(a.type(), divisor.low - 1) : a / b;
  }
  if (divisor.low >= 0) return is_remainder ? a % b : a / b;
  // Halide's remainder is never negative.
  const Expr overshoots = b < 0 && a % b != 0;
  return is_remainder ? select(overshoots, a % b + b, a % b) : select(overshoots, a / b - 1, a / b);
}

// Halide's own shift is undefined from the width of its lanes on.
Expr bits_shifted(Value node, const Expr& a, const Expr& count) {
  const int bits = a.type().bits();
  const Expr held = cast(UInt(bits), min(count, bits - 1));
  if (node->op == Op::shift_left) return a << held;
  const bool may_empty = a.type().is_uint() && node->operands[1]->range.high >= bits;
  return may_empty ? select(count < bits, a >> held, cast(a.type(), 0)) : a >> held;
}

Expr integer_result(Value node, Expr a, Expr b, int min_bits, bool on_cuda) {
  const Op op = node->op;
  Span first = node->operands.front()->range;
  Span second = node->operands.back()->range;
  if (a.type().is_bool() && b.type().is_bool() && op == Op::minimum) return a && b;
  if (a.type().is_bool() && b.type().is_bool() && op == Op::maximum) return a || b;
  if (a.type().is_bool() && op == Op::equal && node->operands[1]->equals(0)) return !a;
  if (op == Op::less || op == Op::less_equal || op == Op::equal) {
    // A wide param is brought next to the other side's range, so that it widens no lanes.
    const auto bring_near = [](Value side, Expr& value, Span& own, const Span& other) {
      const Span near{std::max(own.low, other.low - 1), std::min(own.high, other.high + 1)};
      if (!side->variables.empty() || side->is_constant() || near == own || near.size() < 1) return;
      value = clamp(value, integer(value.type(), near.low), integer(value.type(), near.high));
      own = near;
    };
    bring_near(node->operands[0], a, first, second);
    bring_near(node->operands[1], b, second, first);
  }
  // In bytes, since Halide would take the vector apart, and the loads beside it.
  if (op == Op::modulo && min_bits == 32 && !on_cuda && !node->reads && second.size() == 1 &&
      second.low > 0 && second.low <= 128 &&
      std::has_single_bit(static_cast<uint64_t>(second.low))) {
    return cast<uint8_t>(a) & static_cast<int>(second.low - 1);
  }
  const bool is_modular = op == Op::add || op == Op::subtract || op == Op::multiply;
  Type lanes = lanes_for(hull(node->range, hull(first, second)),
                         std::max(min_bits, op == Op::multiply ? 16 : 8));
  if (is_modular && lanes.bits() == 64) lanes = UInt(64);
  // The square of a difference of bytes needs all of 16 bits, and is right in them as it wraps.
  if (is_modular && lanes.bits() == 32 && min_bits <= 16 && lanes_for(node->range, 16).bits() == 16)
    lanes = UInt(16);
  a = cast(lanes, a);
  b = cast(lanes, b);
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::minimum: return min(a, b);
    case Op::maximum: return max(a, b);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left:
    case Op::shift_right: return bits_shifted(node, a, b);
    case Op::popcount: return popcount(cast(UInt(lanes.bits()), a));
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::equal: return a == b;
    default: return quotient_or_remainder(node, a, b);
  }
}

// Halide misjudges abs() of the lowest i32 and i64, and NVIDIA's assembler converts that of the
// lowest i16 to a negative float. So such a number is kept from abs().
Expr magnitude(Value operand, const Expr& value, bool on_cuda) {
  const Wide lowest = operand->range.low;
  if (lowest != INT64_MIN && lowest != INT32_MIN && (!on_cuda || lowest != INT16_MIN))
    return abs(value);
  const Expr most = abs(max(value, integer(value.type(), lowest + 1)));
  return most + cast(most.type(), value == integer(value.type(), lowest));
}

Expr test_of(Value choice, const Expr& value) {
  const Value test = choice->operands[0];
  const Expr truth = value.type().is_bool() ? value : value != 0;
  const bool is_border =
      test->op == Op::inside || (test->op == Op::minimum && test->operands[1]->op == Op::inside);
  return is_border || test->variables.empty() || !choice->reads ? truth : skipping_nothing(truth);
}

// To an unsigned type. The sum has it rounded in its low bits, and a CPU saturates as it packs. The
// choice takes a NaN too, and is one instruction for any least value but 0.
Expr narrowed(Type type, const Expr& value) {
  constexpr float carrier = 0x1p23F, least = 0.25F;
  const Expr whole = reinterpret<int32_t>(select(least < value, value, least) + carrier) -
                     std::bit_cast<int32_t>(carrier);
  return saturating_cast(type, type.bits() == 8 ? saturating_cast<int16_t>(whole) : whole);
}

// Unsigned words convert slowly, so those that fit go as signed ones. CUDA converts a word to f32
// four times as fast as the narrower integer that LLVM would give it.
Expr quick_to_convert(Value node, const Expr& value, bool on_cuda) {
  const Value whole = node->operands[0];
  const Expr word = cast(lanes_for(whole, 32), value);
  const bool is_narrow = whole->reads && lanes_for(whole, 16).bits() == 16;
  return on_cuda && is_narrow && node->kind == Kind::f32 ? kept_apart(word) : word;
}

Expr stored(Value node, const Expr& value, bool on_cuda) {
  const auto type = node->type();
  const Value operand = node->operands[0];
  if (operand->is_integer() && node->is_integer()) {
    return clamp(value, integer(value.type(), node->range.low),
                 integer(value.type(), node->range.high));
  }
  if (value.type() == Float(32) && node->is_integer() && contract::type_size(type) <= 2) {
    const Expr is_kept = element_type(type).is_uint() ? value > 0.0F : !is_no_number(value);
    if (on_cuda && element_type(type).is_uint())
      return nearest_whole(select(is_kept, value, 0.0F), static_cast<int>(node->range.high));
    if (element_type(type).is_uint()) return narrowed(element_type(type), value);
    return with_name(select(is_kept, value, 0.0F), [&](const Expr& number) {
      return store_number_as(element_type(type), number);
    });
  }
  // The range is so narrow only where the float is known to be a number inside it.
  if (type == HALATION_I32 && node->range.high < INT32_MAX && node->range.low > INT32_MIN)
    return cast<int32_t>(operand->op == Op::floor ? value : round(value));
  // The ends of an i32 are f64s, and what is rounded down needs no more rounding.
  if (value.type() == Float(64) && type == HALATION_I32) {
    const Expr held =
        with_name(select(is_no_number(value), cast<double>(0), value), [](const Expr& own) {
          const Expr low = cast<double>(INT32_MIN), high = cast<double>(INT32_MAX);
          return with_name(select(low < own, own, low),
                           [&](const Expr& above) { return select(above < high, above, high); });
        });
    return cast<int32_t>(operand->op == Op::floor ? held : round(held));
  }
  const Expr result =
      with_name(value, [&](const Expr& own) { return store_as(element_type(type), own); });
  return is_half(type) ? with_name(result, from_half) : result;
}

}  // namespace

Type memory_type(halation_type type) {
  return is_half(type) ? UInt(16) : element_type(type);
}

Expr from_memory(halation_type type, const Expr& element) {
  return is_half(type) ? with_name(reinterpret(element_type(type), element), from_half) : element;
}

Expr to_memory(halation_type type, const Expr& value) {
  if (!is_half(type)) return cast(element_type(type), value);
  return reinterpret(UInt(16), with_name(value, [&](const Expr& own) {
                       return to_half(element_type(type), own);
                     }));
}

Type lanes_for(const Span& range, int min_bits) {
  const Type narrowest = element_type(compiler::narrowest_type(range).value_or(HALATION_I64));
  if (narrowest.bits() >= min_bits) return narrowest;
  return min_bits < 32 ? narrowest.with_bits(min_bits) : Int(min_bits);
}

Type lanes_for(Value value, int min_bits) {
  if (value->is_integer()) return lanes_for(value->range, min_bits);
  return Float(value->kind == Kind::f64 ? 64 : 32);
}

Expr promised(const Expr& value, const Span& range, bool is_data) {
  const auto end = [](Wide number) {
    return static_cast<int>(
        std::clamp<Wide>(number, -HALATION_PIPELINE_MAX_EXTENT, HALATION_PIPELINE_MAX_EXTENT));
  };
  return (is_data ? looked_up_between : opaque_between)(value, end(range.low), end(range.high));
}

Expr integer(Type type, Wide value) {
  return value < 0 ? constant(type, static_cast<int64_t>(value))
                   : constant(type, static_cast<uint64_t>(value));
}

Expr computed(Value node, const std::vector<Expr>& operands, bool on_cuda, bool in_words) {
  // Indices are worked out in 32 bits, where Halide can reason about them.
  int min_bits = on_cuda || in_words || (!node->reads && !node->variables.empty()) ? 32 : 8;
  // Narrowing to bytes costs more than a few steps on them save.
  for (size_t operand = 0; operand < operands.size(); ++operand) {
    if (node->operands[operand]->reads && operands[operand].type().bits() > 8 &&
        node->op != Op::select)
      min_bits = std::max(min_bits, 16);
  }
  const Type own = lanes_for(node, min_bits);
  if (node->is_constant()) {
    return node->is_integer() ? integer(own, node->range.low) : constant(own, node->real);
  }
  const Expr& a = operands.front();
  const Expr& b = operands.back();
  const Value first = node->operands.front();
  const Expr number = a.type().is_bool() ? cast(lanes_for(first, min_bits), a) : a;
  Expr result;
  if (node->op == Op::select) {
    result = select(test_of(node, a), cast(own, operands[1]), cast(own, b));
  } else if (node->op == Op::multiply_add) {
    result = multiply_add(a, operands[1], b);
  } else if (node->op == Op::convert) {
    result = cast(own, first->is_integer() ? quick_to_convert(node, a, on_cuda) : a);
  } else if (node->op == Op::cast) {
    result = stored(node, number, on_cuda);
  } else if (node->op == Op::from_key) {
    result = with_name(cast(Int(own.bits()), a),
                       [&](const Expr& key) { return from_order_key(own, key); });
  } else if (node->op == Op::within || node->op == Op::wrap) {
    result = a;
  } else if (!first->is_integer()) {
    result = on_cuda ? without_extremes(node, a, b) : quotient_by_products(node, a);
    if (!result.defined()) result = real_result(node, a, b);
  } else if (node->op == Op::rounded_divide) {
    result = rounded_quotient(node, number, b);
  } else if (node->op == Op::abs) {
    result = magnitude(first, number, on_cuda);
  } else {
    const bool divides_data = (node->op == Op::floor_divide || node->op == Op::modulo) &&
                              node->reads && !node->operands[1]->is_constant();
    if (divides_data && !on_cuda) result = divided_as_floats(node, a, b);
    if (!result.defined()) result = integer_result(node, a, b, min_bits, on_cuda);
  }
  return result.type().is_bool() ? result : cast(own, result);
}

Expr bordered(Value node, const Expr& index, const Expr& extent) {
  const Span range = node->operands[0]->range;
  constexpr Span easy{-(1 << 30), 1 << 30};
  const Type type = easy.contains(range) ? Int(32) : lanes_for(range, 64);
  const Expr place = cast(type, index);
  const Expr count = cast(type, extent);
  if (node->op == Op::inside) return place >= 0 && place < count;
  if (node->mode() == HALATION_BORDER_EDGE) {
    return clamp(cast<int32_t>(type == Int(32) ? place : clamp(place, 0, count)), 0, extent - 1);
  }
  return border_index(place, extent, node->mode());
}

}  // namespace halation::generators::pipeline
