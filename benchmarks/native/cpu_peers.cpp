// The CPU's hand-written peers. The harness compiles them for the machine that it runs on.
#include <array>
#include <cstdint>
#include <cstring>

extern "C" {

void parallel_copy(const char* from, char* to, int64_t bytes, int64_t threads) {
#pragma omp parallel for num_threads(threads)
  for (int64_t part = 0; part < threads; ++part) {
    const int64_t first = bytes * part / threads;
    std::memcpy(to + first, from + first, (bytes * (part + 1) / threads) - first);
  }
}

void count_loop(const int32_t* x, const int32_t* y, const int32_t* attribute, const float* value,
                int64_t events, const float* area, int64_t side, int64_t* bins, int64_t threads) {
  constexpr uint32_t bin_count = 256;
  const auto extent = static_cast<uint32_t>(side);
  std::memset(bins, 0, bin_count * sizeof *bins);
#pragma omp parallel num_threads(threads)
  {
    std::array<uint32_t, bin_count> own{};
#pragma omp for schedule(static) nowait
    for (int64_t event = 0; event < events; ++event) {
      const auto column = static_cast<uint32_t>(x[event]);
      const auto row = static_cast<uint32_t>(y[event]);
      const auto inside =
          static_cast<uint32_t>(column < extent) & static_cast<uint32_t>(row < extent);
      const float threshold = area[static_cast<size_t>(((row * extent) + column) * inside)];
      own[attribute[event]] += inside & static_cast<uint32_t>(value[event] > threshold);
    }
#pragma omp critical
    for (uint32_t bin = 0; bin < bin_count; ++bin) bins[bin] += own[bin];
  }
}

}  // extern "C"
