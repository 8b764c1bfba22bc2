// A checked stencil call in normal form, and the two ways to run it.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "runtime/core/blocks.h"
#include "runtime/core/call.h"
#include "runtime/core/kernel_contract.h"
#include "runtime/stencil/arithmetic.h"
#include "runtime/stencil/window.h"

namespace halation::detail {

// In the input image's coordinates. The right and bottom edges are excluded.
struct Rect {
  int64_t left, top, right, bottom;

  [[nodiscard]] int64_t width() const { return right - left; }
  [[nodiscard]] int64_t height() const { return bottom - top; }
  [[nodiscard]] bool empty() const { return width() <= 0 || height() <= 0; }
  bool operator==(const Rect&) const = default;
};

inline Rect intersection(const Rect& a, const Rect& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

// A stack of images of one shape. The views are those of the first, as [y, x, channel].
struct Images {
  View input, output;
  std::vector<Axis> stack;  // operand 0 is the input, and 1 the output

  [[nodiscard]] int64_t count() const;
  // The views of one of them, with an empty stack.
  [[nodiscard]] Images at(int64_t index) const;
};

// Whether the channels of a row's pixels follow each other with no gap.
inline bool has_dense_rows(const View& image) {
  return (image.shape[2] == 1 || image.strides[2] == 1) &&
         (image.shape[1] == 1 || image.strides[1] == image.shape[2]);
}

// Such an image as rows of elements.
inline Buffer rows_of(const View& image) {
  return {image.data,
          image.type,
          {{image.shape[1] * image.shape[2]}, {image.shape[0], image.strides[0]}}};
}

struct StencilProblem {
  Window window;
  Arithmetic arithmetic;
  int32_t border;
  double fill;
  Rect image;
  Rect region;  // what the output shows
  Rect kept;    // the part of the region that is computed; the rest gets the fill value
};

// The first arguments of the kernels for windows up to 5x5.
class SmallWindowScalars {
 public:
  SmallWindowScalars(const StencilProblem& problem, int64_t channels);

  // These point into this object.
  [[nodiscard]] std::vector<Argument> arguments() const;

 private:
  std::array<uint64_t, size_t{contract::small_window} * contract::small_window> weights_{};
  uint64_t divisor_;
  int32_t channels_;
};

// Any problem, on either device.
void run_tiles(Call& call, const StencilProblem& problem, const Images& images);

// CUDA's faster way for windows up to 5x5. Does nothing, and says so, for any other problem.
bool try_small_window(const Call& call, const StencilProblem& problem, const Images& images);

}  // namespace halation::detail
