// C++ over stencil.h.
#pragma once

#include "halation/core.hpp"
#include "halation/filters.hpp"
#include "halation/stencil.h"

namespace halation {

struct StencilOptions : halation_stencil_options {
  StencilOptions(halation_border mode = HALATION_BORDER_EDGE, double fill_value = 0)
      : halation_stencil_options(halation_stencil_defaults()) {
    border = mode;
    fill = fill_value;
  }

  // The array's axes that are filtered, such as {0, 2}.
  StencilOptions& set_along(const std::vector<int32_t>& array_axes) {
    along_count = detail::copy_for_axes(array_axes, along);
    return *this;
  }

  // One for each of those.
  StencilOptions& set_borders(const std::vector<halation_border>& modes) {
    border_count = detail::copy_for_axes(modes, borders);
    return *this;
  }
};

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

inline void stencil(const View& input, const Filter& filter, const View& output,
                    const StencilOptions& options = {}, const Execution& execution = {}) {
  const halation_filter_spec spec = filter.spec();
  check(halation_filter_by(&input, &spec, &output, &options, &execution));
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

inline size_t stencil_workspace(const View& input, const Filter& filter, const View& output,
                                const StencilOptions& options = {},
                                const Execution& execution = {}) {
  size_t bytes = 0;
  const halation_filter_spec spec = filter.spec();
  check(halation_filter_by_workspace(&input, &spec, &output, &options, &execution, &bytes));
  return bytes;
}

}  // namespace halation
