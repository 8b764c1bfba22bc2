// Sizes that the runtime and the generators must agree on. Both include this file.
#pragma once

#include <array>

namespace halation::contract {

// A stencil's output is at least this large, so a schedule may tile by as much. On CUDA, the planes
// are those of a window with depth.
inline constexpr int cpu_min_columns = 64;
inline constexpr int cpu_vector_bytes = 64;  // the columns of a median, or of a small window
inline constexpr int cpu_min_rows = 4;
inline constexpr int cuda_min_rows = 16;
inline constexpr int cuda_min_planes = 4;

// Taps reach the kernels in vertical runs of these lengths, in this order.
inline constexpr std::array run_lengths{7, 5, 3, 1};
// In elements. A longer row takes a pass of its own.
inline constexpr int cuda_max_row_halo = 128;

// The kernels for small windows take their weights as scalars: this many a side.
inline constexpr int small_window = 5;
inline constexpr int small_halo = small_window / 2;
inline constexpr int small_weights = small_window * small_window;

// What the planes of generators/stencil/cover.h hold. With alpha there is one for each channel.
enum class CoverRule {
  straight_blur,   // colours times alpha, and alpha
  straight_order,  // colours, with 0 where they are hidden, and alpha
  premultiplied,   // the same, but a hidden result has no colour of its own
  move,            // every sample as it is
  difference,      // colours, with 0 where they are hidden, and whether they are seen
  gradient,
  // These have the values, and then the cover of each.
  mean_of_numbers,
  extreme_of_numbers
};

// Elements that padding copies at once.
inline constexpr int pad_chunk = 16;

// The "aligned" CUDA kernels take pointers, strides and widths that are multiples of this. Any
// kernel with its channels built in takes rows of at least so many elements.
inline constexpr int aligned_bytes = 16;
// Elements of 32 bits in such an access.
inline constexpr int vec4 = 4;

// 64-bit words that one launch of the constants kernel stores.
inline constexpr int constant_words = 64;

}  // namespace halation::contract
