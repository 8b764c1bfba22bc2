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
// any other. Batch axes stand in the places that are left.
class ImageLayout {
 public:
  // `axes` is how many the image has, and `window` the size along each. With alpha, a pixel's
  // channels stay together however they lie.
  ImageLayout(const View& input, int axes, const halation_stencil_options& options,
              const std::array<int64_t, 3>& window);

  [[nodiscard]] int axes() const { return axes_; }
  [[nodiscard]] bool is_image_axis(int view_axis) const {
    return std::ranges::count(in_view_, view_axis) > 0;
  }
  // The image's axis in one of our places, or -1.
  [[nodiscard]] int axis_at(int place) const { return order_[place]; }
  // A value for each of the image's axes, from the caller's order into ours. The rest are 0.
  [[nodiscard]] Point reordered(const int64_t* values) const;
  [[nodiscard]] Point shape_of(const View& view) const;
  [[nodiscard]] Images images(const View& input, const View& output) const;
  bool operator==(const ImageLayout&) const = default;

 private:
  void find_axes(const View& input, const halation_stencil_options& options);
  void find_alpha(const View& input, const halation_stencil_options& options);

  int axes_;
  std::array<int, 3> in_view_{-1, -1, -1};    // the view's axis that is each of the image's
  std::array<int, 4> order_{-1, -1, -1, -1};  // see axis_at()
  int channel_ = -1;                          // a view's axis, where the channels stay together
};

}  // namespace halation::detail::stencil
