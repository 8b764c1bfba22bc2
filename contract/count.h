// What threshold-count's runtime and its generators must agree on. Both include this file.
#pragma once

namespace halation::contract::count {

// A comparison, as the outcomes that it accepts.
inline constexpr int accept_less = 1;
inline constexpr int accept_equal = 2;
inline constexpr int accept_greater = 4;

// A mask whose positions are wanted is aligned to this, and has zeros up to a multiple of it. The
// CPU totals rows of at least so many bytes.
inline constexpr int mask_padding = 64;

// Unselected events are counted too, in slots after the bins, so that nothing branches. There are
// several because increments of one slot wait for each other.
inline constexpr int dummy_slots = 32;
// For the same reason, the CPU deals events in turn to this many copies of a few bins.
inline constexpr int bin_copies = 4;
// The bins that a CUDA block keeps in shared memory.
inline constexpr int block_bins = 8192;

// The CPU writes positions this many at a time, and needs room for as many past the last.
inline constexpr int position_batch = 8;
// On CUDA, a block finds the positions of so many events.
inline constexpr int position_group = 8192;

// A kernel that reads a threshold bitmap takes at least this many events, in groups of a multiple
// of it.
inline constexpr int bitmap_tile = 8192;
// The cells of an area that a word of its threshold bitmap describes.
inline constexpr int bitmap_word_cells = 32;

}  // namespace halation::contract::count
