#include "tests/support/stencil_checks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

void require_as_reference(const Tensor& image, const Array& input, const Filter& filter,
                          const Array& output, const StencilOptions& options) {
  const bool gaussian = filter.kind == HALATION_FILTER_GAUSSIAN;
  double longest = filter.parameter;
  for (const double parameter : filter.each_axis) longest = std::max(longest, parameter);
  // Every named sum is separable or a star, so its weights lie on three lines at most.
  const Number side = std::max(gaussian ? (2 * filter.truncate * longest) + 2 : longest, 5.0);
  const Shape footprint = filter.footprint ? filter.footprint->view().extents() : Shape{};
  const Number weights = std::max<Number>(
      3 * side, std::reduce(footprint.begin(), footprint.end(), 1.0, std::multiplies()));
  require_within_bound(input, filter, output, options, reference::filter(image, filter, options),
                       weights, !gaussian && filter.kind != HALATION_FILTER_SOBEL);
}

Footprint Masks::add(const Tensor& mask) {
  auto& bytes = bytes_.emplace_back();
  for (const Number value : mask.values) bytes.push_back(static_cast<uint8_t>(value));
  return Footprint(View(bytes.data(), mask.shape));
}

Footprint Masks::random(Random& random, const Shape& shape) {
  Tensor mask = Tensor::filled(shape, 0);
  const int64_t chances = random.pick({2, 3, 12});
  for (Number& value : mask.values) value = random.one_in(chances) ? 0 : 7;
  mask.values[random.between(0, std::ssize(mask.values) - 1)] = 1;
  return add(mask);
}

void sprinkle(Random& random, Tensor& image, int64_t chances,
              std::initializer_list<Number> values) {
  for (Number& value : image.values) value = random.one_in(chances) ? random.pick(values) : value;
}

}  // namespace halation::test
