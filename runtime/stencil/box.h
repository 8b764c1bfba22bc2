// Parts of an image. Inside the stencil, every image is a view of [z, y, x, channel].
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "contract/rounding.h"
#include "runtime/core/launcher.h"

namespace halation::detail::stencil {

inline constexpr int z_axis = 0;
inline constexpr int y_axis = 1;
inline constexpr int x_axis = 2;
inline constexpr int channel_axis = 3;
inline constexpr std::array space_axes{z_axis, y_axis, x_axis};
inline constexpr std::array box_axes{z_axis, y_axis, x_axis, channel_axis};

using Point = std::array<int64_t, 4>;

inline int64_t product(const Point& shape) {
  return shape[0] * shape[1] * shape[2] * shape[3];
}

// Distances on both sides of an output. None is negative.
struct Halo {
  Point before{}, after{};

  [[nodiscard]] int64_t span(int axis) const { return before[axis] + after[axis]; }
  [[nodiscard]] Point spans() const { return {span(0), span(1), span(2), span(3)}; }
  [[nodiscard]] int64_t furthest() const {
    return std::max(std::ranges::max(before), std::ranges::max(after));
  }
  Halo& operator+=(const Halo& other);
};

// `end` is excluded.
struct Box {
  Point begin{}, end{};

  [[nodiscard]] int64_t extent(int axis) const { return end[axis] - begin[axis]; }
  [[nodiscard]] Point shape() const { return {extent(0), extent(1), extent(2), extent(3)}; }
  [[nodiscard]] bool empty() const { return std::ranges::min(shape()) <= 0; }
  [[nodiscard]] Box grown(const Halo& halo) const { return moved(halo, 1); }
  [[nodiscard]] Box shrunk(const Halo& halo) const { return moved(halo, -1); }
  bool operator==(const Box&) const = default;

 private:
  [[nodiscard]] Box moved(const Halo& halo, int outwards) const;
};

Box intersection(const Box& a, const Box& b);

// `outer` as the part that it shares with `inner`, and six border strips around that. Any may be
// empty.
std::array<Box, 7> split_around(const Box& outer, const Box& inner);

// An image whose first element is at `origin`.
Box box_of(const View& image, const Point& origin = {});
View crop(const View& image, const Box& part, const Point& origin = {});

// Whether a kernel for `element` can take the image as it lies: with no gaps in a row, and within
// reach of 32-bit offsets.
bool suits_kernel(const View& image, int element);

// Such an image as planes of rows of elements, or of those of another type of their size.
Buffer rows_of(const View& image, int as_type = 0);

// What lies outside an image: a halation_border for each axis, and the value of the constant one.
struct Border {
  Point modes{};
  double fill = 0;

  [[nodiscard]] bool has(int mode) const { return std::ranges::count(modes, mode) > 0; }

  // For a kernel that takes it by these names, and reads this type.
  template <class Arguments>
  void give_to(Arguments& arguments, int type) const {
    arguments.border = {modes[x_axis], modes[y_axis], modes[z_axis]};
    arguments.fill_bits = contract::stored_bits(fill, type);
  }
};

}  // namespace halation::detail::stencil
