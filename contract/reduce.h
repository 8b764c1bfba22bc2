// What the reduction's runtime and its generators must agree on. Both include this file.
#pragma once

namespace halation::contract::reduce {

// Bits of a kernel's `flags`.
inline constexpr int magnitudes = 1;
inline constexpr int squares = 2;
inline constexpr int skip_nan = 4;
inline constexpr int skip_zero = 8;
inline constexpr int least = 16;      // an extreme is the minimum
inline constexpr int later = 32;      // a tie goes to the higher position or index
inline constexpr int continued = 64;  // the elements are states of an earlier pass
inline constexpr int root = 128;
inline constexpr int counted = 256;  // the divisor is the number of values that are not NaN

// A state has at most this many fields.
inline constexpr int max_fields = 3;

// What the finishing kernel reads, and what it writes.
enum class LastState { real, scaled_sum, product, integer, unsigned_integer, wide_integer };
enum class Result { real, integer, unsigned_integer };

// No CPU has wider vectors.
inline constexpr int cpu_vector_bytes = 64;

// On the CPU, the partial results of one row, which is at least as long.
constexpr int row_lanes(int element_bytes) {
  return element_bytes == 1 ? 32 : 16;
}

// The CPU's kernel across shuffles so many interleaved channels of f32 apart.
inline constexpr int shuffled_channels = 7;
// The CPU's kernel for short rows takes those of a quad or more, in multiples of a group.
inline constexpr int vec4 = 4;
inline constexpr int row_batch = 16;

// A CUDA block has this many threads, and each folds several outputs or parts of them.
inline constexpr int threads = 256;
inline constexpr int items = 4;
inline constexpr int slots = threads * items;
// Threads that share an output: a power of two from this up to the whole block.
inline constexpr int min_group = slots / threads;

// The kernel for the mean of u8 pixels reads and writes words, and at least `slots` of them.
inline constexpr int grey_channels = 3;
inline constexpr int word_bytes = 4;

}  // namespace halation::contract::reduce
