// What the reduction's runtime and its generators must agree on.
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
inline constexpr int as_real =
    512;  // a whole sum is divided and scaled, and stored as an f64's bits

// An accumulator has at most this many fields.
inline constexpr int max_fields = 4;

// Those that keep narrow integers, or sums about one pivot, take no more elements in a pass.
inline constexpr int short_run_bits = 14;

// A GPU loads narrow elements in words: of so many bytes along a row, and of so many elements
// across rows.
inline constexpr int row_word_bytes = 8, column_word_elements = 4;

// What the epilogue reads, and what it writes.
enum class LastState {
  real,
  scaled_sum,
  product,
  integer,
  unsigned_integer,
  wide_integer,
  moments
};
enum class Result { real, integer, unsigned_integer };

// The kernel for the mean of u8 pixels reads and writes them packed in words.
inline constexpr int grey_channels = 3;
inline constexpr int word_bytes = 4;

}  // namespace halation::contract::reduce
