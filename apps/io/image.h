// Arrays as the image readers make them, and as the writers see them.
#pragma once

#include "apps/io/array.h"
#include "apps/io/stack.h"

namespace halation::io {

// Its samples are unset. One past the limit is refused before it is allocated.
Array make_image(halation_type type, const Shape& extents, Picture picture, Format format,
                 const ReadOptions& options);
// The same for one page, whose axes this sets.
Array make_image(halation_type type, int64_t height, int64_t width, Picture picture, Format format,
                 const ReadOptions& options);

// One of a dense image's pages, as [height, width, channels].
View frame_of(const Array& image, int64_t frame, const PageShape& shape);

// Copies pixels of [rows, columns, channels] between views of one type, whose channels are dense.
void place_pixels(const View& from, const View& to);

struct Frame {
  int64_t pages, height, width, channels;
  bool is_planar = false;  // each page's channels lie apart, which only TIFF takes
};

// A dense array, whose picture has its channels.
struct Image : Frame {
  halation_type type;
  const std::byte* samples;
  Shape extents;
  Picture picture;

  [[nodiscard]] int64_t pixel_bytes() const {
    return channels * static_cast<int64_t>(halation_type_size(type));
  }
  [[nodiscard]] int64_t row_bytes() const { return width * pixel_bytes(); }
  // Rows count on through the pages.
  [[nodiscard]] const std::byte* row(int64_t y) const { return samples + (y * row_bytes()); }
};

}  // namespace halation::io
