#include "generators/language/arithmetic.h"

#include <algorithm>

#include "generators/language/rewrite.h"

namespace halation::language {
namespace {

// Each function's arguments. min and max take more than two as well.
const std::map<std::string, std::vector<std::string>>& signatures() {
  static const std::map<std::string, std::vector<std::string>> all{
      {"abs", {"a"}},
      {"atan2", {"y", "x"}},
      {"clamp", {"a", "low", "high"}},
      {"exp", {"a"}},
      {"floor", {"a"}},
      {"isnan", {"a"}},
      {"log", {"a"}},
      {"max", {"a", "b"}},
      {"min", {"a", "b"}},
      {"pow", {"a", "b"}},
      {"select", {"test", "a", "b"}},
      {"sqrt", {"a"}},
  };
  return all;
}

const std::map<std::string, Op>& float_functions() {
  static const std::map<std::string, Op> all{{"atan2", Op::atan2},
                                             {"exp", Op::exp},
                                             {"log", Op::log},
                                             {"pow", Op::pow},
                                             {"sqrt", Op::sqrt}};
  return all;
}

constexpr Range exact_in_f32{-(1 << 24), 1 << 24};

}  // namespace

std::vector<Value> Arithmetic::promoted(std::vector<Value> values, bool to_float) const {
  Kind kind = std::ranges::max(values, {}, &Node::kind)->kind;
  if (to_float || kind != Kind::integer) kind = std::max(kind, least_);
  for (Value& value : values) value = graph_->convert(value, kind);
  return values;
}

Value Arithmetic::apply(Op op, const std::vector<Value>& operands) const {
  return graph_->make(op, promoted(operands));
}

// A comparison is exact, so an integer that f32 would round takes both sides to f64.
Value Arithmetic::compare(Op op, Value first, Value second) const {
  const bool fits = exact_in_f32.contains(hull(first->range, second->range));
  return Arithmetic(*graph_, fits ? least_ : Kind::f64).apply(op, {first, second});
}

Value Arithmetic::negation(Value value) const {
  return apply(Op::equal, {value, graph_->integer(0)});
}

Value Arithmetic::truth(Value value) const {
  const bool is_test = value->is_integer() && Range{0, 1}.contains(value->range);
  return is_test ? value : negation(negation(value));
}

Value Arithmetic::is_nan(Value value) const {
  return negation(graph_->make(Op::equal, {value, value}));
}

Value Arithmetic::select(Value test, Value if_true, Value if_false) const {
  const std::vector<Value> choices = promoted({if_true, if_false});
  return graph_->make(Op::select, {truth(test), choices[0], choices[1]});
}

Typed Arithmetic::quotient(Value dividend, Value divisor) const {
  Typed result = graph_->make(Op::divide, promoted({dividend, divisor}, true));
  if (dividend->is_integer() && divisor->is_integer()) {
    result.dividend = dividend;
    result.divisor = divisor;
  }
  return result;
}

Value Arithmetic::cast(const Typed& typed, halation_type type) const {
  if (typed.dividend == nullptr || !is_integer(type)) {
    return graph_->make(Op::cast, {typed.value}, type);
  }
  const Value zero = graph_->integer(0);
  const Value exact = graph_->make(Op::rounded_divide, {typed.dividend, typed.divisor});
  // Division by zero gives an infinity, which saturates, or NaN, which is stored as 0.
  const Value by_zero = select(
      apply(Op::less, {zero, typed.dividend}), graph_->integer(range_of(type).high),
      select(apply(Op::less, {typed.dividend, zero}), graph_->integer(range_of(type).low), zero));
  return select(negation(typed.divisor), by_zero, graph_->make(Op::cast, {exact}, type));
}

Typed Arithmetic::operation(const std::string& sign, const std::vector<Value>& operands) const {
  const Value a = operands.front();
  const Value b = operands.back();
  if (sign == "not") return negation(a);
  if (operands.size() == 1) return apply(Op::multiply, {a, graph_->integer(sign == "-" ? -1 : 1)});
  if (sign == "+") return apply(Op::add, operands);
  if (sign == "-") return apply(Op::subtract, operands);
  if (sign == "*") return apply(Op::multiply, operands);
  if (sign == "/") return quotient(a, b);
  if (sign == "and") return apply(Op::minimum, {truth(a), truth(b)});
  if (sign == "or") return apply(Op::maximum, {truth(a), truth(b)});
  if (sign == "==") return compare(Op::equal, a, b);
  if (sign == "!=") return negation(compare(Op::equal, a, b));
  if (sign[0] == '<') return compare(sign == "<" ? Op::less : Op::less_equal, a, b);
  if (sign[0] == '>') return compare(sign == ">" ? Op::less : Op::less_equal, b, a);
  if (a->is_integer() && b->is_integer()) {
    return apply(sign == "%" ? Op::modulo : Op::floor_divide, operands);
  }
  const Value whole = apply(Op::floor, {quotient(a, b).value});
  return sign == "%" ? apply(Op::subtract, {a, apply(Op::multiply, {whole, b})}) : whole;
}

std::optional<Typed> Arithmetic::function(const std::string& name,
                                          const std::vector<Value>& arguments, Span span) const {
  const auto signature = signatures().find(name);
  if (signature == signatures().end()) return std::nullopt;
  const bool picks = name == "min" || name == "max";
  const size_t wanted = signature->second.size();
  if (arguments.size() < wanted || (arguments.size() > wanted && !picks)) {
    reject(span, name, " takes ", wanted, wanted == 1 ? " argument" : " arguments", "; write ",
           name, '(', joined(signature->second), ')', picks ? ", or " + name + "(x: a[x])" : "");
  }
  const Value a = arguments[0];
  if (picks)
    return combined(*graph_, name == "min" ? Op::minimum : Op::maximum, promoted(arguments));
  if (name == "abs") return apply(Op::abs, arguments);
  if (name == "floor") return a->is_integer() ? a : apply(Op::floor, arguments);
  if (name == "isnan") return is_nan(a);
  if (name == "select") return select(a, arguments[1], arguments[2]);
  if (name == "clamp")
    return apply(Op::minimum, {apply(Op::maximum, {a, arguments[1]}), arguments[2]});
  const std::vector<Value> reals = promoted(arguments, true);
  if (name == "pow" && reals[1]->is_constant() && reals[1]->real == 2) {
    return apply(Op::multiply, {reals[0], reals[0]});
  }
  return graph_->make(float_functions().at(name), reals);
}

std::vector<std::string> function_names() {
  std::vector<std::string> names = type_names();
  for (const auto& signature : signatures()) names.push_back(signature.first);
  return names;
}

std::vector<std::string> type_names() {
  std::vector<std::string> names;
  for (int type = HALATION_U8; type <= HALATION_BF16; ++type) {
    names.emplace_back(halation_type_name(type));
  }
  return names;
}

std::optional<halation_type> type_named(const std::string& name) {
  for (int type = HALATION_U8; type <= HALATION_BF16; ++type) {
    if (name == halation_type_name(type)) return static_cast<halation_type>(type);
  }
  return std::nullopt;
}

}  // namespace halation::language
