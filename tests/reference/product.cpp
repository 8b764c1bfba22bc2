#include "tests/reference/product.h"

#include <algorithm>

namespace halation::reference {
namespace {

Complex element(const Tensor& tensor, int64_t item, int64_t row, int64_t column) {
  const Index& shape = tensor.shape;
  const auto within = [&](int64_t index, int axis) { return shape[axis] == 1 ? 0 : index; };
  const int64_t first =
      ((((within(item, 0) * shape[1]) + within(row, 1)) * shape[2]) + within(column, 2)) * shape[3];
  return {tensor.values[first], shape[3] == 2 ? tensor.values[first + 1] : 0};
}

Number size_of(Complex value) {
  return std::abs(value.real()) + std::abs(value.imag());
}

}  // namespace

Exact product(const Tensor& left, const Tensor& right, const std::optional<Tensor>& addend,
              Complex alpha, Complex beta) {
  const Index shape{std::max(left.shape[0], right.shape[0]), left.shape[1], right.shape[2],
                    left.shape[3]};
  Exact result{{shape, {}}, {shape, {}}};
  for_each_index({shape[0], shape[1], shape[2]}, [&](const Index& at) {
    Complex sum = 0;
    Number magnitude = 0;
    for (int64_t step = 0; step < left.shape[2]; ++step) {
      const Complex first = element(left, at[0], at[1], step);
      const Complex second = element(right, at[0], step, at[2]);
      sum += first * second;
      magnitude += size_of(first) * size_of(second);
    }
    sum *= alpha;
    magnitude *= size_of(alpha);
    if (addend && beta != Complex(0)) {
      const Complex added = element(*addend, at[0], at[1], at[2]);
      sum += beta * added;
      magnitude += size_of(beta) * size_of(added);
    }
    for (int64_t part = 0; part < shape[3]; ++part) {
      result.value.values.push_back(part == 0 ? sum.real() : sum.imag());
      result.magnitude.values.push_back(magnitude);
    }
  });
  return result;
}

}  // namespace halation::reference
