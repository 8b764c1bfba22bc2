#include "runtime/pipeline/boxes.h"

#include <algorithm>

namespace halation::detail::pipeline {
namespace {

// The core's indices are worked out in 32 bits, and a row has up to four elements a pixel.
constexpr int64_t highest_index = (INT32_MAX / 8) - (1 << 21);

}  // namespace

Rectangle whole_of(const Step& step, const Extents& extents) {
  return {{0, step.x < 0 ? 1 : extents[step.x]}, {0, step.y < 0 ? 1 : extents[step.y]}};
}

Rectangle core_of(const Step& step, const Extents& extents, int alignment) {
  Rectangle core = whole_of(step, extents);
  core.x.end = std::min(core.x.end, highest_index);
  for (const halation_program_limit& limit : each(step.limits)) {
    Interval& along = limit.along_y != 0 ? core.y : core.x;
    int64_t extent = extents[limit.axis];
    if (limit.along_y == 0) extent -= extent % alignment;
    const int64_t room = std::min(extent * limit.divisor, highest_index) - limit.highest_offset;
    along.begin =
        std::max(along.begin, ceil_div(std::max<int64_t>(-limit.lowest_offset, 0), limit.scale));
    along.end = std::min(along.end, ceil_div(std::max<int64_t>(room, 0), limit.scale));
  }
  return core;
}

Rectangle intersection(const Rectangle& first, const Rectangle& second) {
  const auto common = [](const Interval& a, const Interval& b) {
    return Interval{std::max(a.begin, b.begin), std::min(a.end, b.end)};
  };
  return {common(first.x, second.x), common(first.y, second.y)};
}

std::array<Rectangle, 4> rim_of(const Rectangle& whole, const Rectangle& core) {
  if (core.empty()) return {whole};
  return {{{whole.x, {whole.y.begin, core.y.begin}},
           {whole.x, {core.y.end, whole.y.end}},
           {{whole.x.begin, core.x.begin}, core.y},
           {{core.x.end, whole.x.end}, core.y}}};
}

}  // namespace halation::detail::pipeline
