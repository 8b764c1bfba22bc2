#include "runtime/pipeline/boxes.h"

#include <algorithm>

namespace halation::detail::pipeline {
namespace {

// The interior's indices are worked out in 32 bits, and a row has up to 16 elements a pixel.
constexpr int64_t highest_index = (INT32_MAX / 16) - (1 << 21);

}  // namespace

Rectangle whole_of(const Step& step, const Extents& extents) {
  return {{0, step.x < 0 ? 1 : extents[step.x]}, {0, step.y < 0 ? 1 : extents[step.y]}};
}

Rectangle interior_of(const Step& step, const Extents& extents, int alignment) {
  Rectangle interior = whole_of(step, extents);
  interior.x.end = std::min(interior.x.end, highest_index);
  for (const halation_program_limit& limit : each(step.limits)) {
    Interval& along = limit.along_y != 0 ? interior.y : interior.x;
    int64_t extent = extents[limit.axis];
    if (limit.along_y == 0) extent -= extent % alignment;
    const int64_t room = std::min(extent * limit.divisor, highest_index) - limit.highest_offset;
    along.begin =
        std::max(along.begin, ceil_div(std::max<int64_t>(-limit.lowest_offset, 0), limit.scale));
    along.end = std::min(along.end, ceil_div(std::max<int64_t>(room, 0), limit.scale));
  }
  return interior;
}

Rectangle intersection(const Rectangle& first, const Rectangle& second) {
  const auto common = [](const Interval& a, const Interval& b) {
    return Interval{std::max(a.begin, b.begin), std::min(a.end, b.end)};
  };
  return {common(first.x, second.x), common(first.y, second.y)};
}

std::array<Rectangle, 4> border_of(const Rectangle& whole, const Rectangle& interior) {
  if (interior.empty()) return {whole};
  return {{{whole.x, {whole.y.begin, interior.y.begin}},
           {whole.x, {interior.y.end, whole.y.end}},
           {{whole.x.begin, interior.x.begin}, interior.y},
           {{interior.x.end, whole.x.end}, interior.y}}};
}

}  // namespace halation::detail::pipeline
