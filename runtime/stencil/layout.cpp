#include "runtime/stencil/layout.h"

#include <cstdlib>
#include <limits>
#include <numeric>

#include "runtime/core/error.h"

namespace halation::detail::stencil {

int64_t Images::count() const {
  int64_t images = 1;
  for (const Axis& axis : stack) images *= axis.extent;
  return images;
}

Images Images::at(int64_t index) const {
  Images image{input, output, {}};
  for (const Axis& axis : stack) {
    image.input.data = element_at(image.input, index % axis.extent * axis.strides[0]);
    image.output.data = element_at(image.output, index % axis.extent * axis.strides[1]);
    index /= axis.extent;
  }
  return image;
}

ImageLayout::ImageLayout(const View& input, int axes, int channels, bool has_alpha) : axes_(axes) {
  if (channels != HALATION_CHANNELS_LAST && channels != HALATION_CHANNELS_FIRST) {
    refuse("options.channels is ", channels, ", which is no halation_channels");
  }
  if (input.rank < axes) {
    refuse("input has shape ", shape_text(input), "; this stencil needs at least ", axes,
           axes == 1 ? " axis" : " axes");
  }
  const bool has_channels = input.rank > axes && channels == HALATION_CHANNELS_LAST;
  first_ = input.rank - axes - (has_channels ? 1 : 0);

  const auto spacing = [&](int axis) {
    const int64_t stride = std::abs(input.strides[first_ + axis]);
    return input.shape[first_ + axis] > 1 && stride > 0 ? stride
                                                        : std::numeric_limits<int64_t>::max();
  };
  const std::span places = std::span(order_).last(axes);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {}, [&](int axis) { return std::pair(-spacing(axis), axis); });
  // Channels that are not interleaved are images of their own.
  if (has_channels && std::abs(input.strides[input.rank - 1]) <= spacing(places.back())) {
    channel_ = input.rank - 1;
  }
  if (!has_alpha) return;
  channel_ = has_channels ? input.rank - 1 : first_ - 1;
  if (channel_ < 0 || input.shape[channel_] < 2) {
    refuse("input has shape ", shape_text(input), "; alpha needs an axis of two channels or more");
  }
}

Point ImageLayout::reordered(const int64_t* values) const {
  Point point{};
  for (const int place : space_axes) {
    if (order_[place] >= 0) point[place] = values[order_[place]];
  }
  return point;
}

Images ImageLayout::images(const View& input, const View& output) const {
  std::vector<Axis> batch;
  for (int axis = 0; axis < input.rank; ++axis) {
    if (is_image_axis(axis) || axis == channel_) continue;
    batch.push_back({input.shape[axis], {input.strides[axis], output.strides[axis]}});
  }
  Images images{input, output, merged(std::move(batch))};
  std::ranges::sort(images.stack, {}, &Axis::extent);
  images.input.rank = images.output.rank = std::ssize(box_axes);

  for (const int place : {channel_axis, x_axis, y_axis, z_axis}) {
    const int in_image = place == channel_axis ? -1 : order_[place];
    int axis = in_image < 0 ? -1 : first_ + in_image;
    Axis stand_in;
    if (place == channel_axis) {
      axis = channel_;
    } else if (axis < 0 && !images.stack.empty()) {
      stand_in = images.stack.back();
      images.stack.pop_back();
    }
    images.input.shape[place] = axis < 0 ? stand_in.extent : input.shape[axis];
    images.output.shape[place] = axis < 0 ? stand_in.extent : output.shape[axis];
    images.input.strides[place] = axis < 0 ? stand_in.strides[0] : input.strides[axis];
    images.output.strides[place] = axis < 0 ? stand_in.strides[1] : output.strides[axis];
  }
  return images;
}

}  // namespace halation::detail::stencil
