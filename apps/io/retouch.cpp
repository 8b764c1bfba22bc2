#include "apps/io/retouch.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace halation::io {
namespace {

constexpr int64_t piece_samples = 1 << 15;

bool has_channel_axis(const Array& array) {
  return array.rank > array.row_axis() + 2;
}

// Calls `visit(first, pixels)` with pieces of a dense array, as f64 of [pixels, channels].
template <class Visit>
void for_each_piece(const Array& dense, int64_t channels, const Visit& visit) {
  const View all(dense.data, dense.element_type(), {dense.size() / channels, channels});
  const Array buffer(HALATION_F64, {1 + (piece_samples / channels), channels});
  for (int64_t first = 0; first < all.shape[0]; first += buffer.shape[0]) {
    const int64_t count = std::min(buffer.shape[0], all.shape[0] - first);
    const Array piece = buffer.seen_as(buffer.slice(0, 0, count));
    copy(all.slice(0, first, count), piece);
    visit(first, piece);
  }
}

// `change` takes a pixel's samples, of which the result keeps as many as it has room for.
template <class Change>
void map_pixels(const Array& dense, int64_t channels, const Array& result, const Change& change) {
  if (dense.size() == 0) return;
  const int64_t pixels = dense.size() / channels;
  const View target(result.data, result.element_type(), {pixels, result.size() / pixels});
  for_each_piece(dense, channels, [&](int64_t first, const Array& piece) {
    const std::span<double> samples = piece.elements<double>();
    for (size_t at = 0; at < samples.size(); at += channels) change(samples.subspan(at, channels));
    copy(piece.slice(1, 0, target.shape[1]), target.slice(0, first, piece.shape[0]));
  });
}

SharedPicture changed(const Picture& source, Alpha alpha, double opaque) {
  auto picture = std::make_shared<Picture>(source);
  picture->alpha = alpha;
  picture->opaque = opaque;
  return picture;
}

}  // namespace

Array with_channels(const Array& array, const std::vector<int>& channels) {
  const int last = array.rank - 1;
  const int64_t count = has_channel_axis(array) ? array.shape[last] : 1;
  for (const int channel : channels) {
    if (channel < 0 || channel >= count) {
      fail("--channels: there is no channel ", channel, " in a result of shape ",
           shape_text(array.extents()));
    }
  }
  if (array.rank < 2)
    fail("--channels: a result of shape ", shape_text(array.extents()), " has none");
  const Array dense = array.as(array.element_type());
  Shape extents = array.extents();
  if (has_channel_axis(array)) extents.pop_back();
  const int64_t pixels = dense.size() / count;
  if (channels.size() > 1) extents.push_back(std::ssize(channels));
  Array chosen(array.element_type(), extents);
  const View from(dense.data, dense.element_type(), {pixels, count});
  const View to(chosen.data, chosen.element_type(), {pixels, std::ssize(channels)});
  bool is_in_order = true;
  for (int index = 0; const int channel : channels) {
    is_in_order &= channel == index;
    copy(from.slice(1, channel, 1), to.slice(1, index++, 1));
  }
  if (is_in_order) {
    chosen.picture = derived_picture(array.picture, extents, array.has_pages());
  } else if (array.has_pages()) {
    chosen.picture =
        std::make_shared<Picture>(Picture{.has_pages = true, .colours = std::ssize(channels)});
  }
  return chosen;
}

Array normalized(const Array& array, halation_type type) {
  if (is_complex(array.type) || is_complex(type))
    fail("--normalize: complex numbers have no range");
  const Array dense = with_straight_alpha(array.as(array.element_type()));
  const int64_t channels = dense.has_alpha() ? dense.picture->channels() : 1;
  const int64_t colours = dense.has_alpha() ? channels - 1 : 1;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;
  for_each_piece(dense, channels, [&](int64_t /*first*/, const Array& piece) {
    const std::span<double> samples = piece.elements<double>();
    for (size_t at = 0; at < samples.size(); at += channels) {
      for (const double sample : samples.subspan(at, colours)) {
        if (!std::isfinite(sample)) continue;
        least = std::min(least, sample);
        greatest = std::max(greatest, sample);
      }
    }
  });

  const double full = full_scale(type);
  // Halves keep the widest range from overflowing.
  const double factor = std::isfinite(greatest - least) ? 1 : 0.5;
  const double start = std::isfinite(least) ? least * factor : 0;
  const double range = greatest > least ? (greatest * factor) - start : 1;
  Array result(type, dense.extents());
  if (dense.picture) result.picture = changed(*dense.picture, dense.picture->alpha, full);
  map_pixels(dense, channels, result, [&](std::span<double> pixel) {
    for (double& sample : pixel.first(colours)) {
      sample = std::clamp(((sample * factor) - start) / range, 0.0, 1.0) * full;
    }
    if (colours < channels) pixel.back() = pixel.back() / dense.picture->opaque * full;
  });
  return result;
}

Array on_background(const Array& array, double grey) {
  const int64_t channels = has_channel_axis(array) ? array.shape[array.rank - 1] : 1;
  const Picture picture =
      array.picture
          ? *array.picture
          : Picture{.colours = channels - 1,
                    .alpha = channels == 2 || channels == 4 ? Alpha::straight : Alpha::none,
                    .opaque = full_scale(array.element_type())};
  if (picture.alpha == Alpha::none || is_complex(array.type)) return array;
  Shape extents = array.extents();
  if (--extents.back() == 1) extents.pop_back();
  Array result(array.element_type(), extents);
  result.picture = derived_picture(array.picture, extents, array.has_pages());
  map_pixels(array.as(array.element_type()), channels, result, [&](std::span<double> pixel) {
    const double cover = pixel.back() / picture.opaque;
    const double weight = picture.alpha == Alpha::straight ? cover : 1;
    for (double& sample : pixel) sample = (sample * weight) + (grey * (1 - cover));
  });
  return result;
}

Array with_straight_alpha(const Array& array) {
  if (!array.has_alpha() || array.picture->alpha != Alpha::premultiplied) return array;
  const Picture& picture = *array.picture;
  Array result(array.element_type(), array.extents());
  result.picture = changed(picture, Alpha::straight, picture.opaque);
  map_pixels(array.as(array.element_type()), picture.channels(), result,
             [&](std::span<double> pixel) {
               if (pixel.back() == 0) return;
               for (double& sample : pixel.first(picture.colours)) {
                 sample = sample * picture.opaque / pixel.back();
               }
             });
  return result;
}

}  // namespace halation::io
