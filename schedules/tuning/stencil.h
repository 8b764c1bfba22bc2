// The stencil's tuning. runtime.h says how these files are used.
#pragma once

namespace halation::tuning::stencil {

// The cost model, which chooses a window's method. The unit is about the time of one weight of an
// f32 sum, on that device. Each is for one output unless it says otherwise.
struct Costs {
  double pass;          // of a kernel over a tile, before any tap
  double row_tap;       // where it shares no load with another
  double long_row_tap;  // the same, of a line that is too long to go with its column
  double box;           // a rectangle's sum or largest, of any size
  double smooth_term;   // a multiply-add of a smooth line
  double smooth_fit;    // of finding its matrices, once for all outputs
  // Of a rank in sorted patches.
  double sort_pass;  // for each byte of a patch's sorted keys
  double patch_key;  // to load one, and put it in the planes
  double mask_bit;   // for each word of a mask, and each bit of its axis
  double word;       // for each of a patch's words
  double box_word;   // and again for each box of the footprint
  double chosen;     // to fetch and store the result
};

// A window's taps reach the kernels in vertical runs of these lengths, so that neighbouring rows
// share their loads. They fall, and end with 1.
inline constexpr int run_lengths[]{7, 5, 3, 1};
// A filter along rows as short as a pixel's channels would leave most lanes idle. So the image is
// turned, where its columns are long enough to repay gathering them.
inline constexpr long max_turned_row = 16, min_turned_column = 48;
// A pass of its own along z costs about as much as this many more taps in another.
inline constexpr unsigned long taps_per_pass = 16;
// A thread keeps its last call's plan where the window has no more weights than this.
inline constexpr unsigned long max_kept_weights = 4096;

// A smooth line's outputs are computed in strips of so many rows. A block of it holds whole strips,
// up to the second, and has whole strips of moments, up to the third.
inline constexpr int smooth_rows = 8, max_smooth_block = 256, max_moments = 16;
// It is transposed in squares of up to this side.
inline constexpr int smooth_side = 32;

// The most taps that each sorting network takes. variants.cmake has them too.
inline constexpr int small_network = 9, large_network = 32;
// The words of a patch's masks that are worked on at once.
inline constexpr int mask_words = 8;
// A tile has at least so many vectors of patches, so that few lanes are idle.
inline constexpr int vectors_of_patches = 2;

// Of a tile in a volume: fewer would filter its halo too often.
inline constexpr long min_planes = 8;
// To bound scratch, channels are cut where there are more than the first, or where the window of
// one pixel would have more elements than the second. A picture's stay together.
inline constexpr long max_channels = 1 << 12, max_window_elements = 1 << 22, min_channels = 4;
// A line is filtered down columns, where so many lie side by side.
inline constexpr long min_parallel_lines = 32;
// A tile is at least so many halos wide, so that little is read twice.
inline constexpr long halos_per_row = 3;
// With alpha, a tap costs about as much as so many element operations.
inline constexpr long cover_operations = 8;

namespace cpu {

inline constexpr Costs costs{.pass = 8,
                             .row_tap = 2,
                             .long_row_tap = 2,
                             .box = 24,
                             .smooth_term = 1.3,
                             .smooth_fit = 2e7,
                             .sort_pass = 1.2,
                             .patch_key = 50,
                             .mask_bit = 0.7,
                             .word = 3,
                             .box_word = 0.7,
                             .chosen = 120};

// Of a byte under a rank that is counted.
inline constexpr double counted_tap = 2.4;

// Of the Fourier transform: a pass there and back, for each byte of a patch and once for all.
inline constexpr double fourier_pass = 2.8, fourier_launch = 5e4;
// Its loads, product and stores come to so many passes. Past so many bytes, a patch slows by the
// fourth root of its size.
inline constexpr double fourier_ends = 2, fourier_bytes = 1 << 18;
// It is tried where the direct way costs more than the first. It must then cost no more than the
// second's share of that, since a tile may have to go the direct way as well.
inline constexpr double min_fourier_cost = 100, max_fourier_share = 0.85;
inline constexpr long max_fourier_elements = 1 << 22;

// Computed at once, so that they share the loads of their column.
inline constexpr int rows = 4;
// Of each row. With `rows`, half the registers hold sums while the taps go by.
inline constexpr int vectors = 2, avx512_vectors = 4;
// No register tile has more elements to a row. A narrower part of an image is padded to this.
inline constexpr int max_columns = 64;
// With more, a tile is padded whole, since the rows of an image may share the sets of the cache.
inline constexpr unsigned long max_taps_in_place = 100;
// The rows of a small window's outputs that share what is made of the input's.
constexpr int small_rows(int side) {
  return side == 3 ? 4 : 8;
}
// The same for few taps of floats, where a vector is half a cache line or less. Rows that are a
// power of two apart share a set of the cache, and more would lose each line before its other half
// is read.
inline constexpr int light_rows = 2;
// It asks for its input so far along the rows.
inline constexpr int small_bytes_ahead = 1024;
// Up to so many columns at a row's ends are turned into rows. More are padded.
inline constexpr long max_edge_columns = 16;
// The rows and vectors of a rectangle's strip, which takes blocks from so many on. A count is
// no sum here.
inline constexpr int box_rows = 8, min_blocks = 2;
constexpr int box_vectors(bool is_sum, bool has_avx512) {
  return !is_sum || !has_avx512 ? 2 : 4;
}
// A transposition goes in squares of the first, through so many of the input's rows at a time.
inline constexpr int transposed_side = 8, transposed_band = 32;
// Elements that padding copies at once.
inline constexpr int pad_chunk = 16;
// What a thread takes of a volume at once, under the seven-point star.
inline constexpr int task_rows = 32, task_planes = 16;
inline constexpr int star_bytes_ahead = 1024;

// A tile stays in the L2 cache with its scratch, and so do the rows that one row of it reads.
inline constexpr long tile_bytes = 1 << 18, window_bytes = 1 << 19, max_row_elements = 1 << 14;
// Smaller images are cut into about so many tiles, for the threads, where each has enough to do.
inline constexpr long tiles = 64, min_tile_operations = 1 << 19;
// With alpha, a tile in pixels, whose planes stay in the L2 cache.
inline constexpr long cover_pixels = 1 << 15, cover_columns = 512;
// The most that the masks of a patch take at once.
inline constexpr long mask_bytes = 1 << 21;

}  // namespace cpu

namespace cuda {

inline constexpr Costs costs{.pass = 50,
                             .row_tap = 3,
                             .long_row_tap = 2,
                             .box = 60,
                             .smooth_term = 2,
                             .smooth_fit = 2e7,
                             .sort_pass = 12,
                             .patch_key = 200,
                             .mask_bit = 3,
                             .word = 8,
                             .box_word = 8,
                             .chosen = 200};

// A block's threads, and then what each of them computes. More rows share more of their loads, and
// take more registers.
struct Tile {
  int threads_x, threads_y;
  int columns = 1, rows = 1, planes = 1;
  int max_registers = 0;  // of a thread, or 0 for no cap
};

// No tile has more rows, and a shorter part of an image is padded to this.
inline constexpr int min_rows = 16;

// Windows of up to 5x5, by the size of an element. A 5x5 median is long, and gains little.
inline constexpr int small_rows = 8, small_columns = 2;
constexpr Tile small_strip(int bytes, int channels, bool in_words, int side, bool is_median,
                           bool sums_pairs) {
  const int rows = is_median && side == 5 ? 4 : small_rows;
  if (!in_words) return {64, 2, channels > 0 ? small_columns : 1, bytes == 8 ? 4 : rows};
  if (sums_pairs && channels == 1 && side == 5) return {32, 4, 16, rows, 1, 96};
  // Uncapped, the bytes of a wide halo at the border would claim the most registers.
  const int max_registers = channels > 1 && side == 5 ? 96 : 0;
  return {32, 4, bytes == 1 ? 8 : 16 / bytes, bytes == 4 ? 4 : rows, 1, max_registers};
}

// Up to this, a launch takes as long as one thread does, so each should have little to do.
inline constexpr long max_unpacked_elements = 1 << 16;
// Rows that are not aligned are still taken in words, but for their ends, where the image pays for
// two more launches. That core is at least as wide as a block of shifted strips.
inline constexpr Tile shifted_strip{
    .threads_x = 64, .threads_y = 1, .columns = 8, .rows = small_rows};
inline constexpr long min_cored_elements = 3 << 22;
inline constexpr long min_core_columns = long{shifted_strip.threads_x} * shifted_strip.columns;

// Uncapped, the few blocks on the border would claim registers that cost the rest their occupancy.
inline constexpr Tile aligned_star{
    .threads_x = 16, .threads_y = 8, .columns = 4, .planes = 4, .max_registers = 64};
inline constexpr Tile star{.threads_x = 32, .threads_y = 4, .rows = 4, .planes = 2};
// Several steps in a pass. Along x, y and z: a thread's cells, a block's threads, and the cells
// that its neighbours compute too.
struct Steps {
  int cells[3], threads[3], halo[3], depth;
  int max_registers = 128;
};
constexpr Steps steps(int bytes, int reach, bool is_volume) {
  if (is_volume) return {{4, 4, 4}, {8, 8, 4}, {4, 3, 3}, 3};
  return {{4, bytes == 4 ? 16 : 8, 1}, {32, 8, 1}, {8, 8, 0}, 8 / reach};
}
// Any taps, and the ranks that have no loads to share.
inline constexpr Tile taps{.threads_x = 128, .threads_y = 1, .rows = min_rows, .max_registers = 80};
inline constexpr Tile rank{.threads_x = 64, .threads_y = 2};

// A separable window's block has a thread for each column that it reads, and a thread a strip of
// outputs. Its sums of this size, in one plane or two, stay within 48 KiB of shared memory.
struct LineBlock {
  int threads, strip, max_registers;
};
constexpr LineBlock line_block(int bytes, unsigned long planes, bool is_box) {
  const int strip = bytes == 8 ? 8 : 16;
  if (planes == 1) return {384, strip, 56};
  return {320, strip, is_box ? 64 : 96};
}
// At least one column in so many is an output. A wider window takes a launch for each axis.
inline constexpr int min_span_share = 4;
// Its weights come in runs of these lengths, and a rectangle's common values in chunks.
inline constexpr int line_runs[]{16, 9, 4, 2, 1};
inline constexpr int run_chunk = 8;
// A taller maximum is a few of this height.
inline constexpr long tallest_box = 160;
// With NaN skipped, a window with more taps filters the values and their cover apart.
inline constexpr unsigned long max_fused_taps = 200;

// Of a smooth line: a thread's columns, and a block's warps.
inline constexpr int smooth_columns = 2, smooth_warps = 4;
// A longer one would not fit a grid once it is transposed.
inline constexpr long max_smooth_length = 1 << 18;
// Of the kernels that pad, weigh by alpha or work on one element, which only move memory.
inline constexpr int pad_threads = 128, elementwise_rows = 8;
inline constexpr int patch_threads = 128;
// The sorted keys of the patches in hand stay in the L2 cache. Their masks take up to the second.
inline constexpr long patch_bytes = 1 << 24, mask_bytes = 1 << 26;

// A tile of the runtime's pays for its launches. It is larger where only its border strips pass
// through scratch.
inline constexpr long tile_elements = 1 << 24, direct_tile_elements = 1 << 29;
// Up to this, padding a whole image takes less time than the launches of its border strips.
inline constexpr long max_padded_elements = 1 << 21;
inline constexpr long max_row_elements = 1 << 16;
inline constexpr long cover_elements = 1 << 24, cover_columns = 1 << 13;

}  // namespace cuda

}  // namespace halation::tuning::stencil
