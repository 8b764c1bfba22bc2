// The CPU at its best: a copy, a read, and multiply-adds that wait for nothing.
#include <cstdint>
#include <cstring>

namespace {

#ifdef __AVX512F__
constexpr int vector_bytes = 64;
#else
constexpr int vector_bytes = 32;
#endif

// Enough to hide the latency of two pipes, and few enough for 16 registers.
constexpr int chains = 12;

template <class Real>
void multiply_add(Real* seed, int64_t count, int64_t threads) {
  using Vector [[gnu::vector_size(vector_bytes)]] = Real;
  const int64_t rounds = count / threads / chains / (vector_bytes / sizeof(Real));
#pragma omp parallel for num_threads(threads)
  for (int64_t thread = 0; thread < threads; ++thread) {
    const Vector factor = Vector{} + seed[0];
    Vector sums[chains];
    for (int chain = 0; chain < chains; ++chain)
      sums[chain] = factor * static_cast<Real>(chain + 3);
    for (int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
      for (Vector& sum : sums) sum = (sum * factor) + factor;
    }
    Vector total{};
    for (const Vector& sum : sums) total += sum;
    std::memcpy(seed + ((thread + 1) * vector_bytes), &total, vector_bytes);
  }
}

}  // namespace

extern "C" {

void parallel_copy(const char* from, char* to, int64_t bytes, int64_t threads) {
#pragma omp parallel for num_threads(threads)
  for (int64_t part = 0; part < threads; ++part) {
    const int64_t first = bytes * part / threads;
    std::memcpy(to + first, from + first, (bytes * (part + 1) / threads) - first);
  }
}

// Each thread reads several streams, since one leaves the memory idle at each new page.
void parallel_read(const char* from, char* seen, int64_t bytes, int64_t threads) {
  using Vector [[gnu::vector_size(vector_bytes)]] = uint64_t;
  constexpr int streams = 4;
  const int64_t length = bytes / vector_bytes / threads / streams;
#pragma omp parallel for num_threads(threads)
  for (int64_t thread = 0; thread < threads; ++thread) {
    const Vector* own = reinterpret_cast<const Vector*>(from) + (thread * streams * length);
    Vector bits{};
    for (int64_t index = 0; index < length; ++index) {
      for (int stream = 0; stream < streams; ++stream) bits ^= own[(stream * length) + index];
    }
    std::memcpy(seen + (thread * vector_bytes), &bits, vector_bytes);
  }
}

// `seed` has a factor below 1, and then room for a vector from each thread.
void multiply_add_float32(float* seed, int64_t count, int64_t threads) {
  multiply_add(seed, count, threads);
}
void multiply_add_float64(double* seed, int64_t count, int64_t threads) {
  multiply_add(seed, count, threads);
}

}  // extern "C"
