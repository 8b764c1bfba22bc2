// The stencil's tuning. runtime.h says how these files are used.
#pragma once

namespace halation::tuning::stencil {

// A window's taps reach the kernels in vertical runs of these lengths, so that neighbouring rows
// share their loads. They fall, and end with 1.
inline constexpr int run_lengths[]{7, 5, 3, 1};
// A pass of its own along z costs about as much as this many more taps in another.
inline constexpr unsigned long taps_per_pass = 16;
// A long minimum or maximum goes in up to so many launches along each axis.
inline constexpr int max_levels = 4;
// A thread keeps its last call's plan where the window has no more weights than this.
inline constexpr unsigned long max_kept_weights = 1024;

// Of a tile in a volume: fewer would filter its halo too often.
inline constexpr long min_planes = 8;
// To bound scratch, channels are cut where there are more than the first, or where the window of
// one pixel would have more elements than the second.
inline constexpr long max_channels = 1 << 12, max_window_elements = 1 << 22;
// A tile is at least so many halos wide, so that little is read twice.
inline constexpr long halos_per_row = 4;
// With alpha, or with NaN skipped, a tap costs about as much as so many element operations.
inline constexpr long cover_operations = 8;

namespace cpu {

// Computed at once, so that they share the loads of their column.
inline constexpr int rows = 4;
// Of each row. With `rows`, half the registers hold sums while the taps go by.
inline constexpr int vectors = 2, avx512_vectors = 4;
// No register tile has more elements to a row. A narrower part of an image is padded to this.
inline constexpr int max_columns = 64;
// One more launch of a minimum or maximum costs as much as so many taps.
inline constexpr unsigned long taps_per_launch = 16;
// Elements that padding copies at once.
inline constexpr int pad_chunk = 16;
// What a thread takes of a volume at once, under the seven-point star.
inline constexpr int task_rows = 32, task_planes = 16;

// A tile stays in the L2 cache with its scratch, and so do the rows that one row of it reads.
inline constexpr long tile_bytes = 1 << 18, window_bytes = 1 << 19, max_row_elements = 1 << 14;
// Smaller images are cut into about so many tiles, for the threads, where each has enough to do.
inline constexpr long tiles = 64, min_tile_operations = 1 << 19;
// With alpha, a tile in pixels, whose planes stay in the L2 cache.
inline constexpr long cover_pixels = 1 << 15, cover_columns = 512;

}  // namespace cpu

namespace cuda {

// A block's threads, and then what each of them computes. More rows share more of their loads, and
// take more registers.
struct Tile {
  int threads_x, threads_y;
  int columns = 1, rows = 1, planes = 1;
  int unrolled_rows = 0;  // where the rest are a loop that slides over the partial results
  int max_registers = 0;  // of a thread, or 0 for no cap
};

// Windows of up to 5x5 over a whole image. An aligned row loads four columns at once. Uncapped, the
// few blocks on the border would claim registers that cost the rest their occupancy.
inline constexpr Tile aligned_f32{.threads_x = 32, .threads_y = 4, .columns = 4, .rows = 4};
inline constexpr Tile aligned_volume{
    .threads_x = 16, .threads_y = 8, .columns = 4, .planes = 4, .max_registers = 64};
inline constexpr Tile aligned_separable{.threads_x = 32,
                                        .threads_y = 4,
                                        .columns = 4,
                                        .rows = 16,
                                        .unrolled_rows = 4,
                                        .max_registers = 64};
inline constexpr Tile aligned_median{
    .threads_x = 32, .threads_y = 4, .columns = 4, .rows = 16, .unrolled_rows = 4};
inline constexpr Tile unaligned{.threads_x = 64, .threads_y = 4, .rows = 4};
inline constexpr Tile unaligned_volume{.threads_x = 32, .threads_y = 4, .rows = 4, .planes = 2};
// Bytes, where rows share partial results: with any channels, and with the channels built in.
inline constexpr Tile unaligned_u8{.threads_x = 128, .threads_y = 1, .rows = 16};
inline constexpr Tile fixed_channels_u8{.threads_x = 64, .threads_y = 2, .columns = 2, .rows = 16};
// Below this, a launch takes as long as one thread does, so each should have little to do.
inline constexpr long min_separable_elements = 1 << 16;

// Small windows on a padded tile, and the median of any size, which has no loads to share.
inline constexpr Tile small_tile{.threads_x = 64, .threads_y = 2, .rows = 4};
inline constexpr Tile median{.threads_x = 64, .threads_y = 2};

// The two-pass filter's line in shared memory, at a column a thread. Its outputs are fewer, by the
// row's halo, so a halo of more elements than the last takes a launch of its own.
inline constexpr int line_threads = 256, line_rows = 16, max_row_halo = line_threads / 2;
// One more launch of a minimum or maximum costs as much as so many taps.
inline constexpr unsigned long taps_per_launch = 40;
// Of the kernels that pad, and that weigh by alpha, which only move memory.
inline constexpr int pad_threads = 128;

// A tile of the runtime's pays for its launches. It is larger where only its border strips pass
// through scratch.
inline constexpr long tile_elements = 1 << 24, direct_tile_elements = 1 << 29;
inline constexpr long max_row_elements = 1 << 16;
inline constexpr long cover_elements = 1 << 24, cover_columns = 1 << 13;

// These follow from the above: the least image that the kernels take.
constexpr int largest(int Tile::* member, int least) {
  const Tile tiles[]{aligned_f32,      aligned_volume, aligned_separable, aligned_median, unaligned,
                     unaligned_volume, unaligned_u8,   fixed_channels_u8, small_tile,     median};
  for (const Tile& tile : tiles) least = tile.*member > least ? tile.*member : least;
  return least;
}
inline constexpr int min_rows = largest(&Tile::rows, line_rows);
inline constexpr int min_planes = largest(&Tile::planes, 1);

}  // namespace cuda

}  // namespace halation::tuning::stencil
