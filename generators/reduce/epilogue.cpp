#include "generators/reduce/epilogue.h"

#include <cmath>

#include "contract/reduce.h"
#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"
#include "generators/reduce/moments.h"

namespace halation::generators::reduce {

using namespace Halide;
using namespace contract::reduce;

namespace {

template <class Enum>
Expr is(const Expr& argument, Enum value) {
  return argument == static_cast<int>(value);
}

// Modulo 2^64. Halide merges a cast to i64 with one on to u64, which CUDA then saturates at 0.
Expr whole(const Expr& number) {
  const Expr size = cast<uint64_t>(abs(number));
  return select(number < 0, ~size + 1, size);
}

// An integer of any size: its low 64 bits, and a float that is well within 2^63 of it.
struct WideInteger {
  Expr low, estimate;

  // How many times 2^64 it is from its low bits, read as signed.
  [[nodiscard]] Expr wraps() const {
    const Expr carrier(0x1.8p52);  // adding it rounds to a whole number
    return ((estimate - signed_low()) * Expr(0x1p-64) + carrier) - carrier;
  }
  // The same on every device, which the estimate is not.
  [[nodiscard]] Expr as_real() const { return wraps() * Expr(0x1p64) + signed_low(); }
  [[nodiscard]] Expr signed_low() const { return cast<double>(cast<int64_t>(low)); }
};

WideInteger rounded_quotient(const WideInteger& sum, const Expr& divisor) {
  const Expr estimate = sum.as_real() / divisor;
  // In eighths, to fit 64 bits. A quotient past the clamp saturates whatever its low bits are.
  const Expr limit(0x1p62);
  const Expr guess = whole(clamp(estimate * Expr(0.125), -limit, limit)) * 8;
  const Expr by = cast<int64_t>(divisor);
  const Expr rest = cast<int64_t>(sum.low - guess * cast<uint64_t>(by));
  const Expr down = guess + cast<uint64_t>(rest / by);
  const Expr rounds_up = (rest % by) * 2 + cast<int64_t>(down & 1) > by;
  return {down + cast<uint64_t>(rounds_up), estimate};
}

Expr saturated(const WideInteger& value, const Expr& is_unsigned) {
  // The range of u64 is that of i64, moved up by the top bit.
  const Expr top = select(is_unsigned, Expr(uint64_t{1} << 63), cast<uint64_t>(0));
  const WideInteger moved{value.low ^ top, value.estimate - cast<double>(top)};
  return cast<int64_t>(top) ^ select(moved.wraps() > 0, Int(64).max(), moved.wraps() < 0,
                                     Int(64).min(), cast<int64_t>(moved.low));
}

// mantissa * 2^exponent, where a root is taken of the mantissa alone.
struct ScaledReal {
  Expr mantissa, exponent;
};

ScaledReal joined_sums(const Expr& middle, const Expr& large, const Expr& small,
                       const Expr& of_squares) {
  const Expr down(std::ldexp(1.0, -scale_exponent));
  // The mask keeps unused products from underflowing, which is slow on a CPU.
  const auto lowered = [&](const Expr& wanted, const Expr& sum) {
    return select(wanted, sum, Expr(0.0)) * down * select(of_squares, down, Expr(1.0));
  };
  const Expr has_large = magnitude_bits(large) != 0;
  const Expr only_small = of_squares && middle == 0;
  return {select(has_large, large + lowered(has_large, middle), only_small, small,
                 middle + lowered(of_squares, small)),
          cast<int64_t>(select(has_large, scale_exponent, only_small, -scale_exponent, 0))};
}

Expr times_power_of_two(const Expr& value, const Expr& exponent) {
  const auto power = [](const Expr& part) { return reinterpret<double>((part + 1023) << 52); };
  const Expr bounded = clamp(exponent, -2044, 2044);
  return value * power(bounded >> 1) * power(bounded - (bounded >> 1));
}

}  // namespace

Epilogue epilogue(const std::vector<ImageParam>& fields, const ImageParam& previous,
                  const EpilogueSettings& settings) {
  Epilogue f{.settings = settings};
  const auto& [state, result, flags, divisor, alpha, beta] = settings;
  const auto has = [&](int flag) { return (settings.flags & flag) != 0; };
  const auto real = [&](int field) { return reinterpret<double>(fields[field](f.i)); };
  const Expr bits = cast<uint64_t>(fields[0](f.i));

  const WideInteger integer{
      select(is(state, LastState::real), whole(real(0)), bits),
      select(is(state, LastState::real), real(0), is(state, LastState::wide_integer), real(1),
             is(state, LastState::integer), cast<double>(fields[0](f.i)), cast<double>(bits))};
  const Expr is_unsigned = is(result, Result::unsigned_integer);
  const Expr earlier = cast<uint64_t>(previous(f.i));
  const Expr earlier_real = select(is_unsigned, cast<double>(earlier), cast<double>(previous(f.i)));
  const WideInteger numerator{whole(alpha) * integer.low + whole(beta) * whole(divisor) * earlier,
                              alpha * integer.as_real() + beta * divisor * earlier_real};
  const Expr exact = saturated(rounded_quotient(numerator, divisor), is_unsigned);

  const ScaledReal sums = joined_sums(real(0), real(1), real(2), has(squares));
  const Expr mantissa = select(is(state, LastState::scaled_sum), sums.mantissa,
                               is(state, LastState::real) || is(state, LastState::product), real(0),
                               integer.as_real());
  const Expr exponent = select(is(state, LastState::scaled_sum), sums.exponent,
                               is(state, LastState::product), fields[1](f.i), 0);
  const Expr quotient =
      select(is(state, LastState::moments), variance({real(0), real(1), real(2), real(3)}, divisor),
             mantissa / select(has(counted), real(2), divisor));
  const Expr value = branch(has(root), sqrt(quotient), quotient);
  const Expr scaled = times_power_of_two(alpha * value, exponent);
  const Expr blended =
      select(beta != 0, scaled + beta * reinterpret<double>(previous(f.i)), scaled);

  f.output(f.i) = select(is(result, Result::real), bits_of(blended), exact);
  return f;
}

}  // namespace halation::generators::reduce
