#include "apps/io/png_chunks.h"

#include <isa-l/crc.h>

#include "apps/io/error.h"
#include "apps/io/stream.h"

namespace halation::io {
namespace {

uint32_t checksum(std::string_view bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

}  // namespace

std::string big_endian(uint64_t word) {
  return {static_cast<char>(word >> 24), static_cast<char>(word >> 16),
          static_cast<char>(word >> 8), static_cast<char>(word)};
}

uint32_t word_at(std::string_view bytes, size_t place) {
  uint32_t word = 0;
  for (const char byte : bytes.substr(place, 4)) word = (word << 8) | static_cast<uint8_t>(byte);
  return word;
}

std::string chunk(std::string_view name, std::string_view data) {
  std::string bytes = big_endian(data.size());
  bytes.reserve(data.size() + 12);
  bytes.append(name).append(data);
  bytes += big_endian(checksum(std::string_view(bytes).substr(4)));
  return bytes;
}

std::vector<Chunk> chunks_of(std::string_view file) {
  std::vector<Chunk> chunks;
  file.remove_prefix(png_signature.size());
  while (chunks.empty() || chunks.back().name != "IEND") {
    const size_t size = word_at(file, 0);
    if (file.size() < size + 12) fail_as_cut();
    if (checksum(file.substr(4, size + 4)) != word_at(file, size + 8))
      fail("bad PNG: its ", printable(file.substr(4, 4)), " chunk is damaged");
    chunks.push_back({file.substr(4, 4), file.substr(8, size)});
    file.remove_prefix(size + 12);
  }
  return chunks;
}

}  // namespace halation::io
