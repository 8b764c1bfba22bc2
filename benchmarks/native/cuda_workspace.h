// Scratch for the peers on the GPU.
#pragma once

#include <cuda_runtime.h>

// Grows in a peer's first call, which is never timed.
inline void* workspace(size_t bytes) {
  static void* memory = nullptr;
  static size_t size = 0;
  if (bytes > size) {
    cudaFree(memory);
    cudaMalloc(&memory, size = bytes);
  }
  return memory;
}
