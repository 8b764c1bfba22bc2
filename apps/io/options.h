// What the flags say about reading and writing files.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "apps/io/error.h"

namespace halation::io {

// The widest kind of number that an app takes.
enum class Domain { real, complex };

// What a row of CSV with no cell filled stands for.
enum class EmptyRows { skip, nan };

struct ReadOptions {
  Domain domain = Domain::real;
  uint64_t max_bytes = uint64_t{3} << 30;
  std::optional<int> page = {}, series = {};
  bool plain_alpha = false, plain_nodata = false, palette_indices = false;
  bool reads_notes = false;  // EXIF, XMP and text
  bool decimal_comma = false;
  std::optional<EmptyRows> empty_rows = {};
  std::optional<bool> has_header = {};  // whether a first row of numbers is one
  // Told an array's size before it is made, and may wait for the memory.
  std::function<void(uint64_t)> reserve = {};

  void require_within_limit(uint64_t bytes) const {
    if (bytes <= max_bytes) return;
    fail("it would take ", ((bytes - 1) >> 20) + 1, " MiB of memory, and the limit is ",
         static_cast<double>(max_bytes) / (1 << 20), " MiB; --max-bytes raises it");
  }

  void admit(uint64_t bytes) const {
    require_within_limit(bytes);
    if (reserve) reserve(bytes);
  }
};

struct WriteOptions {
  std::optional<int> quality, compression;
  bool has_metadata = true;
  bool is_ome = false;  // as the file's name says
  int threads = 1;
};

}  // namespace halation::io
