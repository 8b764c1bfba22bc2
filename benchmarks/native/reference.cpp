// The tests' scalar references, for the harness to call. Every view is dense f64.
#include <algorithm>

#include "tests/reference/count.h"
#include "tests/reference/product.h"
#include "tests/reference/reduce.h"
#include "tests/reference/stencil.h"

namespace {

namespace reference = halation::reference;

reference::Tensor read(const halation_view* view) {
  auto tensor = reference::Tensor::filled({view->shape, view->shape + view->rank}, 0);
  std::copy_n(static_cast<const double*>(view->data), tensor.values.size(), tensor.values.begin());
  return tensor;
}

void write(const reference::Exact& result, const halation_view* view) {
  std::ranges::transform(result.value.values, static_cast<double*>(view->data),
                         [](reference::Number value) { return static_cast<double>(value); });
}

}  // namespace

extern "C" {

HALATION_API void reference_stencil(const halation_view* input, const halation_view* weights,
                                    const halation_view* output) {
  write(reference::stencil(read(input), read(weights), halation_stencil_defaults()), output);
}

// `filter` holds the kind and the parameter.
HALATION_API void reference_filter(const halation_view* input, const halation_view* filter,
                                   const halation_view* output) {
  const auto* numbers = static_cast<const double*>(filter->data);
  write(reference::filter(read(input), {static_cast<halation_filter_kind>(numbers[0]), numbers[1]},
                          halation_stencil_defaults()),
        output);
}

// `request` holds the op and the axis.
HALATION_API void reference_reduce(const halation_view* input, const halation_view* request,
                                   const halation_view* output) {
  const auto* numbers = static_cast<const double*>(request->data);
  halation_reduce_options options = halation_reduce_defaults();
  options.op = static_cast<int32_t>(numbers[0]);
  options.axes[options.axis_count++] = static_cast<int32_t>(numbers[1]);
  const auto [values, indices] = reference::reduce(read(input), options);
  write(options.op == HALATION_REDUCE_ARGMAX ? reference::Exact{indices, {}} : values, output);
}

HALATION_API void reference_product(const halation_view* left, const halation_view* right,
                                    const halation_view* output) {
  write(reference::product(read(left), read(right), std::nullopt, 1, 0), output);
}

HALATION_API void reference_count(const halation_view* x, const halation_view* y,
                                  const halation_view* attribute, const halation_view* value,
                                  const halation_view* area, const halation_view* bins) {
  const auto thresholds = reference::look_up(read(area), read(x).values, read(y).values);
  for (const auto& [bin, events] :
       reference::count(read(attribute).values, read(value).values, thresholds, HALATION_GT)) {
    static_cast<double*>(bins->data)[static_cast<size_t>(bin)] = static_cast<double>(events);
  }
}

HALATION_API void reference_count_pixels(const halation_view* image, const halation_view* level,
                                         const halation_view* total) {
  const reference::Numbers values = read(image).values;
  reference::Counts counts =
      reference::count(reference::Numbers(values.size()), values,
                       reference::Numbers(values.size(), read(level).values[0]), HALATION_GT);
  *static_cast<double*>(total->data) = static_cast<double>(counts[0]);
}

}  // extern "C"
