// Numbers to and from text.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace halation::io {

inline std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

// The whole text as one number, or nothing.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end()) return std::nullopt;
  if constexpr (std::is_same_v<Number, double>) {
    // from_chars gives no value for a number that is too small.
    if (error == std::errc::result_out_of_range) {
      number = std::strtod(std::string(text).c_str(), nullptr);
      return std::isfinite(number) ? std::optional(number) : std::nullopt;
    }
  }
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

// A real number, or a complex one as Python, NumPy or a spreadsheet writes it: 2j, (1-2j), 1+2i.
std::optional<std::complex<double>> parse_complex(std::string_view text);

// Floats have the fewest digits that read back the same.
template <class T>
void append_number(std::string& text, T value) {
  std::array<char, 32> digits{};
  char* const first = digits.data();
  char* const last = first + digits.size();
  if constexpr (std::is_same_v<T, _Float16>) {
    append_number(text, static_cast<float>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) value = std::abs(value);
    // The shortest form of 100000 is 1e+05.
    const bool plain = std::abs(value) >= 1 && std::abs(value) < 1e16;
    text.append(first, plain ? std::to_chars(first, last, value, std::chars_format::fixed).ptr
                             : std::to_chars(first, last, value).ptr);
  } else {
    text.append(first, std::to_chars(first, last, value).ptr);
  }
}

}  // namespace halation::io
