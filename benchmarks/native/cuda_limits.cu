// The GPU at its best: a read, and multiply-adds that wait for nothing. It needs capability 9.0 for
// the peak of f64, which is the tensor cores'.
#include <cstdint>

namespace {

constexpr int threads = 256, chains = 8;

// Whole waves, so that no multiprocessor idles at the end.
int blocks() {
  static const int count = [] {
    int processors = 0;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    return 8 * processors;
  }();
  return count;
}

__global__ void read(const uint4* from, int64_t count, unsigned* seen) {
  unsigned bits = 0;
  const int64_t first = int64_t{blockIdx.x} * chains * threads + threadIdx.x;
#pragma unroll
  for (int item = 0; item < chains; ++item) {
    if (first + item * threads >= count) continue;
    const uint4 value = from[first + item * threads];
    bits ^= value.x ^ value.y ^ value.z ^ value.w;
  }
  if (bits == 0x9e3779b9) *seen = bits;
}

template <class Real>
__global__ void multiply_add(Real* seed, int rounds) {
  const Real factor = *seed;
  Real sums[chains];
  for (int chain = 0; chain < chains; ++chain) sums[chain] = factor * (threadIdx.x + chain);
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) {
    for (Real& sum : sums) sum = sum * factor + Real{0.25};
  }
  Real total = 0;
  for (Real sum : sums) total += sum;
  if (total < 0) *seed = total;
}

// A warp's instruction is 16 x 8 x 8 multiply-adds, or 32 a thread.
__global__ void multiply_tiles(double* seed, int rounds) {
#if __CUDA_ARCH__ >= 900
  const double factor = *seed;
  double sums[chains / 2][4];
  for (int chain = 0; chain < chains / 2; ++chain) {
    for (double& sum : sums[chain]) sum = chain;
  }
  for (int round = 0; round < rounds; ++round) {
    for (auto& sum : sums) {
      asm volatile(
          "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
          "{%0,%1,%2,%3};"
          : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
          : "d"(factor));
    }
  }
  double total = 0;
  for (auto& sum : sums) total += sum[0] + sum[1] + sum[2] + sum[3];
  if (total < 0) *seed = total;
#endif
}

}  // namespace

extern "C" {

void parallel_read(const uint4* from, unsigned* seen, int64_t bytes) {
  const int64_t count = bytes / sizeof(uint4);
  read<<<(count + chains * threads - 1) / (chains * threads), threads>>>(from, count, seen);
}

void multiply_add_float32(float* seed, int64_t count) {
  multiply_add<<<blocks(), threads>>>(seed, count / blocks() / threads / chains);
}

void multiply_add_float64(double* seed, int64_t count) {
  int major = 0;
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
  const int64_t each = count / blocks() / threads;
  if (major >= 9) return multiply_tiles<<<blocks(), threads>>>(seed, each / (chains / 2) / 32);
  multiply_add<<<blocks(), threads>>>(seed, each / chains);
}

}  // extern "C"
