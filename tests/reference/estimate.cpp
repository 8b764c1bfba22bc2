#include "tests/reference/estimate.h"

#include <algorithm>
#include <cfloat>
#include <map>
#include <set>

namespace halation::reference {
namespace {

using Form = Estimate::Form;

// Of the float functions, in units that are two roundings. That of pow's exponent is besides.
constexpr Number function_roundings = 8;

// For a function that rises or falls all the way across the operand's interval.
Estimate through(const Estimate& a, const std::function<Number(Number)>& function) {
  const Number value = function(a.number());
  if (a.error == 0) return real(value);
  const Number low = function(a.number() - a.error);
  const Number high = function(a.number() + a.error);
  if (a.error == unknown || std::isnan(low) != std::isnan(high)) return real(value, unknown);
  if (std::isnan(low) || low == high) return real(value);
  return real(value, std::max(std::abs(low - value), std::abs(high - value)));
}

Number product_error(const Estimate& a, const Estimate& b) {
  if (a.error + b.error == 0) return 0;
  if (a.error + b.error == unknown) return unknown;
  return (a.error * std::abs(b.number())) + (b.error * (std::abs(a.number()) + a.error));
}

// Negative, zero or positive. Neither is NaN.
int order(const Estimate& a, const Estimate& b) {
  if (a.is_integer() && b.is_integer()) return cmp(a.whole, b.whole);
  const Number first = a.number();
  const Number second = b.number();
  return first < second ? -1 : first > second ? 1 : 0;
}

bool is_close(const Estimate& a, const Estimate& b) {
  const Number errors = a.error + b.error;
  if (errors == 0) return false;
  const Number gap = a.is_integer() && b.is_integer() ? integer(a.whole - b.whole).number()
                                                      : a.number() - b.number();
  return errors == unknown || std::abs(gap) <= errors ||
         std::min(std::abs(a.number()), std::abs(b.number())) > DBL_MAX;
}

Estimate picked(bool least, const Estimate& a, const Estimate& b) {
  const bool is_first = std::isnan(a.real) || (!std::isnan(b.real) && (order(a, b) < 0) == least);
  Estimate result = is_first ? a : b;
  if (is_close(a, b)) result.error = std::max(a.error, b.error);
  return result;
}

Estimate of_integers(const std::string& name, const Estimate& a, const Estimate& b) {
  const Number errors = a.error + b.error;
  if (name == "+") return integer(a.whole + b.whole, errors);
  if (name == "-") return integer(a.whole - b.whole, errors);
  if (name == "*") return integer(a.whole * b.whole, product_error(a, b));
  if (name == "abs") return integer(abs(a.whole), a.error);
  if (name == "floor" || name == "ceil" || name == "round") return a;
  if (name == "sign") return integer(sgn(a.whole), a.error > 0 ? 2 : 0);
  if (name == "min" || name == "max") return picked(name == "min", a, b);
  mpz_class quotient, rest;
  if (b.whole != 0) {
    mpz_fdiv_qr(quotient.get_mpz_t(), rest.get_mpz_t(), a.whole.get_mpz_t(), b.whole.get_mpz_t());
  }
  if (name == "//" && b.error == 0) return integer(quotient, a.error);
  return integer(name == "%" ? rest : quotient, errors > 0 ? unknown : 0);
}

bool is_comparison(const std::string& name) {
  return name[0] == '<' || name[0] == '>' || name[0] == '=' || name[0] == '!';
}

// Those that rise or fall all the way.
const std::map<std::string, Number (*)(Number)>& monotonic() {
  static const std::map<std::string, Number (*)(Number)> all{
      {"exp", expl},   {"log", logl}, {"asin", asinl}, {"acos", acosl},   {"atan", atanl},
      {"tanh", tanhl}, {"erf", erfl}, {"log2", log2l}, {"log1p", log1pl}, {"expm1", expm1l}};
  return all;
}

Estimate of_bits(const std::string& name, const Estimate& a, const Estimate& b) {
  const Number error = a.error + b.error > 0 ? unknown : 0;
  if (name == "&") return integer(a.whole & b.whole, error);
  if (name == "|") return integer(a.whole | b.whole, error);
  if (name == "^") return integer(a.whole ^ b.whole, error);
  if (name == "~") return integer(~a.whole, a.error);
  if (name == "popcount") return integer(mpz_popcount(mpz_class(abs(a.whole)).get_mpz_t()), error);
  const auto count = b.whole < 0 ? 0 : b.whole > 4096 ? 4096 : b.whole.get_ui();
  return integer(name == "<<" ? mpz_class(a.whole << count) : mpz_class(a.whole >> count), error);
}

}  // namespace

bool gives_floats(const std::string& name) {
  static const std::set<std::string> others{"sqrt", "pow", "atan2", "hypot", "sin", "cos", "tan"};
  return others.contains(name) || monotonic().contains(name);
}

// Rounded to odd, where it has more bits than a long double.
Number Estimate::number() const {
  if (form == Form::real) return real;
  if (whole.fits_slong_p()) return static_cast<Number>(whole.get_si());
  const mpz_class size = abs(whole);
  const size_t dropped = std::max<size_t>(mpz_sizeinbase(size.get_mpz_t(), 2), 64) - 64;
  const mpz_class top = size >> dropped;
  const uint64_t bits = top.get_ui() | ((top << dropped) != size ? 1 : 0);
  return std::ldexp(static_cast<Number>(bits), static_cast<int>(dropped)) * sgn(whole);
}

Estimate integer(const mpz_class& value, Number error) {
  return {.whole = value, .error = error};
}

Estimate real(Number value, Number error) {
  return {.form = Form::real, .real = value, .error = std::isnan(error) ? unknown : error};
}

Estimate element(Number value, int type) {
  if (is_real(type)) return real(value);
  return integer(value < 0 ? mpz_class(static_cast<int64_t>(value))
                           : mpz_class(static_cast<uint64_t>(value)));
}

Estimate Precision::rounded(const Estimate& exact, Number roundings) const {
  const Number size = std::abs(exact.real);
  if (!std::isfinite(size)) return real(exact.real, exact.error > 0 ? unknown : 0);
  if (size + exact.error > (is_f64 ? 0x1p1023L : 0x1p127L)) return real(exact.real, unknown);
  // A device may flush denormals.
  const Number tiny = is_f64 ? 0x1p-1021L : 0x1p-125L;
  // f32 and f64 agree on these, which keeps tests on them decided.
  const bool is_held = size == 0 || (size > tiny && static_cast<float>(size) == size);
  if (exact.error == 0 && roundings == 1 && is_held) {
    return real(exact.real, 0);
  }
  return real(exact.real, exact.error + tiny +
                              (roundings * (size + exact.error) * (is_f64 ? 0x1p-52L : 0x1p-23L)));
}

Estimate Precision::rounded_sum(const Estimate& exact, Number size, Number terms) const {
  if (!std::isfinite(size)) return rounded(exact);
  // A long sum is added up in f64.
  const Number roundings = std::max<Number>(is_f64 ? terms : std::min<Number>(terms, 256), 2);
  return real(exact.real, exact.error + (size > 0 ? rounded(real(size), roundings).error : 0));
}

Estimate Precision::as_float(const Estimate& value) {
  if (value.form == Form::ratio) {
    return quotient(as_float(integer(value.whole)), as_float(integer(value.divisor)));
  }
  const Number number = value.number();
  const bool is_f32 = static_cast<float>(number) == number || std::isnan(number);
  has_lost_digits |= value.is_integer() && !is_f32 && !asks_for_f32;
  const Estimate same = real(number, value.error);
  const bool is_held = is_f64 ? static_cast<double>(number) == number : is_f32;
  return is_held && !(value.is_integer() && value.error > 0) ? same : rounded(same);
}

Estimate Precision::stored(const Estimate& value, int type) {
  if (value.form == Form::ratio && (is_real(type) || value.divisor == 0)) {
    const Number unbounded = sgn(value.whole) * unknown;
    return stored(value.divisor == 0 ? real(unbounded) : as_float(value), type);
  }
  if (value.form == Form::ratio) {
    // The floor of the quotient and a half, less one where a tie went to an odd number.
    const Estimate twice = integer(2 * value.divisor);
    const Estimate raised = integer((2 * value.whole) + value.divisor);
    const mpz_class up = of_integers("//", raised, twice).whole;
    const bool is_tie = of_integers("%", raised, twice).whole == 0;
    return stored(integer(is_tie && up % 2 != 0 ? mpz_class(up - 1) : up), type);
  }
  const Estimate held = through(value, [&](Number each) { return reference::stored(each, type); });
  Estimate result = element(held.real, type);
  result.error = held.error;
  return result;
}

Estimate Precision::compared(const std::string& sign, const Estimate& a, const Estimate& b) {
  // An integer is compared exactly.
  const Estimate first = a.is_integer() ? a : as_float(a);
  const Estimate second = b.is_integer() ? b : as_float(b);
  const int side = order(first, second);
  const bool is_ordered = !std::isnan(first.real) && !std::isnan(second.real);
  const bool holds = sign == "!=" ? !is_ordered || side != 0
                                  : is_ordered && (side == 0 ? sign.back() == '='
                                                             : sign[0] == (side < 0 ? '<' : '>'));
  return integer(holds ? 1 : 0, is_close(first, second) ? 1 : 0);
}

Estimate Precision::quotient(const Estimate& a, const Estimate& b) const {
  const Number value = a.real / b.real;
  // A zero's sign is not followed.
  if ((b.error > 0 && b.error >= std::abs(b.real)) || (b.real == 0 && a.real != 0))
    return real(value, unknown);
  if (a.error + b.error == 0) return rounded(real(value));
  return rounded(
      real(value, (a.error + (std::abs(value) * b.error)) / (std::abs(b.real) - b.error)));
}

Estimate Precision::floor_or_rest(bool is_rest, const Estimate& a, const Estimate& b) const {
  if (b.real == 0 && !is_rest) return quotient(a, b);
  Number rest = std::fmod(a.real, b.real);
  Number whole = std::nearbyint((a.real - rest) / b.real);
  const Number errors = a.error + (b.error > 0 ? (std::abs(whole) + 1) * b.error : 0);
  if (errors != 0 && !(std::min(std::abs(rest), std::abs(b.real) - std::abs(rest)) > errors))
    return real(rest, unknown);
  if (rest != 0 && (rest < 0) != (b.real < 0)) {
    rest += b.real;
    whole -= 1;
  }
  if (is_rest) return rounded(real(rest, errors));
  return std::abs(whole) < (is_f64 ? 0x1p49L : 0x1p20L) ? real(whole) : rounded(real(whole), 3);
}

Estimate Precision::of_floats(const std::string& name, const Estimate& a, const Estimate& b) {
  const Number errors = a.error + b.error;
  if (name == "+" || name == "-") {
    const Number sum = name == "+" ? a.real + b.real : a.real - b.real;
    return rounded(real(sum, errors));
  }
  if (name == "*") return rounded(real(a.real * b.real, product_error(a, b)));
  if (name == "/") return quotient(a, b);
  if (name == "//" || name == "%") return floor_or_rest(name == "%", a, b);
  if (name == "min" || name == "max") return picked(name == "min", a, b);
  if (name == "abs") return real(std::abs(a.real), a.error);
  if (name == "floor") return through(a, floorl);
  if (name == "sqrt") return rounded(through(a, sqrtl));
  if (name == "ceil") return through(a, ceill);
  if (name == "round") return through(a, nearbyintl);
  if (name == "sign")
    return through(a, [](Number each) { return each > 0 ? 1 : each < 0 ? -1 : each; });
  if (monotonic().contains(name))
    return rounded(through(a, monotonic().at(name)), function_roundings);
  if (name == "hypot") return rounded(real(std::hypot(a.real, b.real), errors), function_roundings);
  if (name == "sin") return rounded(real(std::sin(a.real), a.error), function_roundings);
  if (name == "cos") return rounded(real(std::cos(a.real), a.error), function_roundings);
  if (name == "tan") {
    const bool may_pass_pole = a.error >= std::abs(std::cos(a.real));
    return may_pass_pole ? real(0, unknown) : rounded(through(a, tanl), function_roundings);
  }
  if (name == "pow") {
    if (b.real == 2 && b.error == 0) return of_floats("*", a, a);
    if (a.error > 0 && a.error >= std::abs(a.real)) return real(0, unknown);
    Estimate power = through(a, [&](Number base) { return std::pow(base, b.real); });
    power.error += through(b, [&](Number times) { return std::pow(a.real, times); }).error;
    const Number exponent = power.real == 0 ? 0 : std::abs(std::log(std::abs(power.real)));
    return rounded(power, function_roundings + (3 * exponent));
  }
  const Number radius = std::hypot(a.real, b.real);
  const bool on_the_cut = b.real <= b.error && std::abs(a.real) <= a.error;
  const Number error = errors == 0 ? 0 : 2 * errors / radius;
  return rounded(
      real(std::atan2(a.real, b.real), on_the_cut || errors > radius / 2 ? unknown : error),
      function_roundings);
}

Estimate Precision::apply(const std::string& name, const std::vector<Estimate>& operands) {
  const Estimate& a = operands.front();
  const Estimate& b = operands.back();
  const auto truth = [&](const Estimate& value) { return compared("!=", value, integer(0)); };
  static const std::set<std::string> bits{"&", "|", "^", "~", "<<", ">>", "popcount"};
  if (bits.contains(name)) return of_bits(name, a, b);
  if (is_comparison(name)) return compared(name, a, b);
  if (name == "not") return compared("==", a, integer(0));
  if (name == "and" || name == "or") return picked(name == "and", truth(a), truth(b));
  if (name == "isnan") {
    const Estimate value = a.is_integer() ? real(0) : as_float(a);
    return integer(std::isnan(value.real) ? 1 : 0, value.error == unknown ? 1 : 0);
  }
  if (name == "clamp") return apply("min", {apply("max", {a, operands[1]}), b});
  if (name == "select") {
    const Estimate test = truth(a);
    const bool is_whole = operands[1].is_integer() && b.is_integer();
    const Estimate one = is_whole ? operands[1] : as_float(operands[1]);
    const Estimate other = is_whole ? b : as_float(b);
    Estimate chosen = test.whole != 0 ? one : other;
    if (test.error > 0) chosen.error = unknown;
    return chosen;
  }
  if (operands.size() > 2)
    return apply(name, {a, apply(name, {operands.begin() + 1, operands.end()})});
  if (a.is_integer() && b.is_integer() && !gives_floats(name)) {
    if (name != "/") return of_integers(name, a, b);
    if (a.error + b.error == 0) return {Form::ratio, a.whole, b.whole};
    // It may yet go to an integer type, and so shows nothing of the precision.
    Precision apart = *this;
    return apart.quotient(apart.as_float(a), apart.as_float(b));
  }
  return of_floats(name, as_float(a), as_float(b));
}

}  // namespace halation::reference
