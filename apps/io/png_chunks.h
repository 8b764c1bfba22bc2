// PNG's chunks as bytes, for what libpng does not write, and for APNG, which it does not know.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace halation::io {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

std::string big_endian(uint64_t word);
uint32_t word_at(std::string_view bytes, size_t place);

std::string chunk(std::string_view name, std::string_view data);

struct Chunk {
  std::string_view name, data;
};

// Those of a file, up to its IEND. Refuses one that is cut or damaged.
std::vector<Chunk> chunks_of(std::string_view file);

}  // namespace halation::io
