// Captures a kernel of the application's own, a blur and a sum in one graph, and replays it.
#include <cuda_runtime.h>

#include <halation/reduce.hpp>
#include <halation/stencil.hpp>
#include <iostream>

namespace {

constexpr int side = 1024;

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

template <class T>
T* on_gpu(size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(cudaMemset(memory, 0, count * sizeof(T)));
  return memory;
}

__global__ void brighten(float* pixels) {
  pixels[blockIdx.x * side + threadIdx.x] += 1;
}

}  // namespace

int main() try {
  if (!halation::cuda_available()) {
    std::cout << "SKIPPED: " << halation_last_error() << '\n';
    return 0;
  }
  float* pixels = on_gpu<float>(side * side);
  const halation::View frame(pixels, {side, side}, HALATION_CUDA);
  const halation::View blurred(on_gpu<float>(side * side), {side, side}, HALATION_CUDA);
  const halation::View total(on_gpu<float>(1), {}, HALATION_CUDA);
  const halation::Filter blur = halation::binomial(9);
  const halation::ReduceOptions sum(HALATION_REDUCE_SUM, {0, 1});

  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  // Given a workspace, a call allocates nothing. Calls in one stream can share it.
  halation::Execution execution = halation::on_cuda(stream);
  execution.workspace_bytes =
      std::max(halation::stencil_workspace(frame, blur, blurred, {}, execution),
               halation::reduce_workspace(blurred, total, sum, execution));
  execution.workspace = on_gpu<char>(execution.workspace_bytes);

  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  brighten<<<side, side, 0, stream>>>(pixels);
  halation::stencil(frame, blur, blurred, {}, execution);
  halation::reduce(blurred, total, sum, execution);
  check(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t replay = nullptr;
  check(cudaGraphInstantiate(&replay, graph, 0));
  for (int step = 0; step < 3; ++step) {
    float result = 0;
    check(cudaGraphLaunch(replay, stream));
    check(cudaMemcpyAsync(&result, total.data, sizeof result, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));
    std::cout << result / (side * side) << (step < 2 ? ' ' : '\n');
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
