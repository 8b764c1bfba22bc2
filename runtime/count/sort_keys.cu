#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "runtime/count/sort_keys.h"

namespace halation::detail::count {

namespace {

// Without `tiles` it asks for their size, which loads the code and touches nothing.
cudaError_t encode(SortArrays& arrays, int64_t begin, int64_t end, void* distinct, void* counts,
                   void* stream) {
  return cub::DeviceRunLengthEncode::Encode(
      arrays.tiles, arrays.tile_bytes, arrays.keys + begin, static_cast<int64_t*>(distinct),
      static_cast<int64_t*>(counts), arrays.runs, static_cast<int32_t>(end - begin),
      static_cast<cudaStream_t>(stream));
}

}  // namespace

int halation_sort_keys(void* keys, int64_t size, int bits, void* space, void* stream,
                       SortArrays* arrays) {
  cub::DoubleBuffer<uint64_t> buffers(static_cast<uint64_t*>(keys), static_cast<uint64_t*>(space));
  int64_t* counts = static_cast<int64_t*>(space) + size;
  int64_t* runs = counts + size;
  const auto sort = [&](void* tiles, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(tiles, bytes, buffers, static_cast<int32_t>(size), 0,
                                          bits, static_cast<cudaStream_t>(stream));
  };

  size_t sort_bytes = 0;
  SortArrays asking{};
  const size_t room =
      static_cast<char*>(space) + sort_space_bytes(size) - reinterpret_cast<char*>(runs + 1);
  if (sort(nullptr, sort_bytes) != cudaSuccess ||
      encode(asking, 0, size, nullptr, nullptr, stream) != cudaSuccess || sort_bytes > room ||
      asking.tile_bytes > room) {
    return 0;
  }
  const cudaError_t error = sort(runs + 1, sort_bytes);
  *arrays = {reinterpret_cast<int64_t*>(buffers.Current()),
             reinterpret_cast<int64_t*>(buffers.Alternate()),
             counts,
             runs,
             runs + 1,
             room};
  return error;
}

int halation_encode_runs(const SortArrays* arrays, int64_t begin, int64_t end, void* distinct,
                         void* counts, void* stream) {
  SortArrays own = *arrays;
  return encode(own, begin, end, distinct, counts, stream);
}

}  // namespace halation::detail::count
