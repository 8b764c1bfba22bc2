// Sizes that the runtime and the generators must agree on. Both include this file.
#pragma once

namespace halation::contract {

// The kernels for small windows take their weights as scalars: this many a side.
inline constexpr int small_window = 5;
inline constexpr int small_reach = small_window / 2;
// They are given at least this many rows, and on the CPU columns, so a schedule may tile by as
// many.
inline constexpr int small_window_min_rows = 8;
inline constexpr int small_window_min_columns = 16;

// Elements of 32 bits in a 16-byte access. The "aligned" CUDA kernels take pointers, strides and
// widths that are multiples of it.
inline constexpr int quad = 4;

// 64-bit words that one launch of the constants kernel stores.
inline constexpr int constant_words = 64;

// A comparison, as the outcomes that it accepts.
inline constexpr int accept_less = 1;
inline constexpr int accept_equal = 2;
inline constexpr int accept_greater = 4;

}  // namespace halation::contract
