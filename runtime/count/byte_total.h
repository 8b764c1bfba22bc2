// Counts the bytes that pass a test where they lie, with no mask between.
#pragma once

#include "runtime/core/launcher.h"
#include "runtime/count/source.h"

namespace halation::detail::count {

// The bytes in [low, high), or with `outside`, the others.
struct ByteRange {
  int32_t low, high;
  bool outside = false;
};

ByteRange selected_bytes(const TypedLevel& level);

// Rows of neighbouring bytes. On the CPU, a row is at least as long as a mask's padding.
struct ByteRows {
  const void* data;
  int64_t width;
  int64_t height = 1, stride = 0;
};

// Adds to the i64 at `total`.
void add_bytes(const Launcher& launcher, const ByteRows& rows, const ByteRange& range, void* total);

}  // namespace halation::detail::count
