// How an object holds its PTX, which as plain text would be half of a linked program. The libraries
// depend on no other, so this is the simplest of LZ77's forms.
//
// An ASCII byte stands for itself, and 0 ends the text. So plain text is packed text too. Any other
// starts a copy of earlier text: its low bits are the length, and two more bytes the distance.
//
// Unrolled code repeats but for its registers' numbers. So before that, a register near the last
// that was written is named by their difference.
#pragma once

#include <algorithm>
#include <charconv>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace halation::contract {

inline constexpr size_t shortest_copy = 4, longest_copy = shortest_copy + 0x7f;
inline constexpr size_t furthest_copy = 0xffff;

// Into differences, or back from them.
inline std::string with_registers_renamed(std::string_view text, bool to_differences) {
  constexpr char by_number = '%', by_difference = '\1';
  constexpr int near = 32;
  std::map<std::string_view, int> written;
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const char sign = text[at++];
    result += sign;
    if (sign != by_number && sign != by_difference) continue;
    const size_t digits = std::min(text.find_first_not_of("dfprs", at), text.size());
    short number = 0;
    const auto [end, error] =
        std::from_chars(text.data() + digits, text.data() + text.size(), number);
    const std::string_view numeral(text.data() + digits, end);
    if (error != std::errc{} || numeral != std::to_string(number)) continue;
    const std::string_view kind = text.substr(at, digits - at);
    int& last = written[kind];
    const int own = sign == by_difference ? last + number : number;
    const bool is_near = to_differences && std::abs(own - last) < near;
    result.back() = is_near ? by_difference : by_number;
    result.append(kind).append(std::to_string(is_near ? own - last : own));
    if (at >= 2 && text[at - 2] == '\t') last = own;
    at = digits + numeral.size();
  }
  return result;
}

inline std::string unpacked_text(const char* packed) {
  std::string text;
  const auto next = [&]() -> size_t { return static_cast<unsigned char>(*packed++); };
  while (const size_t first = next()) {
    if (first < 0x80) {
      text += static_cast<char>(first);
      continue;
    }
    const size_t high = next();
    const size_t distance = (high << 8) + next();
    for (size_t length = first - 0x80 + shortest_copy; length > 0; --length) {
      text += text[text.size() - distance];
    }
  }
  return with_registers_renamed(text, false);
}

// `ptx` is printable ASCII. The result has its final 0.
inline std::string packed_text(std::string_view ptx) {
  constexpr size_t tries = 256;
  const std::string renamed = with_registers_renamed(ptx, true);
  const std::string_view text = renamed;
  std::unordered_map<std::string_view, std::vector<size_t>> starts;
  std::string packed;
  for (size_t at = 0; at < text.size();) {
    const std::string_view wanted = text.substr(at, longest_copy);
    const std::vector<size_t>& earlier = starts[wanted.substr(0, shortest_copy)];
    size_t length = 1, distance = 0;
    for (size_t back = 1; back <= std::min(tries, earlier.size()); ++back) {
      const size_t from = earlier[earlier.size() - back];
      if (at - from > furthest_copy) break;
      size_t alike = 0;
      while (alike < wanted.size() && text[from + alike] == wanted[alike]) ++alike;
      if (alike <= length) continue;
      length = alike;
      distance = at - from;
    }
    if (distance == 0) {
      packed += text[at];
    } else {
      packed += {static_cast<char>(0x80 + length - shortest_copy), static_cast<char>(distance >> 8),
                 static_cast<char>(distance)};
    }
    for (; length > 0; --length, ++at) starts[text.substr(at, shortest_copy)].push_back(at);
  }
  return packed + '\0';
}

}  // namespace halation::contract
