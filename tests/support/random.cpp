#include "tests/support/random.h"

#include <algorithm>
#include <numeric>

namespace halation::test {

int64_t Random::between(int64_t lowest, int64_t highest) {
  return std::uniform_int_distribution(lowest, highest)(engine_);
}

Tensor Random::tensor(const Shape& shape, halation_type type) {
  Tensor result = Tensor::filled(shape, 0);
  reference::with_type(type, [&]<class T>(T) {
    for (Number& value : result.values) {
      if constexpr (std::is_floating_point_v<T>) {
        value = std::uniform_real_distribution<T>(-100, 100)(engine_);
      } else if constexpr (std::is_integral_v<T>) {
        value = static_cast<T>(engine_());
      } else {
        value = static_cast<T>(std::uniform_real_distribution<float>(-100, 100)(engine_));
      }
    }
  });
  return result;
}

Tensor Random::integers(const Shape& shape, int64_t lowest, int64_t highest) {
  Tensor result = Tensor::filled(shape, 0);
  for (Number& value : result.values) value = static_cast<Number>(between(lowest, highest));
  return result;
}

Layout Random::dense_layout() {
  return {.edge = pick({Edge::start, Edge::end})};
}

Layout Random::layout(const Shape& shape) {
  Layout result = dense_layout();
  if (one_in(2)) return result;
  std::vector<size_t> fastest_first(shape.size());
  std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
  if (one_in(2)) std::ranges::shuffle(fastest_first, engine_);
  Shape strides(shape.size());
  int64_t stride = one_in(4) ? 2 : 1;
  for (const size_t axis : fastest_first) {
    strides[axis] = one_in(4) ? -stride : stride;
    stride *= std::max<int64_t>(1, shape[axis]) + (one_in(3) ? between(1, 4) : 0);
  }
  result.strides = strides;
  return result;
}

}  // namespace halation::test
