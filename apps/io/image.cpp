#include "apps/io/image.h"

#include <cstring>

namespace halation::io {
namespace {

// A size that is known when compiling is copied without a call.
template <class Size>
void copy_each_pixel(const View& from, const View& to, Size pixel_bytes) {
  const auto size = static_cast<int64_t>(halation_type_size(to.type));
  // Following the target's rows keeps a turned band's writes in cache.
  const int inner = std::abs(to.strides[1]) <= std::abs(to.strides[0]) ? 1 : 0;
  const int64_t from_step = from.strides[inner] * size;
  const int64_t to_step = to.strides[inner] * size;
  const int64_t count = to.shape[inner];
  for (int64_t line = 0; line < to.shape[1 - inner]; ++line) {
    const char* source = static_cast<char*>(from.data) + (line * from.strides[1 - inner] * size);
    char* target = static_cast<char*>(to.data) + (line * to.strides[1 - inner] * size);
    if (from_step == pixel_bytes && to_step == pixel_bytes) {
      std::memcpy(target, source, count * pixel_bytes);
      continue;
    }
    for (int64_t index = 0; index < count; ++index) {
      std::memcpy(target + (index * to_step), source + (index * from_step), pixel_bytes);
    }
  }
}

}  // namespace

Array make_image(halation_type type, const Shape& extents, Picture picture, Format format,
                 const ReadOptions& options) {
  if (extents.size() > HALATION_MAX_RANK)
    fail("it has ", extents.size(), " axes; the limit is ", HALATION_MAX_RANK);
  options.admit(byte_count(halation_type_size(type), extents));
  picture.alpha_is_plain = options.plain_alpha;
  picture.opaque = full_scale(type);
  if (options.plain_nodata) picture.nodata.reset();
  Array image(type, extents, format);
  image.picture = shared(std::move(picture));
  return image;
}

Array make_image(halation_type type, int64_t height, int64_t width, Picture picture, Format format,
                 const ReadOptions& options) {
  const PageShape shape{height, width, picture.channels(), false};
  picture.axes = shape.axes();
  picture.is_rgb = picture.colours == 3;
  return make_image(type, shape.extents(), std::move(picture), format, options);
}

View frame_of(const Array& image, int64_t frame, const PageShape& shape) {
  const int64_t size = shape.height * shape.width * shape.samples;
  void* const first =
      View(image.data, image.element_type(), {image.size()}).slice(0, frame * size, size).data;
  if (!shape.is_planar)
    return {first, image.element_type(), {shape.height, shape.width, shape.samples}};
  return View(first, image.element_type(), {shape.samples, shape.height, shape.width})
      .transposed(0, 1)
      .transposed(1, 2);
}

void place_pixels(const View& from, const View& to) {
  const int64_t bytes = to.shape[2] * static_cast<int64_t>(halation_type_size(to.type));
  switch (bytes) {
    case 1: copy_each_pixel(from, to, std::integral_constant<int64_t, 1>()); break;
    case 3: copy_each_pixel(from, to, std::integral_constant<int64_t, 3>()); break;
    default: copy_each_pixel(from, to, bytes);
  }
}

}  // namespace halation::io
