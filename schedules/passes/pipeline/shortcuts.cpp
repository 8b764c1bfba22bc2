#include "schedules/passes/pipeline/shortcuts.h"

#include <numbers>

#include "generators/common/intrinsics.h"
#include "generators/pipeline/intrinsics.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

Expr nvvm(const std::string& name, const std::vector<Expr>& arguments) {
  return library_call("llvm.nvvm." + name, arguments);
}

Expr product(const Expr& a, const Expr& b) {
  return nvvm("mul.rn.f", {a, b});
}

Expr fused(const Expr& a, const Expr& b, const Expr& c) {
  return nvvm("fma.rn.f", {a, b, c});
}

float number_in(const Expr& constant) {
  return static_cast<float>(as_const_float(constant).value_or(1));
}

// One step on the exact remainder rounds the quotient rightly (Brisebarre, Muller and Raina, 2004).
Expr quotient(const Expr& a, float divisor) {
  return with_name(product(a, 1 / divisor), [&](const Expr& guess) {
    return fused(fused(guess, -divisor, a), 1 / divisor, guess);
  });
}

// The same for a root.
Expr root(const Expr& a) {
  const Expr inverse = nvvm("rsqrt.approx.ftz.f", {nvvm("fmax.f", {a, 0x1p-100F})});
  return with_name(inverse, [&](const Expr& own) {
    return with_name(product(a, own), [&](const Expr& guess) {
      return fused(fused(guess, product(guess, -1.0F), a), product(own, 0.5F), guess);
    });
  });
}

// 2^p, for a rounded p, times what the rounding left out. That factor is near 1 unless 2^p is 0,
// infinite or NaN, and must then only be positive and finite.
Expr exponential(const Expr& a) {
  constexpr auto ln2_high = std::numbers::ln2_v<float>;
  constexpr auto ln2_low = static_cast<float>(std::numbers::ln2 - ln2_high);
  return with_name(product(a, std::numbers::log2e_v<float>), [&](const Expr& p) {
    const Expr rest = fused(p, -ln2_low, fused(p, -ln2_high, a));
    return product(nvvm("ex2.approx.f", {p}), nvvm("fmax.f", {Add::make(rest, 1.0F), 0.5F}));
  });
}

// Below 2^24 an integer's bits are an f32's, in units of the least denormal, so a product rounds to
// a whole number. The assembler would convert an f32 whose low bits were stored with no such min().
Expr whole_product(const Expr& a, const Expr& b, const Expr& most) {
  return Min::make(reinterpret<int32_t>(product(a, b)), most);
}

// LLVM would take a factor of 1 out, and then join the sum to a product before it.
Expr rounded_once(const Expr& a, const Expr& b, const Expr& c, bool by_cuda) {
  if (!by_cuda) return Add::make(Mul::make(a, b), c);
  const std::string type = a.type().bits() == 32 ? "f" : "d";
  if (std::abs(as_const_float(b).value_or(0)) != 1) return nvvm("fma.rn." + type, {a, b, c});
  return nvvm("add.rn." + type, {Mul::make(a, b), c});
}

Expr byte_products(const std::string& signs, const Expr& sum, const Expr& word, const Expr& weights,
                   bool by_cuda) {
  if (is_const_zero(weights)) return sum;
  if (by_cuda) return nvvm("idp4a." + signs, {word, weights, sum});
  const auto byte = [](const Expr& of, int place, char sign) {
    return cast<int32_t>(cast(sign == 's' ? Int(8) : UInt(8), of >> (8 * place)));
  };
  return with_name(word, [&](const Expr& own) {
    Expr all = sum;
    for (int place = 0; place < 4; ++place)
      all += byte(own, place, signs.front()) * byte(weights, place, signs.back());
    return all;
  });
}

}  // namespace

Expr shortcut(const std::string& name, const std::vector<Expr>& arguments, bool by_cuda) {
  const Expr &a = arguments.front(), &last = arguments.back();
  if (name == "exp" && by_cuda && a.type() == Float(32)) return with_name(a, exponential);
  if (name == "multiply_add") return rounded_once(a, arguments[1], last, by_cuda);
  if (name == "apart")
    return by_cuda ? nvvm(a.type().bits() == 64 ? "move.i64" : "move.i32", {a}) : a;
  if (name == "root") return by_cuda ? with_name(a, root) : library_call("sqrt_f32", {a});
  if (name == "quotient") {
    if (!by_cuda) return Div::make(a, last);
    return with_name(a, [&](const Expr& own) { return quotient(own, number_in(last)); });
  }
  if (name == "nearest_whole") {
    const Expr value = reinterpret<float>(a);
    return by_cuda ? whole_product(value, 0x1p-149F, last)
                   : cast<int32_t>(round(min(value, cast<float>(last))));
  }
  if (name == "nearest_quotient") {
    const Expr reciprocal = 1 / number_in(arguments[1]);
    return by_cuda ? whole_product(reinterpret<float>(a), reciprocal, last)
                   : cast<int32_t>(round(cast<double>(a) / cast<double>(arguments[1])));
  }
  if (!name.starts_with("bytes.")) return {};
  return byte_products(name.substr(name.find('.') + 1), a, arguments[1], last, by_cuda);
}

Expr quotient_of_whole(const Expr& whole, const Expr& divisor) {
  return function_of("quotient", {whole, divisor});
}

Expr multiply_add(const Expr& a, const Expr& b, const Expr& c) {
  return function_of("multiply_add", {a, b, c});
}

Expr kept_apart(const Expr& value) {
  const int bits = value.type().bits();
  const Expr word = cast(UInt(std::max(bits, 32)), reinterpret(UInt(bits), value));
  return reinterpret(value.type(), cast(UInt(bits), function_of("apart", {word})));
}

Expr root_of_ordinary(const Expr& value) {
  return function_of("root", {value});
}

Expr nearest_whole(const Expr& value, int most) {
  return function_of("nearest_whole", {reinterpret<int32_t>(value), most});
}

Expr nearest_quotient(const Expr& dividend, int divisor, int most) {
  return function_of("nearest_quotient",
                     {cast<int32_t>(dividend), static_cast<float>(divisor), most});
}

Expr add_byte_products(const Expr& sum, const std::vector<Expr>& bytes, const Expr& weights,
                       bool has_signed_weights) {
  const std::string signs{bytes[0].type().is_int() ? 's' : 'u', '.',
                          has_signed_weights ? 's' : 'u'};
  return function_of("bytes." + signs, {sum, reinterpret<int32_t>(concat_bits(bytes)), weights});
}

}  // namespace halation::generators::pipeline
