#include "runtime/stencil/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "runtime/core/copy.h"
#include "runtime/core/error.h"

namespace halation::detail {
namespace {

// Longer f32 sums would drift.
constexpr size_t max_f32_taps = 1024;
// Above this sum of weights, they are divided first so that the sum itself cannot overflow.
constexpr double large_gain = 0x1p24;

bool is_whole(double value) {
  return value == std::floor(value);
}

// The sum of the weights' magnitudes.
double gain_of(const Window& window) {
  double gain = 0;
  for (const Tap& tap : window.taps) gain += std::abs(tap.weight);
  return gain;
}

// No smaller than any magnitude of an integer type.
double range_of(int type) {
  return std::ldexp(1, static_cast<int>(8 * halation_type_size(type)));
}

int exact_element(const Window& window, int input_type, int output_type) {
  const double bound = (gain_of(window) * range_of(input_type)) + window.divisor;
  if (input_type == HALATION_U8 && output_type == HALATION_U8 && bound < 0x1p30) return HALATION_U8;
  if (bound < 0x1p62) return HALATION_I64;
  if (window.may_round) return HALATION_F64;
  fail(HALATION_UNSUPPORTED, "the weights add up to ", gain_of(window), " over ", window.divisor,
       ", so an exact sum of ", halation_type_name(input_type),
       " values would pass 2^62; use smaller weights, or a float result");
}

int float_element(const Window& window, double scale, int input_type, int output_type) {
  const auto suits_f32 = [](double value) {
    return std::abs(value) > 0x1p-100 && std::abs(value) < 0x1p100;
  };
  const bool numbers_fit =
      suits_f32(window.divisor / scale) && std::ranges::all_of(window.taps, [&](const Tap& tap) {
        return suits_f32(tap.weight / scale);
      });
  if (!numbers_fit || window.taps.size() > max_f32_taps || !fits_in(input_type, HALATION_F32) ||
      !fits_in(output_type, HALATION_F32)) {
    return HALATION_F64;
  }
  if (is_float(output_type)) return HALATION_F32;
  // An integer result must be within 1, which f32 can promise only for small values.
  const double error = static_cast<double>(window.taps.size() + 3) * 0x1p-24 *
                       range_of(input_type) * gain_of(window) / window.divisor;
  return !is_float(input_type) && error < 0.5 ? HALATION_F32 : HALATION_F64;
}

}  // namespace

Arithmetic choose_arithmetic(const Window& window, int input_type, int output_type) {
  const bool exact =
      !is_float(input_type) && !is_float(output_type) && is_whole(window.divisor) &&
      std::ranges::all_of(window.taps, [](const Tap& tap) { return is_whole(tap.weight); });
  const double scale = !exact && gain_of(window) > large_gain ? window.divisor : 1;
  const int element = exact ? exact_element(window, input_type, output_type)
                            : float_element(window, scale, input_type, output_type);
  const int accumulator = element == HALATION_U8 ? HALATION_I32 : element;

  std::vector<double> numbers;
  numbers.reserve(window.taps.size() + 1);
  for (const Tap& tap : window.taps) numbers.push_back(tap.weight / scale);
  numbers.push_back(window.divisor / scale);

  std::vector<uint64_t> words(numbers.size());
  View low_bytes = dense_view(words.data(), accumulator, {std::ssize(words)});
  low_bytes.strides[0] = static_cast<int64_t>(sizeof(uint64_t) / halation_type_size(accumulator));
  copy(host_launcher(), dense_view(numbers.data(), HALATION_F64, {std::ssize(numbers)}), low_bytes);
  const uint64_t divisor = words.back();
  words.pop_back();
  return {element, accumulator, std::move(words), divisor};
}

}  // namespace halation::detail
