#include "tests/support/stencil_checks.h"

#include <algorithm>
#include <cmath>

namespace halation::test {
namespace {

bool is_whole(Number value) {
  return value == std::floor(value);
}

template <class Window>
void require_within_bound(const Array& input, const Window& window, const Array& output,
                          const StencilOptions& options, const reference::Exact& exact,
                          Number weights, bool whole) {
  stencil(input, window, output, options,
          WithWorkspace(stencil_workspace(input, window, output, options, execution())));
  const bool integers = !reference::is_real(input.type) && !reference::is_real(output.type);
  const Number unit =
      input.type == HALATION_F64 || output.type == HALATION_F64 ? f64_unit : f32_unit;
  require_close(output, exact,
                integers && whole && is_whole(options.divisor) ? 0 : (weights + 16) * unit);
}

}  // namespace

Tensor cross(const Numbers& arm) {
  Tensor weights = Tensor::filled({5, 5}, 0);
  for (int index = 0; index < 5; ++index) {
    weights.values[10 + index] = weights.values[(5 * index) + 2] = arm[index];
  }
  return weights;
}

Array on_host(const Tensor& weights) {
  return {weights, HALATION_F64, {.device = HALATION_CPU}};
}

StencilOptions random_options(Random& random, const Shape& window) {
  StencilOptions options(borders[random.between(0, 5)], static_cast<double>(random.between(0, 99)));
  options.channels = random.pick({HALATION_CHANNELS_LAST, HALATION_CHANNELS_FIRST});
  options.convolve = random.one_in(3) ? 1 : 0;
  for (size_t axis = 0; axis < window.size(); ++axis) {
    if (random.one_in(3)) options.anchor[axis] = random.between(0, window[axis] - 1);
    if (random.one_in(3)) options.margin[axis] = random.between(0, 4);
  }
  return options;
}

halation_type random_input_type(Random& random) {
  if (random.one_in(2)) return random.pick({HALATION_U8, HALATION_F32});
  return random.pick({HALATION_I8, HALATION_U16, HALATION_I16, HALATION_U32, HALATION_I32,
                      HALATION_F16, HALATION_BF16, HALATION_F64});
}

void require_as_reference(const Tensor& image, const Array& input, const Tensor& weights,
                          const Array& output, const StencilOptions& options) {
  require_within_bound(input, on_host(weights), output, options,
                       reference::stencil(image, weights, options), std::ssize(weights.values),
                       std::ranges::all_of(weights.values, is_whole));
}

void require_as_reference(const Tensor& image, const Array& input, Filter filter,
                          const Array& output, const StencilOptions& options) {
  const bool gaussian = filter.kind == HALATION_FILTER_GAUSSIAN;
  // Every named sum is separable or a star, so its weights lie on three lines at most.
  const Number side = std::max(gaussian ? (8 * filter.parameter) + 2 : filter.parameter, 5.0);
  require_within_bound(input, filter, output, options,
                       reference::filter(image, filter.kind, filter.parameter, options), 3 * side,
                       !gaussian && filter.kind != HALATION_FILTER_SOBEL);
}

}  // namespace halation::test
