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

inline Filter binomial(int size) {
  return {HALATION_FILTER_BINOMIAL, static_cast<double>(size)};
}

inline Filter laplace4() {
  return {HALATION_FILTER_LAPLACE4, 0};
}

inline void stencil(const View& input, const View& weights, const View& output,
                    const StencilOptions& options = {}, const Execution& execution = {}) {
  check(halation_stencil(&input, &weights, &output, &options, &execution));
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

inline size_t stencil_workspace(const View& input, Filter filter, const View& output,
                                const StencilOptions& options = {},
                                const Execution& execution = {}) {
  size_t bytes = 0;
  check(halation_filter_workspace(&input, filter.kind, filter.parameter, &output, &options,
                                  &execution, &bytes));
  return bytes;
}

}  // namespace halation
