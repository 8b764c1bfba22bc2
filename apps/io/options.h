// What the flags say about reading and writing files.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "apps/io/error.h"

namespace halation::io {

// The widest kind of number that an app takes.
enum class Domain { real, complex };

struct ReadOptions {
  Domain domain = Domain::real;
  uint64_t max_bytes = uint64_t{3} << 30;
  std::optional<int> page;
  bool plain_alpha = false;
  bool decimal_comma = false;
  // Told an array's size before it is made, and may wait for the memory.
  std::function<void(uint64_t)> reserve;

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
  int quality = 75;
  std::optional<int> compression;
  int threads = 1;
};

}  // namespace halation::io
