// From the caller's axes to images of [z, y, x, channel].
#pragma once

#include <vector>

#include "halation/stencil.h"
#include "runtime/core/blocks.h"
#include "runtime/stencil/box.h"

namespace halation::detail::stencil {

// A stack of images of one shape. The views are those of the first.
struct Images {
  View input, output;
  std::vector<Axis> stack;  // operand 0 is the input, and 1 the output

  [[nodiscard]] int64_t count() const;
  // The views of one of them, with an empty stack.
  [[nodiscard]] Images at(int64_t index) const;
};

// The image's axes are put in the order of their strides, so that a transposed array is as fast as
// any other. Where there are fewer than three, batch axes stand in the first places.
class ImageLayout {
 public:
  // `axes` is how many the image has, and `channels` is a halation_channels.
  // With alpha, a pixel's channels stay together however they lie.
  ImageLayout(const View& input, int axes, int channels, bool has_alpha);

  [[nodiscard]] int axes() const { return axes_; }
  [[nodiscard]] bool is_image_axis(int view_axis) const {
    return view_axis >= first_ && view_axis < first_ + axes_;
  }
  // A value for each of the image's axes, from the caller's order into ours. The rest are 0.
  [[nodiscard]] Point reordered(const int64_t* values) const;
  [[nodiscard]] Point shape_of(const View& view) const { return reordered(view.shape + first_); }
  [[nodiscard]] Images images(const View& input, const View& output) const;
  bool operator==(const ImageLayout&) const = default;

 private:
  int axes_;
  int first_ = 0;                         // the view's axis that is the image's first
  std::array<int, 3> order_{-1, -1, -1};  // the image's axis in each of our places
  int channel_ = -1;                      // a view's axis, where the channels stay together
};

}  // namespace halation::detail::stencil
