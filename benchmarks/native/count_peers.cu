// CUB and Thrust as threshold-count's peers, on the default stream. The harness compares each
// result with the reference, which is what catches a failed call.
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_select.cuh>
#include <map>

#include "cuda_workspace.h"

// Outside the namespace, or a function that takes it would not be exported.
struct alignas(32) Event {
  uint64_t x, y, attribute;
  double value;
};

namespace {

// An event's attribute where it is selected, and otherwise -1, which the histogram drops.
struct SelectedAttribute {
  const int *x, *y, *attribute;
  const float *value, *area;
  unsigned side;

  __host__ __device__ int operator()(int event) const {
    const unsigned column = x[event];
    const unsigned row = y[event];
    const int bin = attribute[event];
    const float level = value[event];
    return column < side && row < side && level > area[(row * side) + column] ? bin : -1;
  }
};

struct IsBright {
  const uint16_t* frame;
  int level;
  __device__ bool operator()(int index) const { return frame[index] > level; }
};

struct RowAndColumn {
  int width;
  __device__ longlong2 operator()(int index) const { return {index / width, index % width}; }
};

struct IsSelected {
  const float* area;
  unsigned side;

  template <class Columns>
  __host__ __device__ bool operator()(const Columns& event) const {
    const unsigned column = thrust::get<0>(event);
    const unsigned row = thrust::get<1>(event);
    return column < side && row < side && thrust::get<3>(event) > area[(row * side) + column];
  }
};

struct IsAbove {
  const double* area;
  uint64_t side;

  __host__ __device__ bool operator()(const Event& event) const {
    return event.x < side && event.y < side && event.value > area[(event.y * side) + event.x];
  }
};

struct AttributeOf {
  __host__ __device__ uint64_t operator()(const Event& event) const { return event.attribute; }
};

struct Doubled {
  __host__ __device__ int operator()(int index) const { return 2 * index; }
};

// Keeps Thrust's scratch, so that only a peer's first call allocates.
struct KeepingAllocator {
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    char* memory = nullptr;
    if (const auto kept = unused.extract(bytes)) return kept.mapped();
    cudaMalloc(&memory, bytes);
    sizes[memory] = bytes;
    return memory;
  }
  void deallocate(char* memory, size_t /*bytes*/) { unused.emplace(sizes[memory], memory); }

  std::multimap<std::ptrdiff_t, char*> unused;
  std::map<char*, std::ptrdiff_t> sizes;
};

}  // namespace

extern "C" {

void cub_count(const int* x, const int* y, const int* attribute, const float* value, int64_t events,
               const float* area, int64_t side, int* bins) {
  const auto samples = thrust::make_transform_iterator(
      thrust::counting_iterator<int>(0),
      SelectedAttribute{x, y, attribute, value, area, static_cast<unsigned>(side)});
  size_t bytes = 0;
  const auto histogram = [&](void* memory) {
    cub::DeviceHistogram::HistogramEven(memory, bytes, samples, bins, 257, 0, 256,
                                        static_cast<int>(events));
  };
  histogram(nullptr);
  histogram(workspace(bytes));
}

// `kept` has a row of `room` for each column.
void cub_select(const int* x, const int* y, const int* attribute, const float* value,
                int64_t events, const float* area, int64_t side, int* kept, int64_t room,
                int64_t* total) {
  const auto from = thrust::make_zip_iterator(x, y, attribute, value);
  const auto to = thrust::make_zip_iterator(kept, kept + room, kept + (2 * room),
                                            reinterpret_cast<float*>(kept + (3 * room)));
  size_t bytes = 0;
  const auto select = [&](void* memory) {
    cub::DeviceSelect::If(memory, bytes, from, to, total, events,
                          IsSelected{area, static_cast<unsigned>(side)});
  };
  select(nullptr);
  select(workspace(bytes));
}

// The host learns the length, as it does of a pipeline's list.
void cub_where(const uint16_t* frame, int64_t height, int64_t width, int64_t level,
               longlong2* points, int64_t* total) {
  const auto to =
      thrust::make_transform_output_iterator(points, RowAndColumn{static_cast<int>(width)});
  size_t bytes = 0;
  const auto select = [&](void* memory) {
    cub::DeviceSelect::If(memory, bytes, thrust::counting_iterator<int>(0), to, total,
                          height * width, IsBright{frame, static_cast<int>(level)});
  };
  select(nullptr);
  select(workspace(bytes));
  int64_t length = 0;
  cudaMemcpy(&length, total, sizeof length, cudaMemcpyDeviceToHost);
}

// Only the attributes are copied and sorted. `counts` gets pairs of an attribute and its count.
void thrust_count(const Event* events, int64_t size, const double* area, int64_t side,
                  uint64_t* keys, uint64_t* counts) {
  static KeepingAllocator allocator;
  const auto policy = thrust::cuda::par_nosync(allocator);
  const auto attributes = thrust::make_transform_iterator(events, AttributeOf());
  uint64_t* end = thrust::copy_if(policy, attributes, attributes + size, events, keys,
                                  IsAbove{area, static_cast<uint64_t>(side)});
  thrust::sort(policy, keys, end);
  const auto evens = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Doubled());
  thrust::reduce_by_key(policy, keys, end, thrust::constant_iterator<int>(1),
                        thrust::make_permutation_iterator(counts, evens),
                        thrust::make_permutation_iterator(counts + 1, evens));
}

// `listed` has a row of `room` for the attributes, and one for their counts.
void thrust_distinct(const int* x, const int* y, const uint64_t* attribute, const float* value,
                     int64_t size, const float* area, int64_t side, uint64_t* keys,
                     uint64_t* listed, int64_t room) {
  static KeepingAllocator allocator;
  const auto policy = thrust::cuda::par_nosync(allocator);
  const auto events = thrust::make_zip_iterator(x, y, thrust::constant_iterator<int>(0), value);
  uint64_t* end = thrust::copy_if(policy, attribute, attribute + size, events, keys,
                                  IsSelected{area, static_cast<unsigned>(side)});
  thrust::sort(policy, keys, end);
  thrust::reduce_by_key(policy, keys, end, thrust::constant_iterator<int>(1), listed,
                        listed + room);
}

}  // extern "C"
