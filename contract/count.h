// What threshold-count's runtime and its generators must agree on.
#pragma once

namespace halation::contract::count {

// A comparison, as the outcomes that it accepts.
inline constexpr int accept_less = 1;
inline constexpr int accept_equal = 2;
inline constexpr int accept_greater = 4;

// A mask whose positions are wanted is aligned to this, and has zeros up to a multiple of it. The
// CPU totals rows of at least so many bytes.
inline constexpr int mask_padding = 64;

// Positions are found a u64 of the mask at a time, and need room for as many past the last.
inline constexpr int position_batch = 8;
// In groups, they are found in runs whose bits fill a u32.
inline constexpr int run_events = 32;

// The cells of an area that a word of its threshold bitmap describes.
inline constexpr int bitmap_word_cells = 32;

}  // namespace halation::contract::count
