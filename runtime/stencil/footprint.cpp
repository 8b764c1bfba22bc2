#include "runtime/stencil/footprint.h"

#include <tuple>

namespace halation::detail::stencil {
namespace {

// Joins the boxes that follow each other along `axis` and are alike along the others.
std::vector<Box> joined_along(std::vector<Box> boxes, int axis) {
  const auto across = [axis](Box box) {
    box.begin[axis] = box.end[axis] = 0;
    return std::pair(box.begin, box.end);
  };
  std::ranges::sort(boxes, {},
                    [&](const Box& box) { return std::pair(across(box), box.begin[axis]); });
  std::vector<Box> joined;
  for (const Box& box : boxes) {
    if (!joined.empty() && across(joined.back()) == across(box) &&
        joined.back().end[axis] == box.begin[axis]) {
      joined.back().end[axis] = box.end[axis];
    } else {
      joined.push_back(box);
    }
  }
  return joined;
}

}  // namespace

std::optional<Run> run_of(const Taps& taps, int axis) {
  const Halo halo = halo_of(taps);
  const auto is_along_axis = [axis](Tap tap) {
    tap.offset[axis] = 0;
    return tap.offset == identity_tap.offset;
  };
  if (std::ssize(taps) != halo.span(axis) + 1 || !std::ranges::all_of(taps, is_along_axis)) {
    return std::nullopt;
  }
  return Run{halo.before[axis], std::ssize(taps)};
}

Halo halo_of(const Run& column, const Run& row) {
  return {{0, column.before, row.before}, {0, column.after(), row.after()}};
}

std::vector<int64_t> offsets_from_corner(const Taps& taps, const Halo& halo) {
  std::vector<int64_t> offsets;
  for (const Tap& tap : taps) {
    for (const int axis : {x_axis, y_axis, z_axis}) {
      offsets.push_back(tap.offset[axis] + halo.before[axis]);
    }
  }
  return offsets;
}

std::vector<Box> rows_in(Taps taps) {
  std::ranges::sort(taps, {}, &Tap::offset);
  std::vector<Box> rows;
  for (const Tap& tap : taps) {
    const auto [z, y, x] = tap.offset;
    const Point end{z + 1, y + 1, x, 1};
    if (rows.empty() || rows.back().end != end) rows.push_back({{z, y, x, 0}, end});
    ++rows.back().end[x_axis];
  }
  return rows;
}

std::vector<Box> boxes_in(const Window& window) {
  if (run_of(window.depth, z_axis) && run_of(window.body, y_axis) && run_of(window.row, x_axis)) {
    return {Box{{}, {1, 1, 1, 1}}.grown(window.halo)};
  }
  return joined_along(joined_along(rows_in(window.all_taps()), y_axis), z_axis);
}

}  // namespace halation::detail::stencil
