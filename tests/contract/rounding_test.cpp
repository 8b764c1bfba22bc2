// The host's rounding of one number is the kernels'.
#include "contract/rounding.h"

#include <cstring>
#include <random>

#include "tests/support/checks.h"

namespace halation::test {
namespace {

// Powers of two and their neighbours, ties of every format, and then any bits at all. CUDA may
// flush what is denormal in f32, so that is left out.
std::vector<double> hard_values() {
  std::vector<double> values{0.0, std::nan(""), HUGE_VAL, 65504, 65519.99, 65520, 1e300};
  std::mt19937_64 random(1);
  for (int exponent = -126; exponent <= 129; ++exponent) {
    const double power = std::ldexp(1.0, exponent);
    for (const double tie : {0.0, 0x1p-8, 0x3p-8, 0x1p-11, 0x3p-11, 0x1p-24, 0x3p-24, 0.5}) {
      const double value = power * (1 + tie);
      values.insert(values.end(), {value, std::nextafter(value, HUGE_VAL),
                                   std::nextafter(2 * value, 0), value + 0.5});
    }
    if (exponent > 0) values.insert(values.end(), {power - 0.5, power - 1.5});
    for (int draw = 0; draw < 8; ++draw)
      values.push_back(power * std::uniform_real_distribution(1.0, 2.0)(random));
  }
  for (size_t index = values.size(); index-- > 0;) values.push_back(-values[index]);
  return values;
}

TEST_CASE("one number is rounded as an array of them is", "[transfer]") {
  const auto type =
      static_cast<halation_type>(GENERATE(range<int>(HALATION_U8, HALATION_BF16 + 1)));
  const std::vector<double> values = hard_values();
  const size_t size = contract::type_size(type);
  std::vector<uint64_t> stored(values.size());
  const int64_t count = std::ssize(values);
  Execution settings = execution();
  settings.device = backend.device;
  const halation_view target = halation_dense_view(stored.data(), type, HALATION_CPU, 1, &count);
  const View source(values);
  check(halation_copy(&source, &target, &settings));

  for (size_t index = 0; index < values.size(); ++index) {
    uint64_t bits = 0;
    std::memcpy(&bits, reinterpret_cast<const char*>(stored.data()) + (index * size), size);
    const uint64_t expected = contract::stored_bits(values[index], type);
    CAPTURE(halation_type_name(type), values[index]);
    if (std::isnan(contract::stored_value(expected, type))) {
      REQUIRE(std::isnan(contract::stored_value(bits, type)));
    } else {
      REQUIRE(bits == expected);
    }
  }
}

}  // namespace
}  // namespace halation::test
