#include "runtime/core/buffer.h"

#include <algorithm>
#include <limits>
#include <span>

#include "runtime/core/error.h"

namespace halation::detail {

Buffer::Buffer(const void* first, int element, std::initializer_list<Dimension> axes)
    : data(const_cast<void*>(first)), type(element), rank(static_cast<int>(axes.size())) {
  constexpr int64_t offset_limit = std::numeric_limits<int32_t>::max();
  std::ranges::copy(axes, dimensions.begin());
  int64_t count = 1;
  int64_t span = 0;
  for (Dimension& dimension : std::span(dimensions).first(rank)) {
    if (dimension.extent == 1 && std::abs(dimension.stride) > offset_limit) dimension.stride = 0;
    count *= dimension.extent;
    span += (dimension.extent - 1) * std::abs(dimension.stride);
    if (std::max({count, span, dimension.extent * std::abs(dimension.stride)}) > offset_limit) {
      fail(HALATION_UNSUPPORTED, "an operand spans 2^31 elements or more, which is past the limit");
    }
  }
}

Buffer buffer_of(const View& view) {
  return {view.data,
          view.type,
          {{view.shape[2], view.strides[2]},
           {view.shape[1], view.strides[1]},
           {view.shape[0], view.strides[0]}}};
}

bool has_aligned_rows(const Buffer& buffer, int elements) {
  const std::span axes = std::span(buffer.dimensions).first(buffer.rank);
  const auto is_whole = [&](const Buffer::Dimension& axis) { return axis.stride % elements == 0; };
  return is_aligned(buffer.data, elements * halation_type_size(buffer.type)) &&
         axes[0].stride == 1 && axes[0].extent % elements == 0 &&
         std::ranges::all_of(axes.subspan(1), is_whole);
}

}  // namespace halation::detail
