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
// A gather; and how many times as much a function costs where the C library takes each lane.
inline constexpr double look_up = 16, lane_by_lane = 8;
// Of an axis whose extent is not known.
inline constexpr double likely_extent = 16;
// What the sums of one loop have in common is given a name from so much on.
inline constexpr double min_shared = 8;
// A window of no more work is written out, and not looped over.
inline constexpr double max_unrolled = 400;

}  // namespace work

// When each of compiler/planner/rewrites/ pays.
namespace rewrites {

// The most weights that are worked out while compiling, and operations to do so.
inline constexpr long max_weights = 129L * 129, max_evaluated = 1 << 19;
// The work of a weight that is worth a table, and of one that is worth a kernel of its own.
inline constexpr double min_table_work = 2, min_stage_work = 8;
// A list of a window's live points costs more for each than a loop over all.
inline constexpr double max_live_share = 0.8;
// A function of so few values is looked up where it costs so much.
inline constexpr long max_short_keys = 1024, max_keys = 1 << 16;
inline constexpr double min_function_work = 32, min_long_function_work = 150;
// Up to so many terms are sorted whole where their rank comes with the call.
inline constexpr long max_all_ranks = 32;
// Of writing a level of runs, and of storing a stage so that there can be any.
inline constexpr double level_work = 2, store_work = 20;
inline constexpr int max_radix = 5;
// Where a window's size comes with the call: the least that its longest line must be for levels,
// their radix and their number; and the radix of the one level that CUDA stores for a line.
inline constexpr long min_open_line = 12;
inline constexpr int open_radix = 4, open_levels = 2, cuda_line_radix = 8;
// A CUDA thread shares the parts of a shorter line among its own results. Levels fill its shared
// memory.
inline constexpr long max_cuda_line = 128;
inline constexpr int max_cuda_levels = 2;

}  // namespace rewrites

// Whether a stage is inlined, kept in a tile buffer, or stored.
namespace placement {

// A recurrence's window of its own values is written out, for a kernel along lines, up to so many.
inline constexpr long max_line_terms = 256;
// So little is always computed again.
inline constexpr double trivial_work = 2;
// Of writing a tile buffer, with its own loops; and of writing an array and reading it back.
inline constexpr double tile_work = 3, memory_work = 80;
// That scattered reads may compute again.
inline constexpr double max_repeated_work = memory_work / 4;
// The same on CUDA, in all, for reads at an even step.
inline constexpr double max_resampled_work = 100;
// That each step of an iteration may spend on what none of them changes.
inline constexpr double max_invariant_work = 6;
// In all, that a small stage may spend on computing another again.
inline constexpr double max_weights_work = 50000;
// That each element of a table on CUDA may spend so, which spares a launch.
inline constexpr double max_table_work = 400;
// Of a stage with a halo, past which memory costs little beside it; and the code of any kernel.
inline constexpr double max_work = 400, max_code = 1000;
// More would compute too much of each tile twice.
inline constexpr int max_cpu_buffers = 12, max_cpu_rows = 64;
inline constexpr int max_cuda_buffers = 6, max_cuda_halo = 32;
// A window that is larger both ways, with that of its readers, ends a CUDA kernel.
inline constexpr int max_cuda_window = 33;
// That read a stage which does not depend on them.
inline constexpr double likely_candidates = 8;
// A loop whose steps have more planes than this in all goes over the tile.
inline constexpr long max_unrolled_planes = 12;
// Halide's time grows with the square of a kernel's outputs.
inline constexpr long max_outputs = 8;
// With so many, a compiler that is given the arrays makes a plan for the length of short rows, or
// for the extents of few weights.
inline constexpr double many_rows = 4096, many_elements = 1 << 18, few_weights = 1024;
// `explain` names the line of a kernel that does more for each element.
inline constexpr double costly_work = 500;
// An array of so few has only its general kernel.
inline constexpr long max_few_elements = 1024;
// Bytes that are looked up together share a word, in a table of up to so many levels.
inline constexpr long max_packed_levels = 256;
// Taking an input's channels apart costs enough to do it once, for more taps than this.
inline constexpr double max_interleaved_taps = 2;
// Sums in one pass. Each takes registers, and on CUDA a kilobyte of shared memory.
inline constexpr long max_merged_sums = 12;

}  // namespace placement

