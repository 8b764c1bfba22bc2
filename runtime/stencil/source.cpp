#include "runtime/stencil/source.h"

#include "halation/stencil.h"
#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

// A small image that gives the same source as the whole one. Along each axis it is `head`, and then
// the image's first `tail` indices, which only wrapping needs.
struct Excerpt {
  Box head;
  Point tail{};
  Point origin{};  // where the source starts in it
};

Excerpt excerpt_for(const View& image, const Box& wanted, int border) {
  Excerpt excerpt{wanted};
  for (const int axis : space_axes) {
    const int64_t extent = image.shape[axis];
    const int64_t begin = wanted.begin[axis];
    const int64_t end = wanted.end[axis];
    if (begin >= 0 && end <= extent) continue;
    int64_t& first = excerpt.head.begin[axis];
    int64_t& last = excerpt.head.end[axis];
    if (border == HALATION_BORDER_WRAP && end - begin < extent) {
      first = (begin + extent) % extent;
      last = std::min(extent, first + end - begin);
      excerpt.tail[axis] = end - begin - (last - first);
      continue;
    }
    // Far enough in from each edge that is passed to hold its reflection.
    const bool whole = border == HALATION_BORDER_WRAP;
    first = whole ? 0 : std::max<int64_t>(0, std::min(begin, (2 * extent) - end - 1));
    last = whole ? extent : std::min(extent, std::max(end, 1 - begin));
    excerpt.origin[axis] = begin - first;
  }
  return excerpt;
}

View gather(const Launcher& launcher, const View& image, const Excerpt& excerpt, int type,
            Scratch& scratch) {
  Point shape = excerpt.head.shape();
  for (const int axis : space_axes) shape[axis] += excerpt.tail[axis];
  const View gathered = scratch.take(type, shape);
  // A bit for each axis, set where the part is from its tail.
  for (unsigned tails = 0; tails < 8; ++tails) {
    Box from = excerpt.head;
    Box to{{}, from.shape()};
    for (const int axis : space_axes) {
      if ((tails >> axis & 1U) == 0) continue;
      from.begin[axis] = 0;
      from.end[axis] = excerpt.tail[axis];
      to.begin[axis] = std::exchange(to.end[axis], shape[axis]);
    }
    if (!from.empty()) copy(launcher, crop(image, from), crop(gathered, to));
  }
  return gathered;
}

// Padding only moves bits, so it goes by size.
int padded_type(int type) {
  const size_t bytes = halation_type_size(type);
  if (bytes <= 2) return bytes == 1 ? HALATION_U8 : HALATION_U16;
  return bytes == 4 ? HALATION_U32 : HALATION_U64;
}

void pad(const Launcher& launcher, const View& image, const Point& origin, const Border& border,
         const View& padded) {
  const int64_t pixel_stride = image.shape[channel_axis];
  const Box shared = intersection(box_of(image), box_of(padded, origin));
  const int64_t plain = shared.extent(x_axis) * pixel_stride;
  const int64_t first_plain = (shared.begin[x_axis] - origin[x_axis]) * pixel_stride;
  const bool in_chunks = !launcher.on_cuda() && plain >= tuned::cpu::pad_chunk;
  const int type = padded_type(image.type);
  Buffer from = rows_of(image);
  Buffer to = rows_of(padded);
  from.type = to.type = type;
  launcher.run(kernels::Pad::find({.type = type}), {.border = border.mode,
                                                    .fill_bits = border.fill_bits,
                                                    .left = origin[x_axis],
                                                    .top = origin[y_axis],
                                                    .front = origin[z_axis],
                                                    .first_plain = first_plain,
                                                    .plain_columns = in_chunks ? plain : 0,
                                                    .pixel_stride = pixel_stride,
                                                    .input = from,
                                                    .output = to});
}

}  // namespace

View source_for(const Launcher& launcher, const View& image, const Box& wanted,
                const Border& border, Scratch& scratch) {
  const Excerpt excerpt = excerpt_for(image, wanted, border.mode);
  View source = crop(image, excerpt.head);
  if (excerpt.tail != Point{} || !suits_kernel(source, border.type)) {
    source = gather(launcher, image, excerpt, border.type, scratch);
  }
  if (excerpt.origin == Point{} && box_of(source).shape() == wanted.shape()) return source;
  const View padded = scratch.take(border.type, wanted.shape());
  pad(launcher, source, excerpt.origin, border, padded);
  return padded;
}

}  // namespace halation::detail::stencil
