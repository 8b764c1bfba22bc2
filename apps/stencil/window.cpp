#include "apps/stencil/window.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace halation::apps {
namespace {

// Weights such as thirds do not add up to exactly 1.
constexpr double rounding_of_weights = 1e-6;

bool has_one_element(const Window& window) {
  const auto* const filter = std::get_if<Filter>(&window.form);
  if (filter == nullptr) return std::get<Array>(window.form).size() == 1;
  return filter->kind == HALATION_FILTER_GAUSSIAN ? 4 * filter->parameter < 0.5
                                                  : filter->parameter == 1;
}

double lowest(halation_type type) {
  return halation_type_name(type)[0] == 'u' ? 0 : -io::full_scale(type) - 1;
}

}  // namespace

Window window_of(const Array& weights) {
  const Array dense = weights.as(HALATION_F64);
  const auto zeros = std::ranges::count(dense.elements<double>(), 0);
  return {dense, static_cast<double>(dense.size() - zeros),
          dense.rank == 2 && dense.shape[0] == 1 ? 1 : dense.rank};
}

Gain::Gain(const Window& window, const StencilOptions& options)
    : fill_(options.border == HALATION_BORDER_INTERIOR ? options.fill : 0),
      is_single_(has_one_element(window)) {
  if (const auto* const weights = std::get_if<Array>(&window.form)) {
    positive_ = 0;
    for (const double weight : weights->elements<double>())
      (weight < 0 ? negative_ : positive_) += std::abs(weight);
    is_single_ = weights->size() - std::ranges::count(weights->elements<double>(), 0) == 1;
  } else {
    const auto axes = static_cast<double>(options.axes);
    const halation_filter_kind kind = std::get<Filter>(window.form).kind;
    switch (kind) {
      case HALATION_FILTER_SOBEL:
      case HALATION_FILTER_SOBEL_X:
      case HALATION_FILTER_SOBEL_Y: positive_ = negative_ = std::pow(4, axes - 1); break;
      case HALATION_FILTER_LAPLACE: positive_ = negative_ = 2 * axes; break;
      case HALATION_FILTER_LAPLACE4: positive_ = negative_ = 32 * axes / 12; break;
      case HALATION_FILTER_SHARPEN:
        negative_ = 2 * axes;
        positive_ = negative_ + 1;
        break;
      default: break;
    }
    is_magnitude_ = kind == HALATION_FILTER_SOBEL;
  }
  if (options.divisor < 0) std::swap(positive_, negative_);
  positive_ /= std::abs(options.divisor);
  negative_ /= std::abs(options.divisor);
}

bool Gain::is_one() const {
  return std::abs(positive_ - negative_ - 1) < rounding_of_weights;
}

halation_type Gain::holding(halation_type type) const {
  if (type > HALATION_I64) return type;
  // The kernels take integers of up to 32 bits.
  const halation_type read = type == HALATION_U64   ? HALATION_U32
                             : type == HALATION_I64 ? HALATION_I32
                                                    : type;
  double least = (lowest(read) * positive_) - (io::full_scale(read) * negative_);
  double most = (io::full_scale(read) * positive_) - (lowest(read) * negative_);
  if (is_magnitude_) {
    least = 0;
    most *= std::numbers::sqrt2;
  }
  const auto holds = [&](halation_type other) {
    const auto is_within = [&](double value) {
      return value >= lowest(other) - 0.5 && value < io::full_scale(other) + 0.5;
    };
    return halation_type_size(other) >= halation_type_size(type) && is_within(least) &&
           is_within(most) && is_within(fill_);
  };
  for (const halation_type other : {type, HALATION_U8, HALATION_I8, HALATION_U16, HALATION_I16,
                                    HALATION_U32, HALATION_I32, HALATION_I64, HALATION_U64}) {
    if (holds(other)) return other;
  }
  return std::isfinite(fill_) || halation_type_size(type) > 2 ? HALATION_F64 : HALATION_F32;
}

bool is_pointwise(const Window& window, const StencilOptions& options) {
  return options.steps == 0 || (has_one_element(window) && std::ranges::max(options.margin) == 0);
}

}  // namespace halation::apps