// Halide's time for each part of a kernel, in seconds of one core. They decide only whether a very
// large program gets all its kernels.
namespace compiling {

inline constexpr double kernel = 0.08, buffer = 0.035, pair_of_buffers = 0.005;
inline constexpr double operation = 0.0009, pair_of_names = 2.4e-7;
inline constexpr double pass_operation = 0.0004;  // for each cell of a thread, in each step
inline constexpr double cuda_factor = 2.2;
inline constexpr double cores = 2, max_seconds = 45;
// A library has plans for so many values of a window's param, while it takes at most so long.
inline constexpr int window_sizes = 16;
inline constexpr double window_seconds = 30;

}  // namespace compiling

namespace cpu {

// A recurrence takes so many lines in turn, or as a vector if it has so much work; the steps of
// each that are written out; and the least columns of a thread that goes through slices alone.
inline constexpr int lines_in_turn = 4, lines_in_vector = 8, line_steps = 4;
inline constexpr double min_vector_line_work = 24;
inline constexpr long min_slice_columns = 512;
// A thread lists so many elements at a time.
inline constexpr long marks_per_task = 1 << 16;
// The sums of floats in bins are kept apart for at most so many shares of the tiles.
inline constexpr long max_bin_shares = 64;
// A thread has several copies of so few bins, where each bin has so many terms.
inline constexpr long max_copied_bins = 1024, min_copied_terms = 48;
// Long rows suit the prefetchers. A sliding window starts afresh in each tile, so those are tall.
inline constexpr Size plain_tile{8192, 16}, sliding_tile{4096, 64}, line_tile{1 << 15, 1};
inline constexpr Size buffered_line{4096, 1};
// A tile is so many times as long as its halo, where it may be.
inline constexpr int tile_per_halo = 8, max_rows = 2048;
// A sliding tile narrows until its buffers' rows stay in the cache.
inline constexpr int min_sliding_columns = 1024;
inline constexpr double max_sliding_bytes = 64 << 10;
// The same for one that a loop goes over.
inline constexpr Size whole_tile{1024, 32};
inline constexpr int min_whole_columns = 256;
inline constexpr double max_whole_bytes = 256 << 10;
// For a read that goes down the columns, and the side of the blocks that are turned in registers.
inline constexpr Size turned_tile{256, 256};
inline constexpr int turned_side = 16;
// That the widest value of a formula takes: more would spill. That pays where the rest of it
// then fills a vector of bytes.
inline constexpr int max_vectors = 2, max_byte_vectors = 4;
// A formula with a loop takes at least as many lanes as a vector has values of this size.
// One with little code takes twice that, and with very little, of bytes, twice that again.
inline constexpr int max_loop_bytes = 2;
inline constexpr double wide_loop_code = 60, short_loop_code = 12;
// The vectors of a run, where a formula has little code, or reads its rows in place.
inline constexpr int step_vectors = 2;
inline constexpr double short_step_code = 60;
// A formula of no more code reads its rows where they lie, though it is then compiled twice.
inline constexpr double max_in_place_code = 150;
// The general kernel's images may be narrow.
inline constexpr int max_general_lanes = 16, copied_lanes = 8;
// With less other work for each look-up, a formula is taken an element at a time.
inline constexpr double scalar_work = 3;
inline constexpr int scalar_run = 16;  // of those, written out
// Gathered reads that differ by no more are loaded together.
inline constexpr int max_window_offset = 16;
// With so few such reads of pixels, a channel's steps would wait for each other in fewer lanes.
inline constexpr int few_window_reads = 16, few_window_lanes = 32;
// A stage that only the same row of another reads is kept for a band of about so many bytes.
inline constexpr long band_bytes = 96 << 10;
// Tasks take several planes each, while every thread has so many.
inline constexpr long tasks_per_thread = 8;
// A scan sums so many rows while they are in the cache, and so many columns in one task.
inline constexpr long scan_rows = 4, scan_columns = 2048;
// Of the caller's rows, which a kernel with tile buffers asks for beyond the next.
inline constexpr int bytes_ahead = 2048;
// That a kernel with no tile buffers takes at once, as memory serves several best, unless it has
// so much code that it reads several anyway.
inline constexpr int plain_rows = 4;
inline constexpr double max_plain_code = 6;
// An element of a fused kernel costs about as much as so many of a copy.
inline constexpr long operations_per_element = 4;
// What `halation-pipe tune` tries.
inline constexpr Size tried_tiles[]{{512, 128}, {1024, 256}, {4096, 32}, {8192, 128}};

}  // namespace cpu

