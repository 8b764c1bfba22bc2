#include "runtime/stencil/source.h"

#include <utility>

#include "halation/stencil.h"
#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

// Padding only moves bits, so it goes by size.
int padded_type(int type) {
  const size_t bytes = halation_type_size(type);
  if (bytes <= 2) return bytes == 1 ? HALATION_U8 : HALATION_U16;
  return bytes == 4 ? HALATION_U32 : HALATION_U64;
}

}  // namespace

Excerpt::Excerpt(const Point& image, const Box& wanted, const Border& border, const Point& least)
    : head(wanted) {
  for (const int axis : space_axes) {
    const int64_t extent = image[axis];
    const int64_t begin = wanted.begin[axis];
    const int64_t end = wanted.end[axis];
    if (begin >= 0 && end <= extent) continue;
    int64_t& first = head.begin[axis];
    int64_t& last = head.end[axis];
    const bool wraps = border.modes[axis] == HALATION_BORDER_WRAP;
    if (wraps && end - begin < extent) {
      first = ((begin % extent) + extent) % extent;
      last = std::min(extent, first + end - begin);
      tail[axis] = end - begin - (last - first);
      continue;
    }
    // Far enough in from each edge that is passed to hold its reflection.
    const int64_t before = std::min({begin, (2 * extent) - end - 1, extent - least[axis]});
    first = wraps ? 0 : std::max<int64_t>(0, before);
    last = wraps ? extent : std::min(extent, std::max({end, 1 - begin, least[axis]}));
    origin[axis] = begin - first;
  }
}

Point Excerpt::shape() const {
  Point whole = head.shape();
  for (const int axis : space_axes) whole[axis] += tail[axis];
  return whole;
}

void Excerpt::fill(const View& whole,
                   const std::function<void(const Box&, const View&)>& write) const {
  // A bit for each axis, set where the part is from its tail.
  for (unsigned tails = 0; tails < 8; ++tails) {
    Box from = head;
    Box to{{}, from.shape()};
    for (const int axis : space_axes) {
      if ((tails >> axis & 1U) == 0) continue;
      from.begin[axis] = 0;
      from.end[axis] = tail[axis];
      to.begin[axis] = std::exchange(to.end[axis], whole.shape[axis]);
    }
    if (!from.empty()) write(from, crop(whole, to));
  }
}

View Excerpt::of(const Launcher& launcher, const View& image, int type, Scratch& scratch) const {
  if (const View own = crop(image, head); tail == Point{} && suits_kernel(own, type)) return own;
  const View gathered = scratch.next(type, shape());
  fill(gathered, [&](const Box& from, const View& to) { copy(launcher, crop(image, from), to); });
  return gathered;
}

View padded(const Launcher& launcher, const View& image, const Point& origin, const Point& shape,
            const Border& border, Scratch& scratch) {
  if (origin == Point{} && box_of(image).end == shape) return image;
  const View result = scratch.next(image.type, shape);
  const int type = padded_type(image.type);
  const Box shared = intersection(box_of(image), box_of(result, origin));
  kernels::Pad arguments{};
  border.give_to(arguments, image.type);
  arguments.left = origin[x_axis];
  arguments.top = origin[y_axis];
  arguments.front = origin[z_axis];
  arguments.pixel_stride = image.shape[channel_axis];
  arguments.first_plain = (shared.begin[x_axis] - origin[x_axis]) * arguments.pixel_stride;
  const int64_t plain = shared.extent(x_axis) * arguments.pixel_stride;
  if (!launcher.on_cuda() && plain >= tuning::stencil::cpu::pad_chunk)
    arguments.plain_columns = plain;
  arguments.input = rows_of(image, type);
  arguments.output = rows_of(result, type);
  launcher.run(kernels::Pad::find({.type = type}), arguments);
  return result;
}

}  // namespace halation::detail::stencil
