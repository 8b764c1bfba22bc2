#include "apps/io/png_filter.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace halation::io {
namespace {

// Trying all five costs as much as compressing, and the best changes slowly.
constexpr int64_t rows_between_choices = 16;

// Both rows have a pixel of zeros before them.
struct Rows {
  const uint8_t* current;
  const uint8_t* above;
  int64_t size, pixel;
};

// Narrow types let the compiler take many bytes at once.
int16_t distance(int difference) {
  const auto narrow = static_cast<int16_t>(difference);
  return std::max(narrow, static_cast<int16_t>(-narrow));
}

template <int Filter>
uint8_t guess(uint8_t left, uint8_t above, uint8_t corner) {
  if constexpr (Filter < 4) {
    return std::array<uint8_t, 4>{0, left, above, static_cast<uint8_t>((left + above) / 2)}[Filter];
  } else {
    const int16_t to_left = distance(above - corner);
    const int16_t to_above = distance(left - corner);
    const int16_t to_corner = distance(left + above - (2 * corner));
    const uint8_t other = to_above <= to_corner ? above : corner;
    return to_left <= std::min(to_above, to_corner) ? left : other;
  }
}

template <int Filter>
void apply(Rows rows, uint8_t* __restrict out) {
  for (int64_t at = 0; at < rows.size; ++at) {
    out[at] = static_cast<uint8_t>(rows.current[at] - guess<Filter>(rows.current[at - rows.pixel],
                                                                    rows.above[at],
                                                                    rows.above[at - rows.pixel]));
  }
}

constexpr std::array filters{apply<0>, apply<1>, apply<2>, apply<3>, apply<4>};

// The smallest differences tend to compress best.
uint8_t best_filter(const Rows& rows, uint8_t* scratch) {
  std::array<uint64_t, filters.size()> costs{};
  for (size_t filter = 0; filter < filters.size(); ++filter) {
    filters[filter](rows, scratch);
    uint64_t cost = 0;
    for (const uint8_t byte : std::span(scratch, rows.size)) {
      cost += std::min(byte, static_cast<uint8_t>(-byte));
    }
    costs[filter] = cost;
  }
  return static_cast<uint8_t>(std::ranges::min_element(costs) - costs.begin());
}

void load_row(const Image& image, int64_t y, uint8_t* row) {
  const int64_t size = image.row_bytes();
  std::memcpy(row, image.row(y), size);
  if (image.type != HALATION_U16) return;
  for (int64_t at = 0; at < size; at += 2) std::swap(row[at], row[at + 1]);
}

}  // namespace

std::vector<uint8_t> filtered_rows(const Image& image, int64_t top, int64_t rows) {
  const int64_t size = image.row_bytes();
  const int64_t pixel = image.pixel_bytes();
  std::vector<uint8_t> current(pixel + size);
  std::vector<uint8_t> above(pixel + size);
  std::vector<uint8_t> filtered(rows * (size + 1));
  if (top > 0) load_row(image, top - 1, &above[pixel]);
  uint8_t filter = 0;
  for (int64_t row = 0; row < rows; ++row) {
    load_row(image, top + row, &current[pixel]);
    const Rows pair{&current[pixel], &above[pixel], size, pixel};
    uint8_t* out = &filtered[row * (size + 1)];
    // The first row has nothing above it, so its choice suits no other.
    if (row % rows_between_choices == 0 || top + row == 1) filter = best_filter(pair, out + 1);
    *out = filter;
    filters[filter](pair, out + 1);
    current.swap(above);
  }
  return filtered;
}

}  // namespace halation::io
