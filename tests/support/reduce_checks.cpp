#include "tests/support/reduce_checks.h"

#include <cmath>

#include "tests/reference/reduce.h"

namespace halation::test {
namespace {

bool is_product(int op) {
  return op == HALATION_REDUCE_PROD || op == HALATION_REDUCE_PROD_NONZERO;
}

bool is_arg(int op) {
  return op == HALATION_REDUCE_ARGMIN || op == HALATION_REDUCE_ARGMAX;
}

// The bounds of docs/reference/reduce.md.
Number error_bound(const ReduceOptions& options, Number length) {
  if (has_indices(options.op)) return options.alpha == 1 && options.beta == 0 ? 0 : 4 * f64_unit;
  if (is_spread(options.op)) return 0x1p-28;
  return is_product(options.op) ? (length + 4) * f64_unit : 0x1p-40;
}

}  // namespace

bool has_indices(int op) {
  return op == HALATION_REDUCE_MIN || op == HALATION_REDUCE_MAX || op == HALATION_REDUCE_ABSMAX;
}

bool is_spread(int op) {
  return op == HALATION_REDUCE_VAR || op == HALATION_REDUCE_STD;
}

Tensor tensor_for(Random& random, const Shape& shape, halation_type type, int op) {
  Tensor tensor = random.tensor(shape, type);
  const bool ties = (has_indices(op) || is_arg(op)) && random.one_in(2);
  const int64_t rarity = random.pick({2, 30, 1000});
  for (Number& value : tensor.values) {
    if (ties) value = std::fmod(std::trunc(value), 3);
    if (!is_product(op)) continue;
    const Number sign = std::copysign(Number{1}, value);
    value = reference::is_real(type) ? sign * std::exp2(value / 400 * (random.one_in(2) ? 1 : -1))
            : random.one_in(rarity)  ? std::fmod(value, 4)
                                     : sign;
    value = reference::stored(random.one_in(50 * rarity) ? 0 : value, type);
  }
  return tensor;
}

void require_as_reference(const Tensor& tensor, const Array& input, const Array& output,
                          ReduceOptions options, const Array* indices) {
  const Numbers previous = options.beta == 0 ? Numbers() : output.read();
  options.indices = indices;
  reduce(input, output, options,
         WithWorkspace(reduce_workspace(input, output, options, execution())));

  const bool integers = !reference::is_real(input.type) && !reference::is_real(output.type) &&
                        options.op != HALATION_REDUCE_NORM2 && !is_spread(options.op) &&
                        options.alpha == std::trunc(options.alpha) &&
                        options.beta == std::trunc(options.beta);
  const auto [values, positions] = reference::reduce(tensor, options, previous, integers);
  const reference::Exact exact_positions{positions, positions};
  if (is_arg(options.op)) {
    require_close(output, exact_positions, 0);
    return;
  }
  const Number length = static_cast<Number>(tensor.values.size()) / positions.values.size();
  require_close(output, values, error_bound(options, length));
  if (indices != nullptr) require_close(*indices, exact_positions, 0);
}

}  // namespace halation::test
