#include "runtime/core/view.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <span>

#include "runtime/core/error.h"

namespace halation::detail {
namespace {

// Past any real memory, and small enough that sums of byte offsets cannot overflow.
constexpr int64_t max_elements = int64_t{1} << 56;

bool passes_limit(int64_t first, int64_t second) {
  int64_t product = 0;
  return __builtin_mul_overflow(first, second, &product) || product > max_elements ||
         product < -max_elements;
}

// Axes from the one that varies fastest in memory; the last `rank` entries on are unused.
std::array<int, HALATION_MAX_RANK> memory_order(const View& view) {
  std::array<int, HALATION_MAX_RANK> order{};
  const std::span axes = std::span(order).first(view.rank);
  std::iota(axes.rbegin(), axes.rend(), 0);
  // stable_sort() allocates, and GCC warns wrongly about sort() on so short an array.
  std::ranges::partial_sort(axes, axes.end(), {}, [&](int axis) {
    return std::pair(std::abs(view.strides[axis]), -axis);
  });
  return order;
}

}  // namespace

AddressRange address_range(const View& view) {
  int64_t lowest = 0;
  int64_t highest = 0;
  for (int axis = 0; axis < view.rank; ++axis) {
    (view.strides[axis] < 0 ? lowest : highest) += (view.shape[axis] - 1) * view.strides[axis];
  }
  return {reinterpret_cast<uintptr_t>(element_at(view, lowest)),
          reinterpret_cast<uintptr_t>(element_at(view, highest + 1))};
}

View checked_input(const halation_view* view, const char* name, Numbers kind) {
  View checked = required(view, name);
  if (halation_type_size(checked.type) == 0) {
    refuse(name, ".type is ", checked.type, ", which is no halation_type");
  }
  if (kind == Numbers::real && is_complex(checked.type)) {
    fail(HALATION_UNSUPPORTED, name, " is ", halation_type_name(checked.type),
         "; only addmv, GEMM and copies take complex numbers");
  }
  if (checked.device == HALATION_DEVICE_DEFAULT) checked.device = HALATION_CPU;
  if (checked.device != HALATION_CPU && checked.device != HALATION_CUDA) {
    refuse(name, ".device is ", checked.device, ", which is no halation_device");
  }
  if (checked.rank < 0 || checked.rank > HALATION_MAX_RANK) {
    refuse(name, " has ", checked.rank, " axes; a view has 0 to ", HALATION_MAX_RANK);
  }
  int64_t count = 1;
  for (int axis = 0; axis < checked.rank; ++axis) {
    const int64_t extent = checked.shape[axis];
    int64_t& stride = checked.strides[axis];
    if (extent < 0) refuse(name, " has shape ", shape_text(checked), "; no extent may be negative");
    if (extent <= 1) {
      stride = std::clamp(stride, -max_elements, max_elements);
    } else if (passes_limit(count, extent) || passes_limit(stride, extent)) {
      refuse(name, " has shape ", shape_text(checked), " and stride ", stride, " along axis ", axis,
             ", which spans more than 2^56 elements");
    }
    count *= std::max<int64_t>(extent, 1);
  }
  const size_t alignment = halation_type_size(checked.type) / (is_complex(checked.type) ? 2 : 1);
  if (!is_aligned(checked.data, alignment)) {
    refuse(name, ".data is ", checked.data, "; ", halation_type_name(checked.type),
           " needs a multiple of ", alignment);
  }
  return checked;
}

View checked_output(const halation_view* view, const char* name, Numbers kind) {
  const View checked = checked_input(view, name, kind);
  if (element_count(checked) == 0) return checked;
  const auto order = memory_order(checked);
  int64_t span = 0;
  for (const int axis : std::span(order).first(checked.rank)) {
    const int64_t step = std::abs(checked.strides[axis]);
    if (checked.shape[axis] > 1 && step <= span) {
      refuse(name, " has stride ", checked.strides[axis], " along axis ", axis,
             ", so its elements may overlap; an output's must be distinct");
    }
    span += (checked.shape[axis] - 1) * step;
  }
  return checked;
}

void require_rank(const View& view, int rank, const char* name) {
  if (view.rank != rank) {
    refuse(name, " has shape ", shape_text(view), "; it needs ", rank,
           rank == 1 ? " axis" : " axes");
  }
}

void require_same_shape(const View& view, const char* name, const View& other,
                        const char* other_name) {
  if (!std::equal(view.shape, view.shape + view.rank, other.shape, other.shape + other.rank)) {
    refuse(name, " has shape ", shape_text(view), " and ", other_name, " has ", shape_text(other),
           "; they must be the same");
  }
}

int64_t element_count(const View& view) {
  return std::accumulate(view.shape, view.shape + view.rank, int64_t{1}, std::multiplies());
}

size_t byte_count(const View& view) {
  return element_count(view) * halation_type_size(view.type);
}

std::string shape_text(const View& view) {
  std::string text = "[";
  for (int axis = 0; axis < view.rank; ++axis) {
    text += axis > 0 ? ", " : "";
    text += std::to_string(view.shape[axis]);
  }
  return text + "]";
}

View dense_view(const void* data, int type, std::initializer_list<int64_t> shape) {
  return halation_dense_view(data, static_cast<halation_type>(type), HALATION_CPU,
                             static_cast<int32_t>(shape.size()), shape.begin());
}

View dense_like(const View& model, void* data, int type) {
  View dense = model;
  dense.data = data;
  dense.type = type;
  const auto order = memory_order(model);
  int64_t stride = 1;
  for (const int axis : std::span(order).first(model.rank)) {
    dense.strides[axis] = stride;
    stride *= model.shape[axis];
  }
  return dense;
}

View broadcast_like(const View& model, const View& element) {
  View repeated = model;
  repeated.data = element.data;
  repeated.type = element.type;
  std::ranges::fill(repeated.strides, 0);
  return repeated;
}

void* element_at(const View& view, int64_t offset) {
  // In integers, because a workspace query does this with null pointers.
  const uintptr_t address =
      reinterpret_cast<uintptr_t>(view.data) + (offset * halation_type_size(view.type));
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

View slice(View view, int axis, int64_t begin, int64_t count) {
  view.data = element_at(view, begin * view.strides[axis]);
  view.shape[axis] = count;
  return view;
}

View half_of(View view, int index, int type) {
  view.type = type;
  view.data = element_at(view, index);
  for (int64_t& stride : std::span(view.strides).first(view.rank)) stride *= 2;
  return view;
}

View complex_part(const View& view, int index) {
  return half_of(view, index, view.type == HALATION_C64 ? HALATION_F32 : HALATION_F64);
}

bool is_aligned(const void* data, size_t bytes) {
  return (reinterpret_cast<uintptr_t>(data) & (bytes - 1)) == 0;
}

bool overlaps(const View& first, const View& second) {
  for (const View* view : {&first, &second}) {
    if (view->data == nullptr || element_count(*view) == 0) return false;
  }
  const AddressRange a = address_range(first);
  const AddressRange b = address_range(second);
  return a.begin < b.end && b.begin < a.end;
}

bool same_elements(const View& first, const View& second) {
  if (first.data != second.data || first.type != second.type) return false;
  for (int axis = 0; axis < first.rank; ++axis) {
    if (first.shape[axis] > 1 && first.strides[axis] != second.strides[axis]) return false;
  }
  return true;
}

}  // namespace halation::detail

size_t halation_type_size(int32_t type) {
  return halation::contract::type_info(type).size;
}

const char* halation_type_name(int32_t type) {
  return halation::contract::type_info(type).name;
}

halation_view halation_dense_view(const void* data, halation_type type, halation_device device,
                                  int32_t rank, const int64_t* shape) {
  halation_view view{const_cast<void*>(data), type, device, rank, {}, {}};
  if (rank > HALATION_MAX_RANK) return view;
  uint64_t stride = 1;  // unsigned, so that an absurd shape wraps and is refused later
  for (int axis = rank - 1; axis >= 0; --axis) {
    view.shape[axis] = shape[axis];
    view.strides[axis] = static_cast<int64_t>(stride);
    stride *= shape[axis];
  }
  return view;
}
