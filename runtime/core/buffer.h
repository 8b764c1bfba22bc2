// Memory as a kernel sees it: in Halide's order, with the fastest axis first.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

#include "runtime/core/view.h"

namespace halation::detail {

struct Buffer {
  struct Dimension {
    int64_t extent = 1;
    int64_t stride = 1;
  };

  static constexpr int max_rank = 6;

  Buffer() = default;
  // Refuses memory that 32-bit offsets cannot reach.
  Buffer(const void* first, int element, std::initializer_list<Dimension> axes);

  void* data = nullptr;
  int type = 0;
  int rank = 0;
  std::array<Dimension, max_rank> dimensions;
};

// A view's three axes, reversed.
Buffer buffer_of(const View& view);

// Whether the rows are dense, start at multiples of so many elements, and hold a whole number.
bool has_aligned_rows(const Buffer& buffer, int elements);

}  // namespace halation::detail
