#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "runtime/count/sort_keys.h"

namespace halation::detail::count {

int halation_sort_keys(void* keys, int64_t size, void* space, void* stream, KeyRuns* runs) {
  const auto count = static_cast<int32_t>(size);
  const auto queue = static_cast<cudaStream_t>(stream);
  cub::DoubleBuffer<uint64_t> buffers(static_cast<uint64_t*>(keys), static_cast<uint64_t*>(space));
  auto* lengths = reinterpret_cast<int32_t*>(buffers.Alternate() + size);
  int32_t* found = lengths + size;
  const auto sort = [&](void* tiles, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(tiles, bytes, buffers, count, 0, 64, queue);
  };
  const auto encode = [&](void* tiles, size_t& bytes) {
    return cub::DeviceRunLengthEncode::Encode(tiles, bytes, buffers.Current(), buffers.Alternate(),
                                              lengths, found, count, queue);
  };

  // Asking for a size loads the code, and touches nothing.
  size_t sort_bytes = 0;
  size_t encode_bytes = 0;
  const size_t room =
      static_cast<char*>(space) + sort_space_bytes(size) - reinterpret_cast<char*>(found + 1);
  if (sort(nullptr, sort_bytes) != cudaSuccess || encode(nullptr, encode_bytes) != cudaSuccess ||
      sort_bytes > room || encode_bytes > room) {
    return 0;
  }
  cudaError_t error = sort(found + 1, sort_bytes);
  if (error == cudaSuccess) error = encode(found + 1, encode_bytes);
  *runs = {found, buffers.Alternate(), lengths};
  return error;
}

}  // namespace halation::detail::count
