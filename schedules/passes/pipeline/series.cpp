// Each function takes its argument into a short interval, where a few terms of a series serve.
#include "schedules/passes/pipeline/series.h"

#include <numbers>

#include "generators/common/intrinsics.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;
using std::numbers::pi;

constexpr uint32_t sign_bit = 0x80000000;

Expr like(const Expr& model, double value) {
  return make_const(model.type(), value);
}

Expr word_of(const Expr& a) {
  return reinterpret(UInt(32, a.type().lanes()), a);
}

Expr size_of(const Expr& a) {
  return reinterpret(a.type(), word_of(a) & make_const(word_of(a).type(), uint64_t{sign_bit - 1}));
}

// Negated where the word's top bit is set.
Expr flipped(const Expr& a, const Expr& word) {
  return reinterpret(a.type(), word_of(a) ^ (word & make_const(word.type(), uint64_t{sign_bit})));
}

Expr is_no_number_lanes(const Expr& a) {
  return word_of(size_of(a)) > word_of(like(a, HUGE_VAL));
}

Expr root_of(const Expr& a) {
  return library_call(a.type().bits() == 32 ? "sqrt_f32" : "sqrt_f64", {a});
}

// The sum of coefficient(n) * x^n, for n below `count`.
Expr series(const Expr& x, int count, const std::function<double(int)>& coefficient) {
  return with_name(x, [&](const Expr& own) {
    Expr sum = like(own, coefficient(count - 1));
    for (int n = count - 1; n-- > 0;) sum = sum * own + like(own, coefficient(n));
    return sum;
  });
}

double over_factorial(int n) {
  return 1 / std::tgamma(n + 1);
}

// e^a is 2^k times e^r, for a whole k and |r| up to half of ln 2. No step tests a value: NaN goes
// through the polynomial, and 2^k is applied in two halves, which overflow and vanish as e^a does.
Expr exponential(const Expr& a) {
  const Type type = a.type(), words = UInt(32, type.lanes());
  const auto number = [&](double value) { return make_const(type, value); };
  // Adding this leaves k in the low bits, with the bias of two exponents.
  constexpr double carrier = 0x1.8p23 + 254;
  // So few bits that its product with k is exact.
  constexpr double ln2_high = 0x1.62e4p-1;
  // Of the least relative error on that range, which is 1.6 roundings.
  constexpr std::array terms{0.00829025917, 0.041898232, 0.166676387,
                             0.499991477,   0.999999702, 1.0};
  const auto bounded = [&](const Expr& above) {
    return select(number(89) < above, number(89), above);
  };
  return with_name(
      with_name(select(a < number(-104), number(-104), a), bounded), [&](const Expr& x) {
        const Expr carried = Add::make(Mul::make(x, number(std::numbers::log2e)), number(carrier));
        return with_name(carried, [&](const Expr& sum) {
          const Expr k = Sub::make(sum, number(carrier));
          const Expr rest = Sub::make(Sub::make(x, Mul::make(k, number(ln2_high))),
                                      Mul::make(k, number(std::numbers::ln2 - ln2_high)));
          const Expr power = with_name(rest, [&](const Expr& r) {
            // In pairs, which do not wait for each other.
            const auto pair = [&](int high) {
              return Add::make(Mul::make(r, number(terms[high])), number(terms[high + 1]));
            };
            const Expr square = Mul::make(r, r);
            return Add::make(Mul::make(Add::make(Mul::make(pair(0), square), pair(2)), square),
                             pair(4));
          });
          const Expr exponents = reinterpret(words, sum), half = exponents >> 1;
          return Mul::make(Mul::make(power, reinterpret(type, half << 23)),
                           reinterpret(type, (exponents - half) << 23));
        });
      });
}

Expr exponential_less_one(const Expr& a) {
  return select(size_of(a) < like(a, 0.5),
                a * series(a, 9, [](int n) { return over_factorial(n + 1); }),
                exponential(a) - like(a, 1));
}

