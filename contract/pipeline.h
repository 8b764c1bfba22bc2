// What the runtime and a pipeline's kernels must agree on.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace halation::contract::pipeline {

inline constexpr int cpu_columns = 64;      // the most lanes of a vector. Tiles start at multiples
inline constexpr int aligned_elements = 4;  // in one access of an aligned CUDA kernel

// A loop of more f32 terms adds them up in f64.
inline constexpr int64_t longest_f32_sum = 256;

// The elements that a list or labels are made of, whose positions are i32.
inline constexpr int64_t max_marks = INT32_MAX - 127;
// A kernel may read so many bytes past the end of a stage that is in scratch.
inline constexpr int scratch_slack = 16;
// Those of a row that a CUDA thread joins into regions.
inline constexpr int region_word_bits = 32;

// Neighbours often have one bin, and each would wait for the last one's sum. So the CPU may deal
// them out to this many slots in turn.
inline constexpr int bin_copies = 4;

inline constexpr size_t max_arrays = 40;
inline constexpr int64_t max_elements = int64_t{1} << 40;  // of an array, and terms of a reduction

// Of an axis, for a CUDA kernel that takes several steps. Its first block starts at one end and its
// last at the other, and neither may need the thread that lies across the far one.
constexpr int least_extent(int thread_cells, int halo) {
  return thread_cells == 1 && halo == 0 ? 1 : 2 * (halo + thread_cells);
}

// A rectangle of x and y. On CUDA, its blocks are numbered row by row, and each is 2^lane_bits
// threads wide, unless they share a tile.
template <class Int>
struct Box {
  Int x, y, width, height;
  Int first_block, blocks_across, lane_bits;
};

// A kernel's first arguments. Its axes' extents, params, reads and writes follow.
//
// A reduction writes partial results, as [z, slot, channel]: a CPU kernel joins its own to those in
// `slot`, and each CUDA block sets a slot from there on. Sums of integers on CUDA, and histograms,
// are added to [the kept part of z, slot, channel or bin].
template <class Int>
struct Launch {
  Int z, depth;      // the outer axes, counted as one
  Int slot, blocks;  // on the CPU, a histogram has so many slots for each that is named
  std::array<Box<Int>, 4> boxes;  // only the CUDA kernel for the border has more than one

  template <class Visit>
  void each(const Visit& visit) {
    for (Int* member : {&z, &depth, &slot, &blocks}) visit(*member);
    for (Box<Int>& box : boxes) {
      for (Int* member : {&box.x, &box.y, &box.width, &box.height, &box.first_block,
                          &box.blocks_across, &box.lane_bits}) {
        visit(*member);
      }
    }
  }
};

}  // namespace halation::contract::pipeline
