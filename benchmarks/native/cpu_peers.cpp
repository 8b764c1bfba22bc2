// The CPU's hand-written peers. The harness compiles them for the machine that it runs on.
#include <algorithm>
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

// With the edge border. A row's two ends are apart, so that the loop between them is vectorised.
void laplace3d_loop(const float* volume, float* result, int64_t depth, int64_t side,
                    int64_t threads) {
  const auto row = [&](int64_t z, int64_t y) {
    z = std::clamp<int64_t>(z, 0, depth - 1);
    return volume + (((z * side) + std::clamp<int64_t>(y, 0, side - 1)) * side);
  };
#pragma omp parallel for collapse(2) schedule(static) num_threads(threads)
  for (int64_t z = 0; z < depth; ++z) {
    for (int64_t y = 0; y < side; ++y) {
      const float* centre = row(z, y);
      const std::array around{row(z - 1, y), row(z + 1, y), row(z, y - 1), row(z, y + 1)};
      float* out = result + (((z * side) + y) * side);
      const auto at = [&](int64_t x, int64_t left, int64_t right) {
        return around[0][x] + around[1][x] + around[2][x] + around[3][x] + centre[left] +
               centre[right] - (6 * centre[x]);
      };
      out[0] = at(0, 0, 1);
#pragma omp simd
      for (int64_t x = 1; x < side - 1; ++x) out[x] = at(x, x - 1, x + 1);
      out[side - 1] = at(side - 1, side - 2, side - 1);
    }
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
