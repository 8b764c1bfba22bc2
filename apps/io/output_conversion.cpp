#include "apps/io/output_conversion.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace halation::io {
namespace {

constexpr int64_t piece_samples = 1 << 15;

int channel_axis(const Array& array) {
  return array.picture ? array.picture->channel_axis() : array.rank > 2 ? array.rank - 1 : -1;
}

// `change` takes and makes a dense array whose samples are last, as planes are not.
template <class Change>
Array with_samples_last(const Array& array, const Change& change) {
  const int samples = array.picture ? array.picture->axis('S') : -1;
  if (samples < 0 || samples == array.rank - 1) return change(array.as(array.element_type()));
  const Array changed = change(array.moved(samples, array.rank - 1).as(array.element_type()));
  return changed.rank < array.rank ? changed : changed.moved(array.rank - 1, samples);
}

// Calls `visit(first, pixels)` with chunks of a dense array, as f64 of [pixels, channels].
template <class Visit>
void for_each_chunk(const Array& dense, int64_t channels, const Visit& visit) {
  const View all(dense.data, dense.element_type(), {dense.size() / channels, channels});
  const Array buffer(HALATION_F64, {1 + (piece_samples / channels), channels});
  for (int64_t first = 0; first < all.shape[0]; first += buffer.shape[0]) {
    const int64_t count = std::min(buffer.shape[0], all.shape[0] - first);
    const Array chunk = buffer.seen_as(buffer.slice(0, 0, count));
    copy(all.slice(0, first, count), chunk);
    visit(first, chunk);
  }
}

// `change` takes a pixel's samples, of which the result keeps as many as it has room for.
template <class Change>
void map_pixels(const Array& dense, int64_t channels, const Array& result, const Change& change) {
  if (dense.size() == 0) return;
  const int64_t pixels = dense.size() / channels;
  const View target(result.data, result.element_type(), {pixels, result.size() / pixels});
  for_each_chunk(dense, channels, [&](int64_t first, const Array& chunk) {
    const std::span<double> samples = chunk.elements<double>();
    for (size_t at = 0; at < samples.size(); at += channels) change(samples.subspan(at, channels));
    copy(chunk.slice(1, 0, target.shape[1]), target.slice(0, first, chunk.shape[0]));
  });
}

SharedPicture changed(const Picture& source, Alpha alpha, double opaque) {
  auto picture = std::make_shared<Picture>(source);
  picture->alpha = alpha;
  picture->opaque = opaque;
  return picture;
}

// Hidden colours are no part of the range.
Array scaled_to_range(const Array& dense, halation_type type) {
  const int64_t channels = dense.has_alpha() ? dense.picture->channels() : 1;
  const int64_t colours = dense.has_alpha() ? channels - 1 : 1;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;
  for_each_chunk(dense, channels, [&](int64_t /*first*/, const Array& chunk) {
    const std::span<double> samples = chunk.elements<double>();
    for (size_t at = 0; at < samples.size(); at += channels) {
      if (colours < channels && samples[at + colours] == 0) continue;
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
  if (dense.picture) {
    Picture picture = *changed(*dense.picture, dense.picture->alpha, full);
    picture.metadata.values = {};
    if (picture.nodata) picture.nodata = result.is_float() ? NAN : 0;
    result.picture = shared(picture);
  }
  map_pixels(dense, channels, result, [&](std::span<double> pixel) {
    for (double& sample : pixel.first(colours)) {
      sample = std::clamp(((sample * factor) - start) / range, 0.0, 1.0) * full;
    }
    if (colours < channels) pixel.back() = pixel.back() / dense.picture->opaque * full;
  });
  return result;
}

}  // namespace

Array with_channels(const Array& array, const std::vector<int>& channels) {
  if (array.rank < 2)
    fail("--channels: a result of shape ", shape_text(array.extents()), " has none");
  const Array all = channel_axis(array) < 0 ? array.with_axis(array.rank, 'S') : array;
  const int axis = channel_axis(all);
  Shape extents = all.extents();
  extents[axis] = std::ssize(channels);
  Array chosen(array.element_type(), extents);
  for (int index = 0; const int channel : channels) {
    if (channel < 0 || channel >= all.shape[axis]) {
      fail("--channels: there is no channel ", channel, " in a result of shape ",
           shape_text(array.extents()));
    }
    copy(all.slice(axis, channel, 1), chosen.slice(axis, index++, 1));
  }
  if (all.picture) chosen.picture = picture_of_channels(*all.picture, channels, all.shape[axis]);
  return channels.size() > 1 ? chosen : chosen.without_axis(axis);
}

Array with_opaque(const Array& array, halation_type type, double opaque) {
  if (!array.has_alpha() || array.picture->opaque == opaque) return array.as(type);
  Array result = array.copied_as(type);
  const Array alpha = array.alpha().copied_as(HALATION_F64);
  for (double& sample : alpha.elements<double>()) sample = sample * opaque / array.picture->opaque;
  copy(alpha, result.alpha());
  result.picture = changed(*array.picture, array.picture->alpha, opaque);
  return result;
}

Array with_bool_as_white(const Array& array) {
  if (!array.is_bool) return array;
  Array shown = array.copied_as(HALATION_U8);
  for (uint8_t& sample : shown.elements<uint8_t>()) sample = sample != 0 ? 255 : 0;
  shown.is_bool = false;
  return shown;
}

int64_t count_clipped(const Array& array, halation_type type) {
  if (type > HALATION_I64) return 0;
  const double most = full_scale(type);
  const double least = halation_type_name(type)[0] == 'u' ? 0 : -most - 1;
  const Array dense = array.as(array.element_type());
  return with_type(dense.element_type(), [&]<class T>(T) -> int64_t {
    // A tie rounds to the even side, which `least` is.
    return std::ranges::count_if(dense.elements<T>(), [&](T sample) {
      return static_cast<double>(sample) < least - 0.5 || static_cast<double>(sample) >= most + 0.5;
    });
  });
}

Array normalized(const Array& array, halation_type type) {
  if (is_complex(array.type) || is_complex(type))
    fail("--normalize: complex numbers have no range");
  return with_samples_last(with_straight_alpha(array),
                           [&](const Array& dense) { return scaled_to_range(dense, type); });
}

Array on_background(const Array& array, double grey) {
  Array pixels = array;
  // The flag itself says that two or four channels of a plain array end with alpha.
  if (!array.picture && array.rank > 2) {
    const int64_t channels = array.shape[array.rank - 1];
    if (channels != 2 && channels != 4) return array;
    pixels.picture = shared({.axes = std::string(array.rank - 3, 'I') + "YXS",
                             .colours = channels - 1,
                             .alpha = Alpha::straight,
                             .opaque = full_scale(array.element_type()),
                             .is_rgb = channels == 4});
  }
  if (!pixels.picture || pixels.picture->alpha == Alpha::none || is_complex(array.type))
    return array;
  return with_samples_last(pixels, [&](const Array& dense) {
    const Picture& picture = *dense.picture;
    Shape extents = dense.extents();
    --extents.back();
    Array result(dense.element_type(), extents);
    result.picture = derived_picture(dense.picture, dense.extents(), picture.axes, extents);
    map_pixels(dense, picture.channels(), result, [&](std::span<double> pixel) {
      const double cover = pixel.back() / picture.opaque;
      const double weight = picture.alpha == Alpha::straight ? cover : 1;
      for (double& sample : pixel) sample = (sample * weight) + (grey * (1 - cover));
    });
    return picture.colours > 1 ? result : result.without_axis(result.rank - 1);
  });
}

Array with_straight_alpha(const Array& array) {
  if (!array.has_alpha() || array.picture->alpha != Alpha::premultiplied) return array;
  return with_samples_last(array, [](const Array& dense) {
    const Picture& picture = *dense.picture;
    Array result(dense.element_type(), dense.extents());
    result.picture = changed(picture, Alpha::straight, picture.opaque);
    map_pixels(dense, picture.channels(), result, [&](std::span<double> pixel) {
      if (pixel.back() == 0) return;
      for (double& sample : pixel.first(picture.colours))
        sample = sample * picture.opaque / pixel.back();
    });
    return result;
  });
}

}  // namespace halation::io
