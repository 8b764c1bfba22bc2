// The shape of a set of taps, whatever their weights.
#pragma once

#include <optional>

#include "runtime/stencil/window.h"

namespace halation::detail::stencil {

// Neighbours along one axis, with the output's own place among them.
struct Run {
  int64_t before = 0, length = 1;

  [[nodiscard]] int64_t after() const { return length - 1 - before; }
};

// Nothing where the taps are no such run. A single tap on the output is one along any axis.
std::optional<Run> run_of(const Taps& taps, int axis);
Halo halo_of(const Run& column, const Run& row);

// Boxes of offsets that hold each tap once, and are one row high.
std::vector<Box> rows_in(Taps taps);
// The same for a whole window, and as large as joining equal neighbours makes them.
std::vector<Box> boxes_in(const Window& window);

// As a kernel's table has them: x, y and z of each tap, from the first corner of the halo.
std::vector<int64_t> offsets_from_corner(const Taps& taps, const Halo& halo);

}  // namespace halation::detail::stencil
