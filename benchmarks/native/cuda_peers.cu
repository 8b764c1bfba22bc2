// NVIDIA's libraries as peers, on the default stream. The harness compiles this file on the GPU
// machine, and compares each result with the reference, which is what catches a failed call.
#include <cublas_v2.h>
#include <cudnn.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdio>
#include <cub/device/device_histogram.cuh>

#include "cuda_workspace.h"

namespace {

template <class Handle, class Status>
Handle made_by(Status (*create)(Handle*)) {
  Handle handle{};
  create(&handle);
  return handle;
}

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

}  // namespace

extern "C" {

void cudnn_channel_sum(const float* input, float* output, int64_t side, int64_t channels) {
  static const auto handle = made_by(cudnnCreate);
  static const auto from = made_by(cudnnCreateTensorDescriptor);
  static const auto to = made_by(cudnnCreateTensorDescriptor);
  static const auto sum = made_by(cudnnCreateReduceTensorDescriptor);
  cudnnSetTensor4dDescriptor(from, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, 1, channels, side, side);
  cudnnSetTensor4dDescriptor(to, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, 1, 1, side, side);
  cudnnSetReduceTensorDescriptor(sum, CUDNN_REDUCE_TENSOR_ADD, CUDNN_DATA_FLOAT,
                                 CUDNN_PROPAGATE_NAN, CUDNN_REDUCE_TENSOR_NO_INDICES,
                                 CUDNN_32BIT_INDICES);
  const float one = 1;
  const float zero = 0;
  size_t bytes = 0;
  cudnnGetReductionWorkspaceSize(handle, sum, from, to, &bytes);
  const cudnnStatus_t status = cudnnReduceTensor(handle, sum, nullptr, 0, workspace(bytes), bytes,
                                                 &one, from, input, &zero, to, output);
  if (status != CUDNN_STATUS_SUCCESS) std::fprintf(stderr, "%s\n", cudnnGetErrorString(status));
}

// self += mat @ vec, for a square matrix stored by rows.
void cublas_addmv(float* self, const float* mat, const float* vec, int64_t side) {
  static const auto handle = made_by(cublasCreate_v2);
  const float one = 1;
  cublasSgemv(handle, CUBLAS_OP_T, side, side, &one, mat, side, vec, 1, &one, self, 1);
}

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

}  // extern "C"
