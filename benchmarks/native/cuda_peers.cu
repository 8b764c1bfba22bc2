// NVIDIA's libraries as peers, on the default stream. The harness compiles this file on the GPU
// machine, and compares each result with the reference, which is what catches a failed call.
#include <cublas_v2.h>
#include <cudnn.h>

#include <cstdint>
#include <cstdio>

#include "cuda_workspace.h"

namespace {

template <class Handle, class Status>
Handle made_by(Status (*create)(Handle*)) {
  Handle handle{};
  create(&handle);
  return handle;
}

}  // namespace

extern "C" {

// `layouts` has the input's four extents and strides, and then the output's. `factors` has alpha
// and beta. `indices` may be null.
void cudnn_reduce(int64_t op, int64_t propagate_nan, const int* layouts, const float* factors,
                  const float* input, float* output, unsigned* indices) {
  static const auto handle = made_by(cudnnCreate);
  static const auto from = made_by(cudnnCreateTensorDescriptor);
  static const auto to = made_by(cudnnCreateTensorDescriptor);
  static const auto reduction = made_by(cudnnCreateReduceTensorDescriptor);
  cudnnSetTensorNdDescriptor(from, CUDNN_DATA_FLOAT, 4, layouts, layouts + 4);
  cudnnSetTensorNdDescriptor(to, CUDNN_DATA_FLOAT, 4, layouts + 8, layouts + 12);
  cudnnSetReduceTensorDescriptor(
      reduction, static_cast<cudnnReduceTensorOp_t>(op), CUDNN_DATA_FLOAT,
      propagate_nan ? CUDNN_PROPAGATE_NAN : CUDNN_NOT_PROPAGATE_NAN,
      indices ? CUDNN_REDUCE_TENSOR_FLATTENED_INDICES : CUDNN_REDUCE_TENSOR_NO_INDICES,
      CUDNN_32BIT_INDICES);
  size_t bytes = 0;
  size_t index_bytes = 0;
  cudnnGetReductionWorkspaceSize(handle, reduction, from, to, &bytes);
  cudnnGetReductionIndicesSize(handle, reduction, from, to, &index_bytes);
  const cudnnStatus_t status =
      cudnnReduceTensor(handle, reduction, indices, index_bytes, workspace(bytes), bytes, factors,
                        from, input, factors + 1, to, output);
  if (status != CUDNN_STATUS_SUCCESS) std::fprintf(stderr, "%s\n", cudnnGetErrorString(status));
}

// self += mat @ vec.
void cublas_addmv(float2* self, const float2* mat, const float2* vec, int64_t rows, int64_t columns,
                  int64_t by_rows, int64_t is_complex) {
  static const auto handle = made_by(cublasCreate_v2);
  const float2 one{1, 0};
  const cublasOperation_t op = by_rows ? CUBLAS_OP_T : CUBLAS_OP_N;
  const int64_t dense = by_rows ? columns : rows;
  const int64_t other = by_rows ? rows : columns;
  if (is_complex) {
    cublasCgemv(handle, op, dense, other, &one, mat, dense, vec, 1, &one, self, 1);
  } else {
    cublasSgemv(handle, op, dense, other, &one.x, &mat->x, dense, &vec->x, 1, &one.x, &self->x, 1);
  }
}

// `count` products of square matrices that are stored by rows. A new handle has TF32 off.
void cublas_gemm(const void* left, const void* right, void* out, int64_t count, int64_t side,
                 int64_t element_bytes) {
  static const auto handle = made_by(cublasCreate_v2);
  const auto multiply = [&](auto one, auto single, auto batched) {
    using T = decltype(one);
    const T zero = 0;
    const auto* a = static_cast<const T*>(right);
    const auto* b = static_cast<const T*>(left);
    auto* c = static_cast<T*>(out);
    const int64_t size = side * side;
    if (count == 1) {
      single(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, a, side, b, side, &zero, c,
             side);
    } else {
      batched(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, a, side, size, b, side,
              size, &zero, c, side, size, count);
    }
  };
  if (element_bytes == 4) {
    multiply(1.0F, cublasSgemm_v2, cublasSgemmStridedBatched);
  } else {
    multiply(1.0, cublasDgemm_v2, cublasDgemmStridedBatched);
  }
}

}  // extern "C"
