// Groups 64-bit keys on the GPU with CUB. sort_keys.cu does it, and without the Toolkit
// sort_keys_absent.cpp declines.
#pragma once

#include <cstddef>
#include <cstdint>

namespace halation::detail::count {

// On the device, and filled once the stream gets there.
struct SortArrays {
  const int64_t* keys;  // which ascend as u64
  int64_t *spare_keys, *spare_counts;
  int64_t* runs;  // one count
  void* tiles;
  size_t tile_bytes;
};

// A second array of keys, one of counts, and what CUB keeps of each tile.
constexpr size_t sort_space_bytes(int64_t keys) {
  return (keys * (8 + 8 + 1)) + (1 << 20);
}

// These return CUDA's error code.
extern "C" {

// By their low bits. Where CUB cannot run, as when the driver is older than the Toolkit that built
// it, this returns 0 and touches nothing, not even `arrays`.
int halation_sort_keys(void* keys, int64_t size, int bits, void* space, void* stream,
                       SortArrays* arrays);

// Writes the distinct keys of a range of the sorted ones, their counts, and how many they are.
int halation_encode_runs(const SortArrays* arrays, int64_t begin, int64_t end, void* distinct,
                         void* counts, void* stream);
}

}  // namespace halation::detail::count
