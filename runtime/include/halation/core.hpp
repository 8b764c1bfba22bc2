// Views, errors and execution settings: a header-only C++17 layer over core.h.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "halation/core.h"

namespace halation {

class Error : public std::runtime_error {
 public:
  Error(halation_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] halation_status status() const { return status_; }

 private:
  halation_status status_;
};

// Turns a status of the C API into an exception.
inline void check(halation_status status) {
  if (status != HALATION_OK) throw Error(status, halation_last_error());
}

template <class T>
constexpr halation_type type_of() {
  using Plain = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<Plain, float>) {
    return HALATION_F32;
  } else if constexpr (std::is_same_v<Plain, double>) {
    return HALATION_F64;
  } else if constexpr (std::is_same_v<Plain, std::complex<float>>) {
    return HALATION_C64;
  } else if constexpr (std::is_same_v<Plain, std::complex<double>>) {
    return HALATION_C128;
  } else {
    static_assert(std::is_integral_v<Plain> && sizeof(Plain) <= 8, "not an element type");
    constexpr bool is_signed = std::is_signed_v<Plain>;
    if (sizeof(Plain) == 1) return is_signed ? HALATION_I8 : HALATION_U8;
    if (sizeof(Plain) == 2) return is_signed ? HALATION_I16 : HALATION_U16;
    if (sizeof(Plain) == 4) return is_signed ? HALATION_I32 : HALATION_U32;
    return is_signed ? HALATION_I64 : HALATION_U64;
  }
}

// The type that halation_type_name() calls so.
inline halation_type type_named(const std::string& name) {
  for (int32_t type = HALATION_U8; halation_type_name(type) != nullptr; ++type) {
    if (name == halation_type_name(type)) return static_cast<halation_type>(type);
  }
  throw Error(HALATION_UNSUPPORTED, name + " is no halation_type");
}

using Shape = std::vector<int64_t>;

// A halation_view with constructors. It borrows memory, and is cheap to copy.
class View : public halation_view {
 public:
  View() : halation_view{} {}
  View(const halation_view& view) : halation_view(view) {}

  // Dense, in C order.
  View(const void* first, halation_type element, const Shape& extents,
       halation_device where = HALATION_CPU)
      : halation_view(halation_dense_view(first, element, where,
                                          static_cast<int32_t>(extents.size()), extents.data())) {
    if (extents.size() > HALATION_MAX_RANK) refuse("a view has at most 8 axes");
  }

  template <class T>
  View(T* first, const Shape& extents, halation_device where = HALATION_CPU)
      : View(first, type_of<T>(), extents, where) {}

  // With strides, counted in elements.
  template <class T>
  View(T* first, const Shape& extents, const Shape& steps, halation_device where = HALATION_CPU)
      : View(first, extents, where) {
    if (steps.size() != extents.size()) refuse("a view needs one stride for each axis");
    for (int axis = 0; axis < rank; ++axis) strides[axis] = steps[axis];
  }

  template <class T>
  View(const std::vector<T>& values) : View(values.data(), {static_cast<int64_t>(values.size())}) {}

  [[nodiscard]] Shape extents() const { return {shape, shape + rank}; }

  // Indices [begin, begin + count) along one axis.
  [[nodiscard]] View slice(int axis, int64_t begin, int64_t count) const {
    check_axis(axis);
    if (begin < 0 || count < 0 || count > shape[axis] - begin) refuse("the slice leaves the view");
    View part = advanced(count == 0 ? 0 : begin * strides[axis]);
    part.shape[axis] = count;
    return part;
  }

  [[nodiscard]] View reversed(int axis) const {
    check_axis(axis);
    View flipped = advanced(shape[axis] == 0 ? 0 : (shape[axis] - 1) * strides[axis]);
    flipped.strides[axis] = -strides[axis];
    return flipped;
  }

  [[nodiscard]] View transposed(int first = 0, int second = 1) const {
    check_axis(first);
    check_axis(second);
    View swapped = *this;
    std::swap(swapped.shape[first], swapped.shape[second]);
    std::swap(swapped.strides[first], swapped.strides[second]);
    return swapped;
  }

 private:
  [[noreturn]] static void refuse(const std::string& why) {
    throw Error(HALATION_INVALID_ARGUMENT, why);
  }

  void check_axis(int axis) const {
    if (axis < 0 || axis >= rank) {
      refuse("axis " + std::to_string(axis) + " is not one of the view's " + std::to_string(rank));
    }
  }

  [[nodiscard]] View advanced(int64_t elements) const {
    View moved = *this;
    if (data != nullptr) {
      moved.data =
          static_cast<char*>(data) + (elements * static_cast<int64_t>(halation_type_size(type)));
    }
    return moved;
  }
};

struct Execution : halation_execution {
  Execution() : halation_execution(halation_execution_defaults()) {}
};

// Runs on the GPU, on a cudaStream_t or CUstream of the current context.
inline Execution on_cuda(void* stream = nullptr) {
  Execution execution;
  execution.device = HALATION_CUDA;
  execution.cuda_stream = stream;
  return execution;
}

inline bool cuda_available() {
  return halation_check_cuda() == HALATION_OK;
}

inline void copy(const View& input, const View& output, const Execution& execution = {}) {
  check(halation_copy(&input, &output, &execution));
}

inline size_t copy_workspace(const View& input, const View& output,
                             const Execution& execution = {}) {
  size_t bytes = 0;
  check(halation_copy_workspace(&input, &output, &execution, &bytes));
  return bytes;
}

}  // namespace halation
