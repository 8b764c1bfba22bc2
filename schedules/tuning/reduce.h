// The reduction's tuning. runtime.h says how these files are used.
//
// In an inner reduction, lanes or threads share one output. In an outer one, each has its own.
#pragma once

namespace halation::tuning::reduce {

// A kernel whose 32-bit offsets span fewer elements of an axis than this reads them from scratch.
inline constexpr long min_addressable = 64;
// Outputs that lie between the reduced elements are halved only from here: halves of a few channels
// would each read all the memory.
inline constexpr long min_halved_width = 1 << 14;
// A long run of one partial state is a multiple of the first, so whole cache lines. So many lengths
// are tried, for one that leaves few elements over.
inline constexpr long run_multiple = 32, lengths_tried = 32;
// A variance of no more elements is stored by the kernel that adds them up.
inline constexpr long max_short_variance = 24;

namespace cpu {

// Inner: the partial states of one row, which is at least as long. They fill a vector or two.
constexpr int row_lanes(int element_bytes) {
  return element_bytes == 1 ? 32 : 16;
}

// Outer: a strip of one plane is read in one go, and its states are on the stack.
inline constexpr int strip_bytes = 32768, max_strip_elements = 8192;
// Read side by side: the prefetcher follows only so many streams.
inline constexpr int planes = 8;
// So many interleaved channels are loaded as whole vectors and shuffled apart. Each count is a
// specialisation of the kernel.
constexpr int shuffled_channels(int element_bytes, bool is_float) {
  return element_bytes == 4 && is_float ? 7 : 4;
}

// Beyond this, a vector holds fewer outputs, and channels are gathered.
inline constexpr int max_light_state_bytes = 12;

// Short rows are transposed in batches, which hold a whole number of the widest vectors. The kernel
// prefetches all that lies between the rows, so they must start close together.
inline constexpr int row_batch = 16;
inline constexpr long max_short_row = 31, max_short_row_stride = 128;

// How far ahead to prefetch. Without it, the work on each vector leaves few loads in flight.
inline constexpr int inner_bytes_ahead = 4096, outer_bytes_ahead = 2048, strip_bytes_ahead = 384;
// In elements: beyond it, most of what lies between is unused.
inline constexpr int max_prefetched_stride = 64;

// Of one partial state: more would leave too few tiles, or where they are converted, make a tile's
// runs of each too short.
inline constexpr long state_planes = 256, converted_state_planes = 64;
// Of one partial state: fewer would leave the next pass too much.
inline constexpr long min_state_elements = 16;
// A tile is wide, so that each plane is read in long runs, unless the threads would go short.
inline constexpr long tile_elements = 1 << 18, tile_width = 8192, min_tile_width = 1024;
inline constexpr long tiles_per_thread = 4;
// What bounds the workspace, so that tiles stay in the caches.
inline constexpr long scratch_outputs = 8192, converted_bytes = 1 << 18, max_partials = 1 << 20;

}  // namespace cpu

namespace cuda {

// A block's threads, and the outputs that each works on at once, to keep enough loads in flight.
// Both are powers of two. No thread group is smaller than `items`, or larger than a block.
inline constexpr int threads = 256, items = 4;
// The elements of each output that a thread loads together.
inline constexpr int outer_unroll = 2, inner_unroll = 2, across_unroll = 8;
// Left to itself, NVIDIA's assembler takes so few registers for a light accumulator that it waits
// for each load before it starts the next. 0 is no cap.
inline constexpr int inner_registers = 48, outer_argmax_registers = 48;

// Of a dense row that one thread reduces alone: more overflow the cache.
inline constexpr long max_row_alone = 5;
// A state of over two fields is slow to join, so a thread takes this many times as much.
inline constexpr long heavy_factor = 4;
// May lie between a thread group's elements, as its neighbours use them.
inline constexpr long few_channels = 8;
// Thread groups take so small a problem whatever its strides, from the cache.
inline constexpr long few_outputs = 8192, few_elements = 1 << 21;
// That a thread takes of a row: the first until its group is a warp, and the second from there on.
inline constexpr long short_thread_elements = 4, thread_elements = 8;
// In all, below which thread groups grow, to fill the device.
inline constexpr long busy_threads = 1 << 19;
// Long rows are cut until there are so many blocks, each with at least so many elements.
inline constexpr long busy_blocks = 16384, min_block_elements = 4096;
// Outer: fewer outputs than the first do not fill the device, and are split into the second.
inline constexpr long enough_outputs = 1'000'000, wanted_outputs = 1 << 21;
// Of one partial state: fewer would leave the next pass too much.
inline constexpr long min_state_elements = 16;
// What bounds the workspace, while tiles still repay their launches.
inline constexpr long scratch_outputs = 1 << 23, converted_bytes = 1 << 27, max_partials = 1 << 23;

}  // namespace cuda

}  // namespace halation::tuning::reduce