namespace cuda {

// A block. It is a single row of as many threads where the kernel has no y.
inline constexpr int threads_x = 32, threads_y = 4, block_threads = threads_x * threads_y;
// It is narrower where a box would otherwise take so many times the threads that it needs.
inline constexpr double max_idle = 1.3;
// Where a thread reads aligned rows of several planes: the blocks of a strip, which goes through
// them all; a block's width; and the registers that keep enough threads running.
inline constexpr int strip_blocks = 48, crossing_threads_x = 8, crossing_registers = 128;
// With so few elements past a side, a thread takes the borders itself, which spares a launch.
inline constexpr long max_gathered = 3;
// With less of a plane in the interior, the general kernel takes it all.
inline constexpr double min_interior_share = 0.75;
// A block's tile, where its buffers are in shared memory, and the most that those may take. A later
// one must spare a share of the work, which counts double with so many bytes.
inline constexpr Size shared_tiles[]{{32, 16}, {32, 32}, {64, 16}, {64, 32}, {32, 64}, {128, 16}};
inline constexpr Size shared_line{512, 1}, plain_tile{32, 32};
inline constexpr double max_shared_bytes = 44 << 10, crowding_bytes = 96 << 10,
                        min_tile_gain = 0.97;
inline constexpr int max_row_padding = 7;
// A table has up to so many elements along its fixed axes, and along any other where the image has
// sides of so many.
inline constexpr long max_table_elements = 1 << 16, max_table_side = 512, large_side = 1 << 14;
// Of keeping an element there; and the taps from which an array is copied there first.
inline constexpr double shared_work = 8;
inline constexpr long min_copied_taps = 6;
// The elements of a tile buffer that a thread computes together, by the code of one and of all.
inline constexpr int run = 8, long_run = 16, max_copied_run = 24;
inline constexpr double long_window_code = 60, max_run_code = 2000;
// Windows that reach further take shared memory.
inline constexpr long max_register_halo = 4;
// A reduction of so few terms is a loop in each thread.
inline constexpr long max_short_row = 64;
// A reduction down the columns is cut into slices of at least so many rows.
inline constexpr long min_slice = 64, max_slices = 256;
// The lines of a recurrence in a block, and the steps whose loads a thread has in flight.
inline constexpr int line_threads = 32, line_steps = 16;
// While regions are joined: the parents that a thread follows, such passes in a round, and the
// rounds before each test. Afterwards, the rows that a thread gives their labels.
inline constexpr int region_hops = 7, region_jumps = 2, region_rounds = 2, region_painted = 8;
// While seeds flood a plane: a thread's rows and its sweeps over them, the passes before each test,
// and the tests after which the regions are joined instead.
inline constexpr int flood_rows = 16, flood_sweeps = 2, flood_passes = 12, flood_tests = 6;
// A thread sums so many terms of a scan.
inline constexpr int scan_segment = 8;
// A block scans a whole line where there are so few; and so few terms, if a line's lie apart.
inline constexpr long max_block_lines = 8192, max_block_terms = 1 << 20;
// A thread's tile in registers: the first that is small enough. Wider than four suits bytes alone.
inline constexpr Size aligned_byte_tiles[]{{8, 8}};
inline constexpr Size aligned_tiles[]{{4, 8}, {4, 4}, {4, 2}, {4, 1}};
inline constexpr Size unaligned_tiles[]{{2, 8}, {2, 4}, {1, 4}, {1, 2}, {1, 1}};
// Where its rows share nothing, it starts from the first, second or third as its pixels grow.
inline constexpr Size pointwise_tiles[]{{4, 1}, {2, 1}, {1, 2}, {1, 1}};
// Of a thread that gathers along a row, and across rows; and the neighbours in memory that are
// worth a test of their window.
inline constexpr Size gathering_tiles[]{{1, 4}, {1, 2}, {1, 1}}, warping_tiles[]{{1, 2}, {1, 1}};
inline constexpr long min_window_run = 4;
// Reads of neighbouring columns that lie so many bytes apart count as gathered.
inline constexpr long min_gathered_step = 8;
// Small enough: in operations, and in the values of one buffer, which are all in registers at once.
inline constexpr double max_thread_code = 5000, max_thread_values = 300;
// The same in a kernel that has only borders and small planes to do, and of a map's thread there
// that takes several rows.
inline constexpr double max_border_code = 600, max_strip_code = 150;
// Of what a thread reads from shared memory; of the words that it loads; and of those where its
// rows share none, so that more rows gain nothing.
inline constexpr long max_kept_values = 200;
inline constexpr double max_loaded_words = 310, max_unshared_words = 128;
// A taller window of words is better off in shared memory.
inline constexpr long max_word_rows = 41;
// With so many planes of 8-byte results, a thread takes one column, which stores whole sectors.
inline constexpr long many_wide_results = 4;
// For a tile that a .schedule file chose, past which compiling would take minutes.
inline constexpr double max_chosen_code = 32000;
// Times the work of an element, past which threads share tiles.
inline constexpr double max_recomputed = 3;
// The same in a block's tile, past which a kernel of several windows is cut. So is one whose
// windows follow each other, past so many planes: its threads would run out of registers.
inline constexpr double max_halo_work = 2;
inline constexpr long max_chained_planes = 5;
// Threads that join a block's states, before one joins theirs.
inline constexpr int joiners = 16;
// A block counts up to so many tiles into its own bins, while that leaves so many blocks: in all,
// or that add to the same bins, and so wait for each other.
inline constexpr int max_bin_rounds = 8, bin_blocks = 2000, sharing_bin_blocks = 1000;
inline constexpr double max_round_work = 12;  // of an element of such a block
// More are counted in global memory alone.
inline constexpr int shared_bins = 1024;
// Of the kernels that join partial results, which have few of them; and what each joins.
inline constexpr int partials_threads = 64;
inline constexpr long slots_per_thread = 32;
// What `halation-pipe tune` tries.
inline constexpr Size tried_thread_tiles[]{{4, 2}, {4, 4}, {4, 8}, {8, 4}, {8, 8}, {4, 16}};
inline constexpr Size tried_shared_tiles[]{{32, 32}, {64, 16}, {128, 8}};

}  // namespace cuda

