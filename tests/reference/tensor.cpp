#include "tests/reference/tensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace halation::reference {

Tensor Tensor::filled(const Index& shape, Number value) {
  return {shape, Numbers(std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()),
                         value)};
}

size_t Tensor::offset(const Index& index) const {
  int64_t position = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    position = (position * shape[axis]) + index[axis];
  }
  return position;
}

BFloat16::BFloat16(Number value) {
  if (std::isnormal(value)) {
    const int last_place = std::max(std::ilogb(value), -126) - 7;
    value = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
  }
  bits_ = static_cast<uint16_t>(std::bit_cast<uint32_t>(static_cast<float>(value)) >> 16);
}

BFloat16::operator Number() const {
  return std::bit_cast<float>(uint32_t{bits_} << 16);
}

void for_each_index(const Index& shape, const std::function<void(const Index&)>& visit) {
  if (std::ranges::count(shape, 0) > 0) return;
  Index index(shape.size());
  for (;;) {
    visit(index);
    size_t axis = shape.size();
    while (axis > 0 && ++index[axis - 1] == shape[axis - 1]) index[--axis] = 0;
    if (axis == 0) return;
  }
}

Number stored(Number value, int type) {
  return with_type(type, [&]<class T>(T) -> Number {
    if (is_real(type)) return static_cast<T>(value);
    if (std::isnan(value)) return 0;
    return std::clamp<Number>(std::nearbyint(value), std::numeric_limits<T>::lowest(),
                              std::numeric_limits<T>::max());
  });
}

}  // namespace halation::reference
