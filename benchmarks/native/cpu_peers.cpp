// The CPU's hand-written peers. The harness compiles them for the machine that it runs on.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory_resource>
#include <numeric>
#include <unordered_map>
#include <vector>

namespace {

struct Event {
  uint64_t x, y, attribute;
  double value;
};

// 1 or 0, without a branch.
template <class Index, class Real>
Index is_selected(Index column, Index row, Real value, const Real* area, Index side) {
  const Index inside = static_cast<Index>(column < side) & static_cast<Index>(row < side);
  return inside &
         static_cast<Index>(value > area[static_cast<size_t>(((row * side) + column) * inside)]);
}

}  // namespace

extern "C" {

// OpenBLAS's functions, with 64-bit sizes, and the values of CBLAS's enumerations.
using Sgemv = void(int, int, int64_t, int64_t, float, const float*, int64_t, const float*, int64_t,
                   float, float*, int64_t);
using Cgemv = void(int, int, int64_t, int64_t, const float*, const float*, int64_t, const float*,
                   int64_t, const float*, float*, int64_t);
using Sgemm = void(int, int, int, int64_t, int64_t, int64_t, float, const float*, int64_t,
                   const float*, int64_t, float, float*, int64_t);
constexpr int row_major = 101, column_major = 102, no_transpose = 111;

void blas_sgemv(Sgemv* sgemv, float* self, const float* mat, const float* vec, int64_t rows,
                int64_t columns, int64_t by_rows) {
  sgemv(by_rows != 0 ? row_major : column_major, no_transpose, rows, columns, 1, mat,
        by_rows != 0 ? columns : rows, vec, 1, 1, self, 1);
}

void blas_cgemv(Cgemv* cgemv, float* self, const float* mat, const float* vec, int64_t rows,
                int64_t columns, int64_t by_rows) {
  const std::array<float, 2> one{1, 0};
  cgemv(by_rows != 0 ? row_major : column_major, no_transpose, rows, columns, one.data(), mat,
        by_rows != 0 ? columns : rows, vec, 1, one.data(), self, 1);
}

void blas_batch(Sgemm* sgemm, const float* left, const float* right, float* out, int64_t count,
                int64_t side, int64_t threads) {
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int64_t index = 0; index < count; ++index) {
    const int64_t first = index * side * side;
    sgemm(row_major, no_transpose, no_transpose, side, side, side, 1, left + first, side,
          right + first, side, 0, out + first, side);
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
      own[attribute[event]] +=
          is_selected<uint32_t>(x[event], y[event], value[event], area, extent);
    }
#pragma omp critical
    for (uint32_t bin = 0; bin < bin_count; ++bin) bins[bin] += own[bin];
  }
}

// `counts` gets pairs of an attribute and its count. A batch's attributes are first gathered
// without a branch, which half of the events would mispredict.
void hash_loop(const Event* events, int64_t size, const double* area, int64_t side,
               uint64_t* counts, int64_t threads) {
  constexpr int64_t batch = 1024;
  std::map<uint64_t, uint64_t> all;
#pragma omp parallel num_threads(threads)
  {
    // Its nodes lie together, whatever state the heap is in.
    std::pmr::monotonic_buffer_resource nodes(1 << 18);
    std::pmr::unordered_map<uint64_t, uint64_t> own(1 << 14, &nodes);
    std::array<uint64_t, batch> keys;
#pragma omp for schedule(static) nowait
    for (int64_t first = 0; first < size; first += batch) {
      size_t kept = 0;
      for (int64_t index = first; index < std::min(size, first + batch); ++index) {
        const Event& event = events[index];
        keys[kept] = event.attribute;
        kept += is_selected<uint64_t>(event.x, event.y, event.value, area, side);
      }
      for (size_t key = 0; key < kept; ++key) ++own[keys[key]];
    }
#pragma omp critical
    for (const auto& [attribute, count] : own) all[attribute] += count;
  }
  for (const auto& [attribute, count] : all) {
    *counts++ = attribute;
    *counts++ = count;
  }
}

// Each thread marks and counts its share, and then copies it without a branch. `kept` has a row of
// `room` for each column.
void select_loop(const int32_t* x, const int32_t* y, const int32_t* attribute, const float* value,
                 int64_t events, const float* area, int64_t side, uint8_t* mask, int32_t* kept,
                 int64_t room, int64_t threads) {
  std::vector<int64_t> starts(threads + 1);
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int64_t thread = 0; thread < threads; ++thread) {
    const int64_t first = events * thread / threads;
    const int64_t last = events * (thread + 1) / threads;
    int64_t count = 0;
#pragma omp simd reduction(+ : count)
    for (int64_t event = first; event < last; ++event) {
      const auto selected = is_selected<uint32_t>(x[event], y[event], value[event], area,
                                                  static_cast<uint32_t>(side));
      mask[event] = static_cast<uint8_t>(selected);
      count += selected;
    }
    starts[thread + 1] = count;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
#pragma omp parallel for schedule(static) num_threads(threads)
  for (int64_t thread = 0; thread < threads; ++thread) {
    const int64_t end = starts[thread + 1];
    int64_t event = events * thread / threads;
    for (int64_t place = starts[thread]; place < end; place += mask[event++]) {
      kept[place] = x[event];
      kept[room + place] = y[event];
      kept[(2 * room) + place] = attribute[event];
      std::memcpy(&kept[(3 * room) + place], &value[event], sizeof(float));
    }
  }
}

}  // extern "C"
