#include "runtime/stencil/layout.h"

#include <cstdlib>
#include <limits>
#include <numeric>

#include "runtime/core/error.h"
#include "schedules/tuning/stencil.h"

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

void ImageLayout::find_axes(const View& input, const halation_stencil_options& options) {
  if (options.channels != HALATION_CHANNELS_LAST && options.channels != HALATION_CHANNELS_FIRST) {
    refuse("options.channels is ", options.channels, ", which is no halation_channels");
  }
  if (input.rank < axes_) {
    refuse("input has shape ", shape_text(input), "; this stencil needs at least ", axes_,
           axes_ == 1 ? " axis" : " axes");
  }
  const bool has_channels = input.rank > axes_ && options.channels == HALATION_CHANNELS_LAST;
  for (int axis = 0; axis < axes_; ++axis) {
    const int given =
        options.along_count == 0 ? axis - axes_ - (has_channels ? 1 : 0) : options.along[axis];
    if (given < -input.rank || given >= input.rank) {
      refuse("options.along has ", given, ", which is no axis of shape ", shape_text(input));
    }
    const int view_axis = given < 0 ? given + input.rank : given;
    if (is_image_axis(view_axis)) refuse("options.along has axis ", view_axis, " twice");
    in_view_[axis] = view_axis;
  }
}

void ImageLayout::find_alpha(const View& input, const halation_stencil_options& options) {
  channel_ = options.channels == HALATION_CHANNELS_LAST
                 ? input.rank - 1
                 : std::ranges::min(std::span(in_view_).first(axes_)) - 1;
  if (channel_ < 0 || is_image_axis(channel_) || input.shape[channel_] < 2) {
    refuse("input has shape ", shape_text(input), "; alpha needs an axis of two channels or more");
  }
}

ImageLayout::ImageLayout(const View& input, int axes, const halation_stencil_options& options,
                         const std::array<int64_t, 3>& window)
    : axes_(axes) {
  find_axes(input, options);
  const auto spacing = [&](int view_axis) {
    const int64_t stride = std::abs(input.strides[view_axis]);
    return input.shape[view_axis] > 1 && stride > 0 ? stride : std::numeric_limits<int64_t>::max();
  };
  const std::span places = std::span(order_).first(space_axes.size()).last(axes);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::sort(places, {},
                    [&](int axis) { return std::pair(-spacing(in_view_[axis]), axis); });
  if (options.alpha != HALATION_ALPHA_NONE) {
    find_alpha(input, options);
    return;
  }

  // Channels that are not interleaved are images of their own.
  const int inner = order_[x_axis];
  for (int axis = 0; axis < input.rank; ++axis) {
    if (spacing(axis) < spacing(channel_ < 0 ? in_view_[inner] : channel_)) channel_ = axis;
  }
  constexpr int64_t many = tuning::stencil::min_parallel_lines;
  if (axes == 1 && channel_ >= 0 && input.shape[channel_] >= many) {
    std::swap(order_[y_axis], order_[x_axis]);
    channel_ = -1;
  } else if (axes > 1 && channel_ < 0 && window[inner] == 1 && options.region == 0 &&
             options.margin[inner] == 0 && input.shape[in_view_[inner]] < many) {
    std::ranges::rotate(order_, order_.end() - 1);
    channel_ = in_view_[inner];
  } else if (channel_ < 0 && input.shape[in_view_[inner]] <= tuning::stencil::max_turned_row) {
    // Rows lie along the next axis, and are gathered.
    int next = axes > 1 ? in_view_[order_[y_axis]] : -1;
    for (int axis = 0; axes == 1 && axis < input.rank; ++axis) {
      if (!is_image_axis(axis) && (next < 0 || spacing(axis) < spacing(next))) next = axis;
    }
    if (next < 0 || input.shape[next] < tuning::stencil::min_turned_column) return;
    const std::span turned = std::span(order_).first(space_axes.size()).last(std::max(axes, 2));
    std::ranges::rotate(turned, turned.end() - 1);
  }
}

Point ImageLayout::shape_of(const View& view) const {
  Point shape{};
  for (int axis = 0; axis < axes_; ++axis) shape[axis] = view.shape[in_view_[axis]];
  return reordered(shape.data());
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
    int axis = order_[place] < 0 ? -1 : in_view_[order_[place]];
    Axis stand_in;
    if (place == channel_axis) {
      axis = channel_;
    } else if (axis < 0 && !images.stack.empty()) {
      // A row is as dense as it can be, and the other places take the longest axes.
      const auto chosen = place != x_axis
                              ? images.stack.end() - 1
                              : std::ranges::min_element(images.stack, {}, [](const Axis& other) {
                                  return std::abs(other.strides[0]);
                                });
      stand_in = *chosen;
      images.stack.erase(chosen);
    }
    images.input.shape[place] = axis < 0 ? stand_in.extent : input.shape[axis];
    images.output.shape[place] = axis < 0 ? stand_in.extent : output.shape[axis];
    images.input.strides[place] = axis < 0 ? stand_in.strides[0] : input.strides[axis];
    images.output.strides[place] = axis < 0 ? stand_in.strides[1] : output.strides[axis];
  }
  return images;
}

}  // namespace halation::detail::stencil
