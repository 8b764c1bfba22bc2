// The tuning of addmv and GEMM. runtime.h says how these files are used.
//
// A K block is the part of a sum that one kernel adds up in its operands' type. Longer ones also
// widen the error bound of docs/reference/algebra.md.
#pragma once

namespace halation::tuning::linalg {

// A tile's sides are cut at multiples of this, which suit every kernel.
inline constexpr long tile_multiple = 128;

namespace epilogue {

// One lane adds up an output's K blocks, so more than the first are summed in groups of the second.
inline constexpr long max_k_blocks = 64, k_blocks_per_group = 32;
// Outputs whose sums a task keeps on its stack.
inline constexpr int cpu_task_outputs = 1024;
// A block, and the loads that each thread has in flight, which the registers leave room for.
inline constexpr int cuda_threads = 256, cuda_unroll = 16, cuda_registers = 48;

}  // namespace epilogue

namespace addmv::cpu {

// A core reads faster from several streams than from one, so rows or columns go side by side.
inline constexpr int rows_at_once = 8, columns_at_once = 8;
// Distant runs of rows, since short neighbours make a single stream.
inline constexpr int streams = 4;
inline constexpr int bytes_ahead = 1024, short_row_bytes = 1024;
// By rows. Streams need long tasks, and a small matrix short ones to share.
inline constexpr int min_task_elements = 1 << 16, max_task_elements = 1 << 18, tasks = 32;
// Of the vectors for rows that the widest would not fit in. Half as many must hold a complex
// number.
inline constexpr int short_row_lanes = 4;
// By columns: a task's part of one, whose sums stay in the L1 cache.
inline constexpr int task_bytes = 32 << 10;
// By columns, a short K block keeps the streams few.
inline constexpr long row_k_block = 16384, column_k_block = 256;
// Of converted operands, which then stay in the last cache.
inline constexpr long scratch_elements = 1 << 21;

}  // namespace addmv::cpu

namespace addmv::cuda {

// A block's threads, and the rows that each works on, so that it reads the vector once for several.
// Both are powers of two. No thread group is smaller than `items`.
inline constexpr int threads = 256, items = 4;
// Threads share a row until each has no more vec4s of it than this.
inline constexpr long vec4s_per_thread = 2;
// The loads that a thread has in flight, for each of its rows.
inline constexpr int aligned_unroll = 2, rows_unroll = 4, columns_unroll = 32;
// Left to itself, NVIDIA's assembler takes too few to keep all of a row's loads in flight.
inline constexpr int word_row_registers = 64;
// Below this, threads are better spent on rows than along one.
inline constexpr long min_row_bytes = 32;
// By columns, short K blocks give a wide matrix enough threads.
inline constexpr long row_k_block = 32768, column_k_block = 256;
// Of converted operands. Fewer would leave the GPU half idle.
inline constexpr long scratch_elements = 1 << 25;

}  // namespace addmv::cuda

namespace gemm {

// How the operands are packed. The left one's rows, and the right one's columns, are cut into
// panels, each of which holds its width of elements for one k after another.
struct Panels {
  int left_width, right_width;
  int column_multiple;  // the right one is padded to so many columns
  int depth_multiple;   // both are padded with zeros to a multiple of this along k
};

// The sum is cut only where it is long, or where there are too few outputs to keep a device busy.
inline constexpr long max_k_block = 8192, min_k_block = 256;
// That a register tile does in the time of one element operation.
inline constexpr long multiply_adds_per_operation = 8;

}  // namespace gemm

namespace gemm::cpu {

// The tile of sums: 24 of AVX-512's 32 registers, or 12 of the others' 16.
inline constexpr int rows = 6, vectors = 2, avx512_vectors = 4;
inline constexpr int unroll = 4;  // along k

// A right panel is a cache line wide.
constexpr Panels panels(int element_bytes) {
  return {.left_width = rows,
          .right_width = 64 / element_bytes,
          .column_multiple = avx512_vectors * 64 / element_bytes,
          .depth_multiple = 1};
}

// A task's part of a row, and its left panels. Twice the bytes overflow the L2 cache of Intel's
// servers.
inline constexpr int task_bytes = 512, task_panels = 32;
// Rows that packing reads side by side, and the most steps that it transposes at once.
inline constexpr int packed_depth = 16, max_packing_lanes = 8;
// A left panel so deep fits the L1 cache, and a packed operand of so many elements the last.
inline constexpr long block_depth = 512, block_elements = 5 << 18;
inline constexpr long busy_outputs = 1 << 14, scratch_elements = 1 << 23;

// Small products are not packed. Each has the first kernel that takes its columns, which
// variants.cmake lists too.
inline constexpr int small_widths[]{3, 4, 7, 8, 15, 16, 24, 32, 48, 64};
// A product with a side past the first is small only up to the second's depth. A tall one is cut
// into a batch of the third's rows.
inline constexpr long max_small_side = 48, max_small_depth = 256, small_rows = 64;
inline constexpr int small_task_multiply_adds = 1 << 20, small_bytes_ahead = 2048;
// The hardware follows narrower matrices by itself.
inline constexpr int min_prefetched_width = 16;
constexpr int small_tile_rows(int width, int tile_vectors) {
  if (width < 8) return width == 4 ? 4 : 3;
  return tile_vectors == 1 ? 8 : 4;
}
constexpr int max_small_vectors(bool has_avx512) {
  return has_avx512 ? 4 : 3;
}

}  // namespace gemm::cpu

namespace gemm::cuda {

// A block's square of outputs, and of threads: 8 x 8 sums to a thread.
inline constexpr int side = 128, threads_per_side = 16;
// The part of k that is in shared memory between barriers, and how much of that is unrolled.
inline constexpr int stage_depth = 32, unroll = 32;
// Two blocks then fit a multiprocessor, and one multiplies while the other loads.
inline constexpr int f32_registers = 128;

inline constexpr Panels panels{.left_width = side,
                               .right_width = side,
                               .column_multiple = side,
                               .depth_multiple = stage_depth};

inline constexpr long block_depth = max_k_block, block_elements = 1 << 25;
inline constexpr long busy_outputs = 1 << 21, scratch_elements = 1 << 25;

// A product that is within any of these would leave most of such blocks idle, and is not packed.
inline constexpr long max_direct_short_side = 32, max_direct_side = 64,
                      max_direct_outputs = 1 << 18;
inline constexpr int direct_threads = 64;

}  // namespace gemm::cuda

// What a default product is left to cuBLAS for.
namespace gemm::cublas {

// Halide's kernel is faster where the depth and one side are no longer: in f32, for a batch of
// another real type, and otherwise.
inline constexpr long max_f32_side = 24, max_batched_side = 16, max_other_side = 6;
// In f32, it is nearly as fast on matrices with more outputs.
inline constexpr long max_f32_outputs = 1 << 22;

}  // namespace gemm::cublas

}  // namespace halation::tuning::linalg
