// C++ over reduce.h.
#pragma once

#include <algorithm>

#include "halation/core.hpp"
#include "halation/reduce.h"

namespace halation {

struct ReduceOptions : halation_reduce_options {
  // With no axes, those along which the output's extent is 1 are reduced.
  ReduceOptions(halation_reduce_op operation = HALATION_REDUCE_SUM,
                const std::vector<int>& over = {})
      : halation_reduce_options(halation_reduce_defaults()) {
    op = operation;
    axis_count = static_cast<int32_t>(over.size());
    std::copy_n(over.begin(), std::min(axis_count, HALATION_MAX_RANK), axes);
  }
};

// Both have the axes of halation_image_axis: N, C, H and W, in that order.
template <class T>
View nhwc(T* first, int64_t n, int64_t h, int64_t w, int64_t c,
          halation_device where = HALATION_CPU) {
  return halation_nhwc_view(first, type_of<T>(), where, n, h, w, c);
}

template <class T>
View nchw(T* first, int64_t n, int64_t c, int64_t h, int64_t w,
          halation_device where = HALATION_CPU) {
  return halation_nchw_view(first, type_of<T>(), where, n, c, h, w);
}

inline void reduce(const View& input, const View& output, const ReduceOptions& options = {},
                   const Execution& execution = {}) {
  check(halation_reduce(&input, &output, &options, &execution));
}

inline size_t reduce_workspace(const View& input, const View& output,
                               const ReduceOptions& options = {}, const Execution& execution = {}) {
  size_t bytes = 0;
  check(halation_reduce_workspace(&input, &output, &options, &execution, &bytes));
  return bytes;
}

// A min, max or absmax, and where each was found, in one pass.
inline void reduce_with_indices(const View& input, const View& output, const View& indices,
                                ReduceOptions options, const Execution& execution = {}) {
  options.indices = &indices;
  reduce(input, output, options, execution);
}

}  // namespace halation
