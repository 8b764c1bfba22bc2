#include "runtime/stencil/box.h"

#include <cstdlib>
#include <limits>

namespace halation::detail::stencil {

Halo& Halo::operator+=(const Halo& other) {
  for (const int axis : space_axes) {
    before[axis] += other.before[axis];
    after[axis] += other.after[axis];
  }
  return *this;
}

Box Box::moved(const Halo& halo, int outwards) const {
  Box box = *this;
  for (const int axis : box_axes) {
    box.begin[axis] -= outwards * halo.before[axis];
    box.end[axis] += outwards * halo.after[axis];
  }
  return box;
}

Box intersection(const Box& a, const Box& b) {
  Box shared;
  for (const int axis : box_axes) {
    shared.begin[axis] = std::max(a.begin[axis], b.begin[axis]);
    shared.end[axis] = std::min(a.end[axis], b.end[axis]);
  }
  return shared;
}

std::array<Box, 7> split_around(const Box& outer, const Box& inner) {
  const Box interior = intersection(outer, inner);
  if (interior.empty()) return {Box{}, outer};
  std::array<Box, 7> parts{interior};
  Box rest = outer;
  for (const int axis : space_axes) {
    Box& before = parts[(2 * axis) + 1] = rest;
    Box& after = parts[(2 * axis) + 2] = rest;
    rest.begin[axis] = before.end[axis] = interior.begin[axis];
    rest.end[axis] = after.begin[axis] = interior.end[axis];
  }
  return parts;
}

Box box_of(const View& image, const Point& origin) {
  Box box{origin, origin};
  for (const int axis : box_axes) box.end[axis] += image.shape[axis];
  return box;
}

View crop(const View& image, const Box& part, const Point& origin) {
  View cropped = image;
  int64_t offset = 0;
  for (const int axis : box_axes) {
    offset += (part.begin[axis] - origin[axis]) * image.strides[axis];
    cropped.shape[axis] = part.extent(axis);
  }
  cropped.data = element_at(image, offset);
  return cropped;
}

bool suits_kernel(const View& image, int element) {
  constexpr int64_t limit = std::numeric_limits<int32_t>::max();
  const int64_t channels = image.shape[channel_axis];
  int64_t span = 0;
  int64_t longest = 0;
  for (const int axis : box_axes) {
    const int64_t stride = image.shape[axis] > 1 ? std::abs(image.strides[axis]) : 0;
    span += (image.shape[axis] - 1) * stride;
    longest = std::max(longest, image.shape[axis] * stride);
  }
  return image.type == element && (channels == 1 || image.strides[channel_axis] == 1) &&
         (image.shape[x_axis] == 1 || image.strides[x_axis] == channels) &&
         std::max({span, longest, element_count(image)}) < limit;
}

Buffer rows_of(const View& image, int as_type) {
  const auto dimension = [&](int axis) -> Buffer::Dimension {
    return {image.shape[axis], image.shape[axis] > 1 ? image.strides[axis] : 0};
  };
  return {
      image.data,
      as_type != 0 ? as_type : image.type,
      {{image.shape[x_axis] * image.shape[channel_axis]}, dimension(y_axis), dimension(z_axis)}};
}

}  // namespace halation::detail::stencil
