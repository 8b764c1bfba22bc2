// The references' arrays: dense, in C order, in a type that holds every element exactly.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "halation/core.h"

namespace halation::reference {

using Number = long double;
using Numbers = std::vector<Number>;
using Index = std::vector<int64_t>;

struct Tensor {
  Index shape;
  Numbers values;

  static Tensor filled(const Index& shape, Number value);
  [[nodiscard]] size_t offset(const Index& index) const;
  [[nodiscard]] Number at(const Index& index) const { return values[offset(index)]; }
};

// The exact result, and the sum of its terms' magnitudes, which scales any rounding error.
struct Exact {
  Tensor value, magnitude;
};

// In C order.
void for_each_index(const Index& shape, const std::function<void(const Index&)>& visit);

// GCC 12 has no _Float16 in C++ for arm64.
#ifdef __aarch64__
using Float16 = __fp16;
#else
using Float16 = _Float16;
#endif

// The upper half of an f32.
class BFloat16 {
 public:
  BFloat16() = default;
  explicit BFloat16(Number value);
  operator Number() const;

 private:
  uint16_t bits_;
};

// Calls `visit` with a zero of the element type.
template <class Visit>
auto with_type(int type, const Visit& visit) {
  switch (type) {
    case HALATION_U8: return visit(uint8_t{});
    case HALATION_I8: return visit(int8_t{});
    case HALATION_U16: return visit(uint16_t{});
    case HALATION_I16: return visit(int16_t{});
    case HALATION_U32: return visit(uint32_t{});
    case HALATION_I32: return visit(int32_t{});
    case HALATION_U64: return visit(uint64_t{});
    case HALATION_I64: return visit(int64_t{});
    case HALATION_F16: return visit(Float16{});
    case HALATION_BF16: return visit(BFloat16{});
    case HALATION_F32: return visit(float{});
    default: return visit(double{});
  }
}

inline bool is_real(int type) {
  return type == HALATION_F16 || type == HALATION_BF16 || type == HALATION_F32 ||
         type == HALATION_F64;
}

// Rounded to nearest with ties to even, and saturated. NaN becomes the integer 0.
Number stored(Number value, int type);

}  // namespace halation::reference
