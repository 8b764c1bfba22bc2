#include "runtime/stencil/arithmetic.h"

#include <algorithm>
#include <bit>

#include "runtime/core/error.h"
#include "runtime/stencil/footprint.h"

namespace halation::detail::stencil {
namespace {

// Longer f32 sums would drift.
constexpr size_t max_f32_taps = 4096;
// Roundings that a sum makes besides one a tap, as docs/reference/api.md counts them.
constexpr double other_roundings = 16;
// Of those, how many the factors may stray from the weights.
constexpr double separation_roundings = 10;

bool is_power_of_two(double value) {
  return std::ldexp(1, std::ilogb(value)) == value;
}

// Whether f32 keeps to the bound with so many roundings. An integer result must be within 1, which
// it can promise only for small values.
bool f32_serves(const Window& window, Types types, double roundings) {
  if (!fits_in(types.input, HALATION_F32) || types.output == HALATION_F64) return false;
  if (is_float(types.output)) return true;
  return !is_float(types.input) &&
         roundings * 0x1p-24 * range_of(types.input) * window.gain() / window.divisor < 0.5;
}

// How many roundings of the whole sum its additions amount to. A line is added up from one end or
// the other, so each rounds only what came before it.
double drift_of(const Window& window) {
  double roundings = 0;
  for (const int axis : space_axes) {
    const Taps& factor = *window.factors()[axis];
    const auto taps = static_cast<double>(factor.size());
    double so_far = 0, partial_sums = 0;
    for (const Tap& tap : factor) partial_sums += so_far += std::abs(tap.weight);
    const double forwards = partial_sums / so_far;
    roundings += run_of(factor, axis) ? std::max(forwards, taps + 1 - forwards) : taps;
  }
  return roundings;
}

bool numbers_fit_f32(const Window& window) {
  const auto fits = [](double value) {
    return std::abs(value) > 0x1p-100 && std::abs(value) < 0x1p100;
  };
  // Scaling leaves each weight near its share of its factor, and the last times the whole gain.
  const double gain = window.gain() / window.divisor;
  return fits(gain) && std::ranges::all_of(window.factors(), [&](const Taps* factor) {
           const double scale = (factor == &window.row ? gain : 1) / gain_of(*factor);
           return std::ranges::all_of(*factor,
                                      [&](const Tap& tap) { return fits(tap.weight * scale); });
         });
}

int exact_type(const Window& window, Types types) {
  const double bound = window.gain() * range_of(types.input);
  // A rounded quotient cannot cross a half while the sum leaves the float one bit to spare.
  const double needed = is_power_of_two(window.divisor) ? bound : 2 * bound;
  if (std::max(needed, window.divisor) < 0x1p24 ||
      (needed < 0x1p24 && is_power_of_two(window.divisor) && numbers_fit_f32(window))) {
    return HALATION_F32;
  }
  if (needed < 0x1p53) return HALATION_F64;
  if (bound + window.divisor < 0x1p62) return HALATION_I64;
  if (window.may_round) return HALATION_F64;
  fail(HALATION_UNSUPPORTED, "the weights add up to ", window.gain(), " over ", window.divisor,
       ", so an exact sum of ", halation_type_name(types.input), " values would pass 2^",
       halation_type_size(types.input) == sizeof(int64_t) ? 94 : 62,
       "; use smaller weights, or a float result");
}

void scale(Taps& taps, int exponent) {
  for (Tap& tap : taps) tap.weight = std::ldexp(tap.weight, exponent);
}

}  // namespace

double range_of(int type) {
  return std::ldexp(1, static_cast<int>(8 * halation_type_size(type))) - 1;
}

bool is_exact(const Window& window, Types types) {
  return !is_float(types.input) && !is_float(types.output) && window.has_whole_numbers();
}

double separation_tolerance(const Window& window, Types types) {
  return separation_roundings *
         (f32_serves(window, types, 4 * other_roundings) ? 0x1p-24 : 0x1p-53);
}

int working_type(const Window& window, Types types) {
  if (window.op == WindowOp::gradient) {
    // Past a byte's gradients, f32 rounds some roots of integers across a half.
    const bool is_delicate = !is_float(types.output) && halation_type_size(types.input) > 1 &&
                             halation_type_size(types.output) > 1;
    return !is_delicate && f32_serves(window, types, other_roundings / 4) ? HALATION_F32
                                                                          : HALATION_F64;
  }
  if (is_exact(window, types)) return exact_type(window, types);
  return window.tap_count() <= max_f32_taps && numbers_fit_f32(window) &&
                 f32_serves(window, types, drift_of(window) + other_roundings)
             ? HALATION_F32
             : HALATION_F64;
}

double unit_of(int type) {
  return std::ldexp(1, -contract::type_info(type).digits);
}

double line_tolerance(const Window& window, Types types, size_t taps) {
  const bool is_short = fits_in(types.input, HALATION_F32) && types.output != HALATION_F64 &&
                        (is_float(types.output) || !is_float(types.input));
  const double share = static_cast<double>(taps) * unit_of(is_short ? HALATION_F32 : HALATION_F64);
  if (!is_short || is_float(types.output)) return share;
  // Three lines keep an integer within a half.
  return std::min(share, 0.15 * window.divisor / (window.gain() * range_of(types.input)));
}

Window scaled_for_floats(Window window) {
  const bool divide_last = window.has_whole_numbers() && !is_power_of_two(window.divisor);
  // Powers of two change no digit.
  int exponent = 0;
  const double fraction = std::frexp(window.divisor, &exponent);
  for (Taps* factor : {&window.depth, &window.body}) {
    const int excess = static_cast<int>(std::ceil(std::log2(gain_of(*factor))));
    scale(*factor, -excess);
    exponent -= excess;
  }
  scale(window.row, -exponent);
  window.divisor = divide_last ? fraction : 1;
  for (Tap& tap : window.row) tap.weight /= divide_last ? 1 : fraction;
  return window;
}

std::array<double, 2> reciprocal_parts(double divisor, int type) {
  const auto parts = [divisor](auto high) -> std::array<double, 2> {
    // Times the divisor, what it falls short by.
    const auto shortfall = [&] { return std::fma(-double{high}, divisor, 1); };
    if (shortfall() < 0) high = std::nextafter(high, decltype(high){0});
    const double least = std::abs(high) * unit_of(HALATION_F64) * 0x1p-10;
    return {high, std::copysign(std::max(std::abs(shortfall() / divisor), least), high)};
  };
  return type == HALATION_F32 ? parts(static_cast<float>(1 / divisor)) : parts(1 / divisor);
}

std::optional<NarrowSum> narrow_sum_for(const Window& window, Types types) {
  if (types.input != HALATION_U8 || !is_exact(window, types) || !is_identity(window.depth)) {
    return std::nullopt;
  }
  const double largest = window.gain() * range_of(HALATION_U8);
  if (types.output == HALATION_I16 && window.divisor == 1 && largest <= INT16_MAX) {
    return NarrowSum{HALATION_I16};
  }
  const auto reciprocal = reciprocal_for(largest, window.divisor, 16);
  if (types.output != HALATION_U8 || !reciprocal) return std::nullopt;
  const double negative_weights = (window.gain() - window.sum()) / 2;
  return NarrowSum{HALATION_U8, static_cast<uint64_t>(negative_weights * range_of(HALATION_U8)),
                   *reciprocal};
}

std::optional<double> mean_scale_for(const Window& window) {
  // The scale is off by up to 2^-24, and a sum is up to 255 divisors.
  const double divisor = window.divisor;
  const bool has_no_tie = std::fmod(divisor, 2) == 1 && 255 * divisor * divisor < 0x1p23;
  if (window.sum() != window.gain() || window.gain() > divisor ||
      !(has_no_tie || is_power_of_two(divisor))) {
    return std::nullopt;
  }
  return std::round(0x1p23 / divisor) * 0x1p-23;
}

bool sums_in_i32(const Window& window, Types types) {
  const int type = types.input;
  return types.output == type && is_exact(window, types) &&
         (type == HALATION_U8 || type == HALATION_U16 || type == HALATION_I16) &&
         window.gain() <= window.divisor && window.divisor < 0x1p22 &&
         (window.gain() * range_of(type)) + (4 * window.divisor) < 0x1p31 &&
         (type != HALATION_U8 || window.gain() * range_of(type) < 0x1p23);
}

bool sums_in_halves(const Window& window, Types types) {
  return halation_type_size(types.input) == sizeof(int64_t) && is_exact(window, types) &&
         std::max(window.gain(), window.divisor) < 0x1p30;
}

uint64_t word_of(double value, int type) {
  if (type == HALATION_F32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type == HALATION_F64) return std::bit_cast<uint64_t>(value);
  return static_cast<uint64_t>(static_cast<int64_t>(value));
}

}  // namespace halation::detail::stencil