Expr hyperbolic_tangent(const Expr& a) {
  // From there on it rounds to 1.
  const Expr twice = select(like(a, 10) < size_of(a), like(a, 20), size_of(a) + size_of(a));
  return with_name(with_name(twice, exponential_less_one), [&](const Expr& rise) {
    return flipped(rise / (rise + like(a, 2)), word_of(a));
  });
}

// a is 2^k times m, for m within a factor of the root of 2 from 1. The result is k * of_two, and
// of_e times the natural logarithm of m.
Expr logarithm(const Expr& a, double of_two, double of_e) {
  const Type whole = Int(32, a.type().lanes());
  const Expr is_tiny = a < like(a, 0x1p-126);
  const Expr lowest = reinterpret(whole, like(a, std::numbers::sqrt2 / 2));
  const Expr bits = reinterpret(whole, select(is_tiny, a * like(a, 0x1p24), a));
  const Expr ordinary = with_name((bits - lowest) >> 23, [&](const Expr& k) {
    const Expr m = reinterpret(a.type(), bits - (k << 23));
    return with_name((m - like(a, 1)) / (m + like(a, 1)), [&](const Expr& s) {
      const Expr twos = cast(a.type(), k) - select(is_tiny, like(a, 24), like(a, 0));
      return twos * like(a, of_two) +
             s * series(s * s, 5, [&](int n) { return 2 * of_e / ((2 * n) + 1); });
    });
  });
  return select(is_no_number_lanes(a) || a < like(a, 0), like(a, NAN), a == like(a, 0),
                like(a, -HUGE_VAL), a == like(a, HUGE_VAL), a, ordinary);
}

// The quotient undoes the rounding of 1 + a.
Expr logarithm_of_one_more(const Expr& a) {
  return with_name(a + like(a, 1), [&](const Expr& sum) {
    return select(sum == like(a, 1) || a == like(a, HUGE_VAL), a,
                  logarithm(sum, std::numbers::ln2, 1) * (a / (sum - like(a, 1))));
  });
}

// a is k quarter turns and r. f64 keeps the digits of r up to 2^24, and C's library those beyond.
Expr circular(const std::string& name, const Expr& a) {
  const Expr wide = cast(Float(64, a.type().lanes()), a);
  // The first has 29 bits, so that its product with k is exact.
  constexpr double quarter_high = 0x1.921fb54p0, quarter_low = 0x1.10b4611a62633p-30;
  constexpr double carrier = 0x1.8p52;
  const auto from_turns = [&](const Expr& carried) {
    const Expr k = carried - like(wide, carrier);
    const Expr rest = (wide - k * like(wide, quarter_high)) - k * like(wide, quarter_low);
    const Expr turns = cast(word_of(a).type(), reinterpret(UInt(64, a.type().lanes()), carried)) +
                       (name == "cos" ? 1 : 0);
    return with_name(cast(a.type(), rest), [&](const Expr& r) {
      const auto alternating = [&](int first) {
        return series(r * r, 5,
                      [&](int n) { return std::pow(-1, n) * over_factorial((2 * n) + first); });
      };
      const Expr sine = r * alternating(1), cosine = alternating(0), is_odd = (turns & 1) != 0;
      const Expr own = select(is_odd, cosine, sine);
      return name == "tan" ? flipped(own / select(is_odd, sine, cosine), turns << 31)
                           : flipped(own, turns << 30);
    });
  };
  return branch(in_all_lanes(word_of(size_of(a)) < word_of(like(a, 0x1p24))),
                with_name(wide * like(wide, 2 / pi) + like(wide, carrier), from_turns),
                library_call(name + 'f', {a}));
}

