#include "apps/io/number_text.h"

namespace halation::io {

std::optional<std::complex<double>> parse_complex(std::string_view text) {
  constexpr size_t none = std::string_view::npos;
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  if (!text.ends_with('j') && !text.ends_with('i')) return parse_number<double>(text);
  text.remove_suffix(1);
  // The last sign that is not an exponent's starts the imaginary part.
  size_t sign = text.find_last_of("+-");
  if (sign != none && sign > 0 && std::tolower(text[sign - 1]) == 'e') {
    sign = text.find_last_of("+-", sign - 1);
  }
  if (sign == none) sign = 0;
  const std::optional<double> real = sign == 0 ? 0.0 : parse_number<double>(text.substr(0, sign));
  std::string factor(text.substr(sign));
  // Spreadsheets leave out a factor of 1. Without a real part, that would be a column's name.
  if (sign > 0 && factor.size() == 1) factor += '1';
  const std::optional<double> imaginary = parse_number<double>(factor);
  if (!real || !imaginary) return std::nullopt;
  return std::complex(*real, *imaginary);
}

}  // namespace halation::io
