#include "compiler/check/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "compiler/check/bits.h"
#include "compiler/check/growth.h"
#include "compiler/ir/float_functions.h"
#include "compiler/ir/rewrite.h"

namespace halation::compiler {
namespace {

// Each function's arguments. min and max take more than two as well.
const std::map<std::string, std::vector<std::string>>& signatures() {
  static const auto all = [] {
    std::map<std::string, std::vector<std::string>> functions{{"clamp", {"a", "low", "high"}},
                                                              {"ceil", {"a"}},
                                                              {"isnan", {"a"}},
                                                              {"popcount", {"a"}},
                                                              {"sign", {"a"}},
                                                              {"max", {"a", "b"}},
                                                              {"min", {"a", "b"}},
                                                              {"select", {"test", "a", "b"}}};
    for (const FloatFunction& function : float_functions) {
      for (const std::string_view argument : function.arguments) {
        if (!argument.empty()) functions[std::string(function.name)].emplace_back(argument);
      }
    }
    return functions;
  }();
  return all;
}

}  // namespace

Kind Arithmetic::float_kind(const std::vector<Typed>& values) const {
  return std::max(std::ranges::max(values, {}, &Typed::kind).kind(), precision_->of(region_));
}

void Arithmetic::ask_precision_for(const std::vector<Typed>& values) const {
  // Constants fold in f64 anyway.
  if (std::ranges::all_of(values, &Typed::is_constant)) return;
  for (const Typed& value : values) {
    if (!value.is_integer()) continue;
    const bool may_overflow = value.estimate != nullptr || !is_known(bounds(value.limbs));
    if (may_overflow ||
        (!region_.asks_for_f32 && (!value.is_plain() || !fits_f32(*graph_, value.node())))) {
      precision_->require_f64(region_);
    }
  }
}

void Arithmetic::take_as_float(const Typed& value) const {
  ask_precision_for(value.ratio);
}

Value Arithmetic::as_float(const Typed& value, Kind kind) const {
  return graph_->convert(value.is_plain() ? value.node() : exact_.real(value), kind);
}

std::vector<Value> Arithmetic::floats(const std::vector<Typed>& values) const {
  ask_precision_for(values);
  const Kind kind = float_kind(values);
  std::vector<Value> all;
  all.reserve(values.size());
  for (const Typed& value : values) all.push_back(as_float(value, kind));
  return all;
}

Typed Arithmetic::apply(Op op, const Typed& a, const Typed& b) const {
  if (a.is_integer() && b.is_integer()) return exact_.apply(op, a, b);
  const std::vector<Value> both = floats({a, b});
  if (op == Op::floor_divide || op == Op::modulo) return floor_or_rest(op, both[0], both[1]);
  return graph_->make(op, both);
}

// As NumPy's. The remainder is exact, and the quotient follows from it: a - floor(a / b) * b would
// keep none of a large quotient's digits.
Value Arithmetic::floor_or_rest(Op op, Value a, Value b) const {
  const auto number = [&](double value) { return graph_->real(value, a->kind); };
  const auto choose = [&](Value test, Value one, Value other) {
    return graph_->make(Op::select, {test, one, other});
  };
  const Value rest = make(Op::remainder, a, b);
  const Value overshoots = choose(make(Op::less, b, number(0)), make(Op::less, number(0), rest),
                                  make(Op::less, rest, number(0)));
  if (op == Op::modulo) return make(Op::add, rest, choose(overshoots, b, number(0)));
  const Value near = make(Op::subtract, make(Op::divide, make(Op::subtract, a, rest), b),
                          graph_->convert(overshoots, a->kind));
  const Value below = graph_->make(Op::floor, {near});
  const Value rounds_up = make(Op::less, number(0.5), make(Op::subtract, near, below));
  return choose(make(Op::equal, b, number(0)), make(Op::divide, a, b),
                make(Op::add, below, graph_->convert(rounds_up, a->kind)));
}

Value Arithmetic::compare(Op op, const Typed& a, const Typed& b) const {
  if (a.is_integer() && b.is_integer()) return exact_.compare(op, a, b);
  return a.is_integer() || b.is_integer() ? compare_mixed(op, a, b)
                                          : graph_->make(op, floats({a, b}));
}

// A comparison is exact, so it widens by itself where the float's type would round the integer.
Value Arithmetic::compare_mixed(Op op, const Typed& a, const Typed& b) const {
  const Typed& whole = a.is_integer() ? a : b;
  const Value real = a.is_integer() ? b.node() : a.node();
  const auto in_order = [&](const auto& of_whole, const auto& of_real) {
    return a.is_integer() ? std::vector{of_whole, of_real} : std::vector{of_real, of_whole};
  };
  const Wide most = magnitudes(bounds(whole.limbs)).high;
  if (real->is_constant() && most < (1 << 22)) {
    // All that lie between two integers compare alike, and f32 might round this one onto them.
    const double below = std::floor(real->real);
    const Value alike = graph_->real(below == real->real ? below : below + 0.5);
    return graph_->make(op, in_order(as_float(whole, Kind::f32), alike));
  }
  const bool is_held =
      whole.is_plain() && !real->is_constant() &&
      (most <= (1 << 24) || (whole.is_constant() && fits_f32(*graph_, whole.node())));
  const Kind kind = is_held ? real->kind : Kind::f64;
  const std::vector<Value> both = in_order(as_float(whole, kind), graph_->convert(real, kind));
  if (is_held || most <= (Wide{1} << 53)) return graph_->make(op, both);

  // Rounding keeps the order, so only where it makes the two equal do the integer's digits matter.
  const Integers integers(*graph_);
  const Limbs rounded =
      integers.whole(integers.real(whole.limbs), integers.digits(whole.limbs).size());
  const std::vector<Limbs> sides = in_order(whole.limbs, rounded);
  return graph_->make(Op::select,
                      {graph_->make(Op::equal, both), integers.compare(op, sides[0], sides[1]),
                       graph_->make(op, both)});
}

Value Arithmetic::negation(const Typed& value) const {
  return compare(Op::equal, value, graph_->integer(0));
}

Value Arithmetic::truth(const Typed& value) const {
  const bool is_test =
      value.is_plain() && value.is_integer() && Range{0, 1}.contains(value.node()->range);
  return is_test ? value.node() : negation(negation(value));
}

Value Arithmetic::is_nan(const Typed& value) const {
  return negation(make(Op::equal, value.node(), value.node()));
}

Typed Arithmetic::select(const Typed& test, const Typed& a, const Typed& b) const {
  if (a.is_integer() && b.is_integer()) return exact_.select(truth(test), a, b);
  const std::vector<Value> choices = floats({a, b});
  return graph_->make(Op::select, {truth(test), choices[0], choices[1]});
}

Typed Arithmetic::clamp(const Typed& a, const Typed& low, const Typed& high) const {
  Typed result = apply(Op::minimum, apply(Op::maximum, a, low), high);
  if (result.is_plain() || !low.is_plain() || !high.is_plain()) return result;
  // Limbs hold a bound only to the nearest multiple of the last one's place.
  return Integers(*graph_).clamped(result.limbs, hull(low.node()->range, high.node()->range));
}

Typed Arithmetic::sign_of(const Typed& value) const {
  const Value zero = graph_->integer(0);
  const Value whole =
      make(Op::subtract, compare(Op::less, zero, value), compare(Op::less, value, zero));
  return value.is_integer() ? whole : select(is_nan(value), value, whole);
}

Typed Arithmetic::quotient(const Typed& dividend, const Typed& divisor) const {
  if (!dividend.is_integer() || !divisor.is_integer()) return apply(Op::divide, dividend, divisor);
  const Kind kind = precision_->of(region_);
  Typed result = make(Op::divide, as_float(dividend, kind), as_float(divisor, kind));
  result.ratio = {dividend, divisor};
  return result;
}

// A count that f32 rounds costs floats no more than their sum's own rounding.
Typed Arithmetic::mean(const Typed& sum, const Typed& count) const {
  return quotient(sum, sum.is_integer() ? count : as_float(count, sum.kind()));
}

Value Arithmetic::cast(const Typed& typed, halation_type type) const {
  if (!is_integer(type)) {
    return graph_->make(Op::cast, {typed.is_plain() ? typed.node() : exact_.real(typed)}, type);
  }
  const Range range = range_of(type);
  if (typed.ratio.empty()) {
    return typed.limbs.size() == 1 ? graph_->make(Op::cast, {typed.node()}, type)
                                   : Integers(*graph_).clamped(typed.limbs, range)[0];
  }
  const Typed& dividend = typed.ratio[0];
  const Typed& divisor = typed.ratio[1];
  const Value zero = graph_->integer(0);
  // Division by zero gives an infinity, which saturates, or NaN, which is stored as 0.
  const Typed by_zero =
      select(compare(Op::less, zero, dividend), graph_->integer(range.high),
             select(compare(Op::less, dividend, zero), graph_->integer(range.low), zero));
  return select(negation(divisor), by_zero,
                cast(apply(Op::rounded_divide, dividend, divisor), type))
      .node();
}

Typed Arithmetic::operation(const std::string& sign, const std::vector<Typed>& operands) const {
  const Typed& a = operands.front();
  const Typed& b = operands.back();
  if (sign == "not") return negation(a);
  if (operands.size() == 1) return apply(Op::multiply, a, graph_->integer(sign == "-" ? -1 : 1));
  if (sign == "+") return apply(Op::add, a, b);
  if (sign == "-") return apply(Op::subtract, a, b);
  if (sign == "*") return apply(Op::multiply, a, b);
  if (sign == "/") return quotient(a, b);
  if (sign == "and") return make(Op::minimum, truth(a), truth(b));
  if (sign == "or") return make(Op::maximum, truth(a), truth(b));
  if (sign == "==") return compare(Op::equal, a, b);
  if (sign == "!=") return negation(compare(Op::equal, a, b));
  if (sign[0] == '<') return compare(sign == "<" ? Op::less : Op::less_equal, a, b);
  if (sign[0] == '>') return compare(sign == ">" ? Op::less : Op::less_equal, b, a);
  return apply(sign == "%" ? Op::modulo : Op::floor_divide, a, b);
}

std::optional<Typed> Arithmetic::function(const std::string& name,
                                          const std::vector<Typed>& arguments, Span span) const {
  const auto signature = signatures().find(name);
  if (signature == signatures().end()) return std::nullopt;
  const bool is_extreme = name == "min" || name == "max";
  const size_t wanted = signature->second.size();
  if (arguments.size() < wanted || (arguments.size() > wanted && !is_extreme)) {
    reject(span, name, " takes ", wanted, wanted == 1 ? " argument" : " arguments", "; write ",
           name, '(', joined(signature->second), ')',
           is_extreme ? ", or " + name + "(x: a[x])" : "");
  }
  const Typed& a = arguments[0];
  if (is_extreme) {
    return in_pairs(arguments, [&](const Typed& one, const Typed& other) {
      return apply(name == "min" ? Op::minimum : Op::maximum, one, other);
    });
  }
  if (name == "abs" && a.is_integer()) return exact_.abs(a);
  if ((name == "floor" || name == "ceil" || name == "round") && a.is_integer())
    return a.mapped(std::identity());
  if (name == "sign") return sign_of(a);
  if (name == "popcount") {
    if (!a.is_integer()) reject(span, "popcount takes an integer; round this with i32(a)");
    return count_of_ones(*graph_, a);
  }
  if (name == "isnan") return is_nan(a);
  if (name == "select") return select(a, arguments[1], arguments[2]);
  if (name == "clamp") return clamp(a, arguments[1], arguments[2]);
  const std::vector<Value> reals = floats(arguments);
  if (name == "ceil") {
    const Value minus = graph_->real(-1, reals[0]->kind);
    return make(Op::multiply, graph_->make(Op::floor, {make(Op::multiply, reals[0], minus)}),
                minus);
  }
  if (name == "pow" && reals[1]->is_constant() && reals[1]->real == 2) {
    // A square of integers needs the digits that a * a has.
    if (a.is_plain()) ask_precision_for({apply(Op::multiply, a, a)});
    return make(Op::multiply, reals[0], reals[0]);
  }
  return graph_->make(std::ranges::find(float_functions, name, &FloatFunction::name)->op, reals);
}

std::vector<std::string> function_names() {
  std::vector<std::string> names = type_names();
  for (const auto& signature : signatures()) names.push_back(signature.first);
  return names;
}

std::vector<std::string> type_names() {
  std::vector<std::string> names;
  for (int type = HALATION_U8; type <= HALATION_BF16; ++type) {
    names.emplace_back(contract::type_name(type));
  }
  return names;
}

std::optional<halation_type> type_named(const std::string& name) {
  for (int type = HALATION_U8; type <= HALATION_BF16; ++type) {
    if (name == contract::type_name(type)) return static_cast<halation_type>(type);
  }
  return std::nullopt;
}

}  // namespace halation::compiler