// The smaller side over the larger is from 0 to 1, and past the tangent of a sixteenth of a turn it
// is turned back by an eighth.
Expr angle(const Expr& y, const Expr& x) {
  const Expr is_steep = size_of(x) < size_of(y);
  const Expr smaller = select(is_steep, size_of(x), size_of(y));
  const Expr larger = select(is_steep, size_of(y), size_of(x));
  const Expr slope =
      select(smaller == like(y, 0), like(y, 0), smaller == larger, like(y, 1), smaller / larger);
  const Expr octant = with_name(slope, [&](const Expr& t) {
    const Expr is_far = like(y, std::numbers::sqrt2 - 1) < t;
    return with_name(select(is_far, (t - like(y, 1)) / (t + like(y, 1)), t), [&](const Expr& s) {
      return select(is_far, like(y, pi / 4), like(y, 0)) +
             s * series(s * s, 9, [](int n) { return std::pow(-1, n) / ((2 * n) + 1); });
    });
  });
  const Expr quadrant = with_name(
      octant, [&](const Expr& own) { return select(is_steep, like(y, pi / 2) - own, own); });
  const Expr half = with_name(quadrant, [&](const Expr& own) {
    return select((word_of(x) >> 31) != 0, like(y, pi) - own, own);
  });
  return select(is_no_number_lanes(x) || is_no_number_lanes(y), like(y, NAN),
                flipped(half, word_of(y)));
}

// From 1 on, this is formula 7.1.26 of Abramowitz and Stegun.
Expr error_function(const Expr& a) {
  constexpr std::array terms{0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429};
  const Expr near =
      a * series(a * a, 11, [](int n) {
        return std::pow(-1, n) * 2 * std::numbers::inv_sqrtpi * over_factorial(n) / ((2 * n) + 1);
      });
  const Expr far =
      with_name(like(a, 1) / (like(a, 1) + size_of(a) * like(a, 0.3275911)), [&](const Expr& t) {
        return like(a, 1) - t * series(t, terms.size(), [&](int n) { return terms[n]; }) *
                                exponential(like(a, 0) - a * a);
      });
  return select(size_of(a) < like(a, 1), near, flipped(far, word_of(a)));
}

// The squares of f32 neither overflow nor vanish in f64.
Expr length(const Expr& a, const Expr& b) {
  const Type wide = Float(64, a.type().lanes());
  const Expr squares = cast(wide, a) * cast(wide, a) + cast(wide, b) * cast(wide, b);
  const Expr infinity = like(a, HUGE_VAL);
  return select(size_of(a) == infinity || size_of(b) == infinity, infinity,
                cast(a.type(), root_of(squares)));
}

// Takes variables.
Expr of_names(const std::string& name, const Expr& a, const Expr& b) {
  if (name == "exp") return exponential(a);
  if (name == "expm1") return exponential_less_one(a);
  if (name == "tanh") return hyperbolic_tangent(a);
  if (name == "log2") return logarithm(a, 1, std::numbers::log2e);
  if (name == "log1p") return logarithm_of_one_more(a);
  if (name == "erf") return error_function(a);
  if (name == "hypot") return length(a, b);
  if (name == "atan2") return angle(a, b);
  if (name == "atan") return angle(a, like(a, 1));
  if (name != "asin" && name != "acos") return circular(name, a);
  return with_name(root_of((like(a, 1) - a) * (like(a, 1) + a)), [&](const Expr& other) {
    return name == "asin" ? angle(a, other) : angle(other, a);
  });
}

}  // namespace

Expr in_all_lanes(const Expr& test) {
  return test.type().is_vector() ? VectorReduce::make(VectorReduce::And, test, 1) : test;
}

Expr by_series(const std::string& name, const std::vector<Expr>& arguments) {
  return with_name(arguments[0], [&](const Expr& a) {
    if (arguments.size() == 1) return of_names(name, a, a);
    return with_name(arguments[1], [&](const Expr& b) { return of_names(name, a, b); });
  });
}

}  // namespace halation::generators::pipeline
