// C++ over stencil.h.
#pragma once

#include "halation/core.hpp"
#include "halation/stencil.h"

namespace halation {

struct StencilOptions : halation_stencil_options {
  StencilOptions(halation_border mode = HALATION_BORDER_EDGE, double fill_value = 0)
      : halation_stencil_options(halation_stencil_defaults()) {
    border = mode;
    fill = fill_value;
  }
};

struct Filter {
  halation_filter_kind kind;
  double parameter;
};

inline Filter box(int size) {
  return {HALATION_FILTER_BOX, static_cast<double>(size)};
}

inline Filter binomial(int size) {
  return {HALATION_FILTER_BINOMIAL, static_cast<double>(size)};
}

inline Filter gaussian(double sigma) {
  return {HALATION_FILTER_GAUSSIAN, sigma};
}

inline Filter sobel_x() {
  return {HALATION_FILTER_SOBEL_X, 0};
}

inline Filter sobel_y() {
  return {HALATION_FILTER_SOBEL_Y, 0};
}

inline Filter sobel() {
  return {HALATION_FILTER_SOBEL, 0};
}

inline Filter laplace() {
  return {HALATION_FILTER_LAPLACE, 0};
}

inline Filter sharpen() {
  return {HALATION_FILTER_SHARPEN, 0};
}

inline Filter laplace4() {
  return {HALATION_FILTER_LAPLACE4, 0};
}

inline Filter median(int size) {
  return {HALATION_FILTER_MEDIAN, static_cast<double>(size)};
}

inline Filter erode(int size) {
  return {HALATION_FILTER_ERODE, static_cast<double>(size)};
}

inline Filter dilate(int size) {
  return {HALATION_FILTER_DILATE, static_cast<double>(size)};
}

// Weights that are the outer product of a line for each of the image's axes, such as {column, row}.
struct Separable {
  std::vector<halation_view> lines;

  explicit Separable(const std::vector<View>& each_axis)
      : lines(each_axis.begin(), each_axis.end()) {}
  [[nodiscard]] int32_t count() const { return static_cast<int32_t>(lines.size()); }
};

inline void stencil(const View& input, const View& weights, const View& output,
                    const StencilOptions& options = {}, const Execution& execution = {}) {
  check(halation_stencil(&input, &weights, &output, &options, &execution));
}

inline void stencil(const View& input, const Separable& weights, const View& output,
                    const StencilOptions& options = {}, const Execution& execution = {}) {
  check(halation_separable(&input, weights.lines.data(), weights.count(), &output, &options,
                           &execution));
}

inline void stencil(const View& input, Filter filter, const View& output,
                    const StencilOptions& options = {}, const Execution& execution = {}) {
  check(halation_filter(&input, filter.kind, filter.parameter, &output, &options, &execution));
}

inline size_t stencil_workspace(const View& input, const View& weights, const View& output,
                                const StencilOptions& options = {},
                                const Execution& execution = {}) {
  size_t bytes = 0;
  check(halation_stencil_workspace(&input, &weights, &output, &options, &execution, &bytes));
  return bytes;
}

inline size_t stencil_workspace(const View& input, const Separable& weights, const View& output,
                                const StencilOptions& options = {},
                                const Execution& execution = {}) {
  size_t bytes = 0;
  check(halation_separable_workspace(&input, weights.lines.data(), weights.count(), &output,
                                     &options, &execution, &bytes));
  return bytes;
}

inline size_t stencil_workspace(const View& input, Filter filter, const View& output,
                                const StencilOptions& options = {},
                                const Execution& execution = {}) {
  size_t bytes = 0;
  check(halation_filter_workspace(&input, filter.kind, filter.parameter, &output, &options,
                                  &execution, &bytes));
  return bytes;
}

}  // namespace halation
