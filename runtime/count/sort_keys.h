// Groups 64-bit keys on the GPU with CUB. sort_keys.cu does it, and without the Toolkit
// sort_keys_absent.cpp declines.
#pragma once

#include <cstddef>
#include <cstdint>

namespace halation::detail::count {

// On the device, once the stream gets there. The distinct keys ascend as u64.
struct KeyRuns {
  const int32_t* count;
  const void* keys;
  const int32_t* lengths;
};

// A second array of keys, one of lengths, and what CUB keeps of each tile.
constexpr size_t sort_space_bytes(int64_t keys) {
  return (keys * (8 + 4 + 1)) + (1 << 20);
}

// Overwrites `keys`, and returns CUDA's error code. Where CUB cannot run, as when the driver is
// older than the Toolkit that built it, this returns 0 and touches nothing, not even `runs`.
extern "C" int halation_sort_keys(void* keys, int64_t size, void* space, void* stream,
                                  KeyRuns* runs);

}  // namespace halation::detail::count
