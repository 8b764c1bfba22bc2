// How an object holds its PTX, which as plain text would be half of a linked program. The libraries
// depend on no other, so this is the simplest of LZ77's forms.
//
// An ASCII byte stands for itself, and 0 ends the text. So plain text is packed text too. Any other
// starts a copy of earlier text: 1 LLL DDDD, and then a byte of lower D. It is L + 3 bytes from
// D + 1 back. Where L is 7, a third byte adds to it.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace halation::contract {

inline constexpr size_t shortest_copy = 3, long_copy = 7, furthest_copy = 4096;

inline std::string unpacked_text(const char* packed) {
  std::string text;
  const auto next = [&]() -> size_t { return static_cast<unsigned char>(*packed++); };
  while (const size_t first = next()) {
    if (first < 0x80) {
      text += static_cast<char>(first);
      continue;
    }
    const size_t distance = ((first & 0xf) << 8) + next() + 1;
    size_t length = first >> 4 & long_copy;
    if (length == long_copy) length += next();
    for (length += shortest_copy; length > 0; --length) text += text[text.size() - distance];
  }
  return text;
}

// `text` is ASCII. The result has its final 0.
inline std::string packed_text(std::string_view text) {
  constexpr size_t tries = 24;
  std::unordered_map<std::string_view, std::vector<size_t>> starts;
  std::string packed;
  for (size_t at = 0; at < text.size();) {
    const std::string_view wanted = text.substr(at, shortest_copy + long_copy + 0xff);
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
      const size_t field = std::min(length - shortest_copy, long_copy);
      packed += {static_cast<char>(0x80 | field << 4 | (distance - 1) >> 8),
                 static_cast<char>(distance - 1)};
      if (field == long_copy) packed += static_cast<char>(length - shortest_copy - long_copy);
    }
    for (; length > 0; --length, ++at) starts[text.substr(at, shortest_copy)].push_back(at);
  }
  return packed + '\0';
}

}  // namespace halation::contract
