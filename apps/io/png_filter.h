// PNG's filters, which store each byte as its difference from a guess.
#pragma once

#include <vector>

#include "apps/io/image.h"

namespace halation::io {

// These rows as PNG compresses them: each is a filter's number, then its big-endian differences.
std::vector<uint8_t> filtered_rows(const Image& image, int64_t top, int64_t rows);

}  // namespace halation::io