// Several steps of an iteration in one pass. The CPU's pieces are in wavefront.h.
namespace steps {

inline constexpr int max_cpu_depth = 32, max_cpu_reach = 64;

// Along x, y and z. A CUDA kernel takes the first that fits in shared memory and in a thread's
// registers, with so many to work in for each word of its widest type.
struct Shape {
  int cells[3], threads[3];
  int registers;  // a cap, so that several blocks share a multiprocessor
  bool needs_alignment = false;
};
inline constexpr Shape lines[]{{{16, 1, 1}, {32, 1, 1}, 128}, {{8, 1, 1}, {32, 1, 1}, 128}};
inline constexpr Shape planes[]{{{8, 8, 1}, {16, 16, 1}, 128, true}, {{4, 16, 1}, {32, 8, 1}, 128},
                                {{4, 4, 1}, {32, 16, 1}, 64},        {{4, 8, 1}, {32, 8, 1}, 128},
                                {{4, 4, 1}, {16, 16, 1}, 128},       {{8, 8, 1}, {16, 8, 1}, 255},
                                {{4, 2, 1}, {16, 16, 1}, 128},       {{2, 2, 1}, {16, 16, 1}, 128}};
inline constexpr Shape volumes[]{{{4, 4, 4}, {8, 8, 4}, 128}, {{4, 2, 2}, {8, 8, 8}, 128}};
inline constexpr Shape small_planes[]{{{4, 4, 1}, {16, 16, 1}, 255}, {{2, 2, 1}, {16, 16, 1}, 255}};
inline constexpr Shape small_volumes[]{{{2, 2, 2}, {8, 8, 8}, 128}};
inline constexpr double working_registers = 32, max_shared_bytes = 48 << 10;
// A large field goes past the usual depth only by a schedule: the steps left over are taken singly.
inline constexpr int usual_cuda_depth = 8, max_cuda_depth = 16, max_cuda_offset = 7,
                     max_cuda_formulas = 256;
inline constexpr double max_cuda_code = 6000;
// The depth is that with the least time, if it gains so much. A byte costs as much as so many
// operations, and a share of that in a halo, which the cache mostly has. A word in shared memory
// costs so many. Of moving and computing, a share of the shorter is not hidden by the longer.
inline constexpr double min_cuda_gain = 1.15, operations_per_byte = 10, halo_share = 0.3,
                        exchange_work = 8, waiting_share = 0.6;
inline constexpr double unaligned_factor = 1.25;  // of a byte's cost, where cells are loaded singly
// A field of fewer cells takes the kernel for small ones, which computes each up to so many times.
inline constexpr long max_small_cells = 1 << 19;
inline constexpr int max_small_redundancy = 4;
// Launches on fewer elements are recorded, in groups of at least so many, once so many groups have
// been launched one by one.
inline constexpr long max_recorded_elements = 1 << 22, recorded_launches = 32,
                      unrecorded_groups = 4;
// The host asks whether a test has held once in every so much of the steps so far, within limits.
inline constexpr long poll_share = 8, min_poll_steps = 4, max_poll_steps = 256;
// What `halation-pipe tune` tries.
inline constexpr int tried_depths[]{1, 4, 8, 16};

}  // namespace steps

}  // namespace halation::tuning::pipeline
