#include "apps/io/exif.h"

#include <cstdint>

namespace halation::io {

std::optional<int> exif_orientation(std::string_view segment) {
  constexpr std::string_view mark{"Exif\0\0", 6};
  constexpr uint64_t orientation_tag = 0x0112, long_type = 4, entry_bytes = 12;
  if (!segment.starts_with(mark)) return std::nullopt;
  // The rest is a TIFF file. What lies past its end reads as 0.
  const std::string_view tiff = segment.substr(mark.size());
  const bool is_big_endian = tiff.starts_with("MM");
  const auto number = [&](uint64_t offset, uint64_t bytes) {
    uint64_t value = 0;
    for (uint64_t index = 0; index < bytes && offset + bytes <= tiff.size(); ++index) {
      const char byte = tiff[offset + (is_big_endian ? index : bytes - 1 - index)];
      value = (value << 8) | static_cast<uint8_t>(byte);
    }
    return value;
  };
  const uint64_t directory = number(4, 4);
  for (uint64_t index = 0; index < number(directory, 2); ++index) {
    const uint64_t entry = directory + 2 + (index * entry_bytes);
    if (number(entry, 2) != orientation_tag) continue;
    const uint64_t value = number(entry + 8, number(entry + 2, 2) == long_type ? 4 : 2);
    if (value >= 1 && value <= 8) return static_cast<int>(value);
  }
  return std::nullopt;
}

}  // namespace halation::io
