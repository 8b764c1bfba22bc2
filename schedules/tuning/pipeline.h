// The tuning of pipelines: the planner's costs and tiles, and their schedules. runtime.h says how
// these files are used. One pipeline's own choices go in its .schedule file instead.
#pragma once

namespace halation::tuning::pipeline {

struct Size {
  int columns, rows;
};

// The work of an operation on one element, in vector instructions, roughly. Any other costs 1.
namespace work {

inline constexpr double divide = 6, constant_divide = 3, integer_divide = 20;
inline constexpr double exp = 20, pow = 50, rank_per_operand = 8;
// Of an axis whose extent is not known.
inline constexpr double likely_extent = 16;
// A window of no more work is written out, and not looped over.
inline constexpr double max_unrolled = 400;

}  // namespace work

// Whether a stage is inlined, kept in a tile buffer, or stored.
namespace placement {

// So little is always computed again.
inline constexpr double trivial_work = 2;
// Of writing a tile buffer, with its own loops; and of writing an array and reading it back.
inline constexpr double tile_work = 3, memory_work = 80;
// That scattered reads may compute again.
inline constexpr double max_repeated_work = memory_work / 4;
// In one kernel, past which memory costs little beside it.
inline constexpr double max_work = 400;
// More would compute too much of each tile twice.
inline constexpr int max_buffers = 6, max_halo = 16;
// Taking an input's channels apart costs enough to do it once, for more taps than this.
inline constexpr double max_interleaved_taps = 2;
// Larger tables of weights are not examined for factors.
inline constexpr long max_separated_weights = 65L * 65;
// Sums in one pass. Each takes registers, and on CUDA a kilobyte of shared memory.
inline constexpr long max_merged_sums = 12;

}  // namespace placement

namespace cpu {

// Long rows suit the prefetchers. A sliding window starts afresh in each tile, so those are tall.
inline constexpr Size plain_tile{8192, 16}, sliding_tile{4096, 64}, line_tile{1 << 15, 1};
// A sliding tile narrows until its buffers' rows stay in the cache.
inline constexpr int min_sliding_columns = 1024;
inline constexpr double max_sliding_bytes = 64 << 10;
// That the widest value of a formula takes: more would spill.
inline constexpr int max_vectors = 2;
// Of the caller's rows, which a kernel with tile buffers reads in bursts.
inline constexpr int bytes_ahead = 4096;
// That a kernel with no tile buffers takes at once, as memory serves several best.
inline constexpr int plain_rows = 4;
// An element of a fused kernel costs about as much as so many of a copy.
inline constexpr long operations_per_element = 4;
// What `halation-pipe tune` tries.
inline constexpr Size tried_tiles[]{{512, 128}, {1024, 256}, {4096, 32}, {8192, 128}};

}  // namespace cpu

namespace cuda {

// A block. It is a single row of as many threads where the kernel has no y.
inline constexpr int threads_x = 32, threads_y = 4, block_threads = threads_x * threads_y;
// A block's tile, where its buffers are in shared memory, and the most that those may take.
inline constexpr Size shared_tile{32, 16}, shared_line{512, 1};
inline constexpr double max_shared_bytes = 44 << 10;
// A thread's tile in registers: the first that is small enough. Wider than four suits bytes alone.
inline constexpr Size aligned_byte_tiles[]{{8, 8}};
inline constexpr Size aligned_tiles[]{{4, 8}, {4, 4}, {4, 2}, {4, 1}};
inline constexpr Size unaligned_tiles[]{{2, 8}, {2, 4}, {1, 4}, {1, 2}, {1, 1}};
// Small enough: in operations, and in the values of one buffer, which are all in registers at once.
inline constexpr double max_thread_code = 4000, max_thread_values = 300;
// For a tile that a .schedule file chose, past which compiling would take minutes.
inline constexpr double max_chosen_code = 8 * max_thread_code;
// Times the work of an element, past which threads share tiles.
inline constexpr double max_recomputed = 3;
// Threads that join a block's states, before one joins theirs.
inline constexpr int joiners = 16;
// More are counted in global memory alone.
inline constexpr int shared_bins = 1024;
// Of the kernels that join partial results and scan, which have few of them; and what each joins.
inline constexpr int partials_threads = 64;
inline constexpr long slots_per_thread = 32;
// What `halation-pipe tune` tries.
inline constexpr Size tried_thread_tiles[]{{4, 2}, {4, 4}, {4, 8}, {8, 4}, {8, 8}, {4, 16}};
inline constexpr Size tried_shared_tiles[]{{32, 32}, {64, 16}, {128, 8}};

}  // namespace cuda

}  // namespace halation::tuning::pipeline
