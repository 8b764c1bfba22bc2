#include "runtime/stencil/scratch.h"

#include <limits>

#include "contract/kernels.h"
#include "runtime/core/error.h"

namespace halation::detail::stencil {
namespace {

constexpr int64_t line_bytes = contract::cpu_vector_bytes;
// Rows this far apart would share the sets of a cache.
constexpr int64_t page_bytes = 4096;

}  // namespace

Scratch::Scratch(void* memory, size_t bytes)
    : start_(reinterpret_cast<uintptr_t>(memory)), bytes_(bytes) {}

Scratch::Scratch(size_t& needed) : needed_(&needed) {}

void* Scratch::take(size_t bytes) {
  const size_t before = taken_[end_];
  taken_[end_] += round_up(static_cast<int64_t>(bytes), line_bytes);
  if (needed_ != nullptr) {
    *needed_ = std::max(*needed_, taken_[0] + taken_[1]);
    return nullptr;
  }
  if (taken_[0] + taken_[1] > bytes_) fail(HALATION_INTERNAL_ERROR, "a tile outgrew its scratch");
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be a GPU's
  return reinterpret_cast<void*>(start_ + (end_ == 0 ? before : bytes_ - taken_[1]));
}

View Scratch::take(int type, const Point& shape) {
  const auto size = static_cast<int64_t>(halation_type_size(type));
  int64_t row_bytes = round_up(shape[x_axis] * shape[channel_axis] * size, line_bytes);
  if (row_bytes % page_bytes == 0) row_bytes += line_bytes;
  const int64_t pitch = row_bytes / size;
  const double elements = static_cast<double>(pitch) * static_cast<double>(shape[y_axis]) *
                          static_cast<double>(shape[z_axis]);
  if (elements >= std::numeric_limits<int32_t>::max()) {
    fail(HALATION_OUT_OF_MEMORY, "the window is too large: a tile of it needs ",
         elements * static_cast<double>(size) / 0x1p30, " GiB of scratch");
  }
  View image = dense_view(take(row_bytes * shape[y_axis] * shape[z_axis]), type,
                          {shape[0], shape[1], shape[2], shape[3]});
  image.strides[y_axis] = pitch;
  image.strides[z_axis] = pitch * shape[y_axis];
  return image;
}

View Scratch::next(int type, const Point& shape) {
  keep_last();
  end_ = 1 - end_;
  return take(type, shape);
}

void Scratch::keep_last() {
  taken_[1 - end_] = kept_[1 - end_];
}

Scratch Scratch::rest() const {
  Scratch inner = *this;
  inner.kept_ = taken_;
  return inner;
}

}  // namespace halation::detail::stencil
