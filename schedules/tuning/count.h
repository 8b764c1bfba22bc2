// Threshold-count's tuning. runtime.h says how these files are used.
#pragma once

namespace halation::tuning::count {

// Unselected events are counted too, in slots after the bins, so that nothing branches. There are
// several because increments of one slot wait for each other.
inline constexpr int dummy_slots = 32;
// The attributes that are sampled to guess their range, and the least bins put around them.
inline constexpr long range_samples = 1024, min_guessed_bins = 1024;
// Attributes that spread over more are grouped, and not binned.
inline constexpr int max_guessed_bins = 8192;

// Grouping on the host.
namespace host {

// The slots of so many keys are fetched together.
inline constexpr unsigned long hash_batch = 64;
// A table that fits the cache is kept sparse, since a collision costs a mispredicted branch. A
// larger one is up to half full.
inline constexpr unsigned long cached_slots = 1 << 16, cached_slots_per_key = 8;
// Keys are sorted once the table would leave the cache, or so many have come without one repeat.
inline constexpr unsigned long max_hashed_keys = (1 << 19) - hash_batch,
                               min_distinct_keys = 1 << 15;
// That wait for a sort, in all threads together and at least in each. More would save merging, and
// take more memory.
inline constexpr unsigned long unsorted_keys = 1 << 25, min_batch_keys = 1 << 21;
// A bucket's keys fit the L2 cache with their scratch and counts. More buckets would be too many
// streams for one pass.
inline constexpr unsigned long bucket_keys = 1 << 14;
inline constexpr int max_bucket_bits = 10;
// The radix sort's widest digit, and the entries that repay one.
inline constexpr int max_digit_bits = 16;
inline constexpr unsigned long min_radix_entries = 32;

}  // namespace host

namespace cpu {

// Events that pass through each loop together. The loops of a small batch overlap in the core, and
// prefetches were no faster.
inline constexpr int batch = 256, strided_batch = 1024;
inline constexpr int unroll = 8;  // of the scalar loops
// Parts of a row of bytes, read side by side: one alone gets half the bandwidth.
inline constexpr int streams = 4;
// Events are dealt in turn to copies of the bins, so that increments of one do not wait for each
// other. The copies of so many bins fit the L1 cache.
inline constexpr int bin_copies = 4;
inline constexpr long max_copied_bins = 1024;
// Each worker has bins of its own, which it must have enough events to pay for.
inline constexpr long events_per_own_bin = 2;
// Of a chunk. Long runs of columns stream best. Structs are read twice, so stay in a core's cache.
inline constexpr long column_bytes = 1 << 20, struct_bytes = 256 << 10;
// Of a task that totals plain bytes.
inline constexpr long task_bytes = 1 << 20;
// What an event costs, beside an element of a copy.
inline constexpr long operations_per_event = 4;

}  // namespace cpu

namespace cuda {

// A block, and the events that each thread has in flight.
inline constexpr int threads = 256, items = 8, taken_items = 8, taken_together_items = 4;
// The bins that a block keeps in shared memory. It is a power of two.
inline constexpr int block_bins = 8192;
// A block's events grow with the bins, which it must zero and add up.
inline constexpr int min_block_events = 1 << 14, events_per_bin = 16;
// That a thread adds up, of an image of bytes; at most 31.
inline constexpr int total_rows = 8;
// Of a chunk: enough to hide its launches, and few enough to bound its scratch. Wide events that
// are only binned need little of that.
inline constexpr long chunk_events = 1 << 24, binned_chunk_events = 1 << 26;

// A threshold bitmap fills most of a multiprocessor's shared memory, so one block must keep it
// busy, and can give each thread no more registers.
inline constexpr int bitmap_threads = 1024, bitmap_items = 8, bitmap_registers = 64;
// Of the kernel that makes it, whose every block finds the pivot among these samples.
inline constexpr int bitmap_making_threads = 64, pivot_samples = 31;
// It costs a launch, and a read of the area.
inline constexpr long min_bitmap_events = 1 << 18, bitmap_events_per_cell = 4;
// One that covers less than this share of the area is not worth the cache that it displaces.
inline constexpr long min_covered_share = 4;

// Enough to meet each of the attributes that a dictionary holds about ten times.
inline constexpr long dictionary_samples = 1 << 15;
// Its cuckoo table can seldom be filled past a half, and is given up after so many tries.
inline constexpr unsigned long max_listed_attributes = block_bins * 7 / 16,
                               places_per_attribute = 3;
inline constexpr int cuckoo_attempts = 32, max_evictions = 100;
// Fewer keys go to the host, which is done with them before a sort's launches would be. More would
// take too much scratch.
inline constexpr long min_sorted_keys = 1 << 13, max_sorted_keys = 1 << 26;
// Results come back in parts, which keeps fresh pages on the host few.
inline constexpr long fetched_elements = 1 << 18;

}  // namespace cuda

}  // namespace halation::tuning::count
