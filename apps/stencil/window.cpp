#include "apps/stencil/window.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace halation::apps {
namespace {

// Weights such as thirds do not add up to exactly 1.
constexpr double rounding_of_weights = 1e-6;

// Along each axis, or one for all.
std::vector<double> sides_of(const Filter& filter) {
  std::vector<double> sides = filter.each_axis;
  if (filter.footprint) {
    for (const int64_t side : filter.footprint->view().extents()) {
      sides.push_back(static_cast<double>(side));
    }
  }
  for (double& side : sides) {
    if (filter.kind != HALATION_FILTER_GAUSSIAN) break;
    side = (2 * std::floor((filter.truncate * side) + 0.5)) + 1;
  }
  return sides.empty() ? std::vector{3.0} : sides;
}

bool has_one_element(const Window& window) {
  const auto* const filter = std::get_if<Filter>(&window.form);
  if (filter == nullptr) return std::get<Array>(window.form).size() == 1;
  return std::ranges::max(sides_of(*filter)) == 1;
}

// Whether each element lies in the windows that an opening takes of it, at the border too.
bool opens_from_below(const Filter& filter, const Window& window, const StencilOptions& options) {
  const auto is_odd = [](double side) { return std::fmod(side, 2) == 1; };
  return !has_border(options, HALATION_BORDER_CONSTANT) &&
         !std::holds_alternative<Array>(window.footprint) &&
         std::ranges::max(options.anchor) == HALATION_ANCHOR_CENTER &&
         std::ranges::all_of(sides_of(filter), is_odd);
}

double lowest_of(halation_type type) {
  return halation_type_name(type)[0] == 'u' ? 0 : -io::full_scale(type) - 1;
}

}  // namespace

Window Window::over(int axes) const {
  Window window = *this;
  auto* const filter = std::get_if<Filter>(&window.form);
  if (filter == nullptr) return window;
  if (!filter->order.empty() && std::ssize(filter->order) != axes) {
    fail("it has ", axes, " axes to filter, and --order needs a number for each");
  }
  if (const auto* const radius = std::get_if<double>(&footprint)) {
    filter->footprint = Footprint::disk(*radius, axes);
  } else if (const auto* const mask = std::get_if<Array>(&footprint)) {
    filter->footprint = Footprint(axes == 1 ? mask->as_vector().value_or(*mask) : *mask);
  }
  return window;
}

double Window::cost() const {
  if (const auto* const weights = std::get_if<Array>(&form)) {
    return static_cast<double>(weights->size() -
                               std::ranges::count(weights->elements<double>(), 0));
  }
  const auto& filter = std::get<Filter>(form);
  const double side = std::ranges::max(sides_of(filter));
  const bool is_rank = filter.kind == HALATION_FILTER_MEDIAN ||
                       filter.kind == HALATION_FILTER_RANK ||
                       filter.kind == HALATION_FILTER_PERCENTILE;
  if (is_rank) return std::min(side * side * side, 40 * side);
  if (filter.footprint) return 4 * side;
  return std::min(2 * side, filter.kind == HALATION_FILTER_GAUSSIAN ? 200.0 : 30.0);
}

Window window_of(const Array& weights) {
  return {weights.as(HALATION_F64), axes_of(weights)};
}

int axes_of(const Array& window) {
  return window.rank == 2 && window.shape[0] == 1 ? 1 : window.rank;
}

bool has_border(const StencilOptions& options, halation_border border) {
  if (options.border_count == 0) return options.border == border;
  return std::count(options.borders, options.borders + options.border_count, border) > 0;
}

void Gain::add(const Filter& filter, const Window& window, const StencilOptions& options) {
  const auto axes = static_cast<double>(options.axes);
  switch (filter.kind) {
    case HALATION_FILTER_SOBEL:
    case HALATION_FILTER_SOBEL_X:
    case HALATION_FILTER_SOBEL_Y: positive_ = negative_ = std::pow(4, axes - 1); break;
    case HALATION_FILTER_LAPLACE: positive_ = negative_ = 2 * axes; break;
    case HALATION_FILTER_LAPLACE4: positive_ = negative_ = 32 * axes / 12; break;
    case HALATION_FILTER_SHARPEN:
      negative_ = 2 * axes;
      positive_ = negative_ + 1;
      break;
    case HALATION_FILTER_WHITE_TOPHAT:
    case HALATION_FILTER_BLACK_TOPHAT:
      is_tophat_ = true;
      is_never_negative_ = opens_from_below(filter, window, options);
      break;
    default: break;
  }
  is_fractional_ = std::ranges::any_of(filter.order, [](int64_t order) { return order > 0; });
  if (is_tophat_ || is_fractional_) {
    negative_ = 1;
    is_single_ = false;
  }
  if (filter.kind == HALATION_FILTER_SOBEL) is_never_negative_ = is_magnitude_ = true;
}

Gain::Gain(const Window& window, const StencilOptions& options)
    : fill_(has_border(options, HALATION_BORDER_INTERIOR) ? options.fill : 0),
      is_single_(has_one_element(window)) {
  if (const auto* const weights = std::get_if<Array>(&window.form)) {
    positive_ = 0;
    for (const double weight : weights->elements<double>())
      (weight < 0 ? negative_ : positive_) += std::abs(weight);
    is_single_ = weights->size() - std::ranges::count(weights->elements<double>(), 0) == 1;
  } else {
    add(std::get<Filter>(window.form), window, options);
  }
  if (options.divisor < 0) std::swap(positive_, negative_);
  positive_ /= std::abs(options.divisor);
  negative_ /= std::abs(options.divisor);
}

bool Gain::is_one() const {
  return std::abs(positive_ - negative_ - 1) < rounding_of_weights;
}

bool Gain::holds(halation_type type, double lowest, double highest) const {
  const double least = is_never_negative_ ? 0 : (lowest * positive_) - (highest * negative_);
  const double most =
      ((highest * positive_) - (lowest * negative_)) * (is_magnitude_ ? std::numbers::sqrt2 : 1);
  const auto is_within = [&](double value) {
    // The largest i64 is 2^63 as a double, and adding a half does not change that.
    return value >= lowest_of(type) - 0.5 &&
           (value <= io::full_scale(type) || value < io::full_scale(type) + 0.5);
  };
  return is_within(least) && is_within(most) && is_within(fill_);
}

halation_type Gain::holding(halation_type type) const {
  if (type > HALATION_I64) return type;
  if (is_fractional_) return halation_type_size(type) > 2 ? HALATION_F64 : HALATION_F32;
  // Nothing is wider than these, whose values are mostly small.
  const halation_type read = type == HALATION_U64   ? HALATION_U32
                             : type == HALATION_I64 ? HALATION_I32
                                                    : type;
  for (const halation_type other : {type, HALATION_U8, HALATION_I8, HALATION_U16, HALATION_I16,
                                    HALATION_U32, HALATION_I32, HALATION_I64, HALATION_U64}) {
    if (halation_type_size(other) >= halation_type_size(type) &&
        holds(other, lowest_of(read), io::full_scale(read))) {
      return other;
    }
  }
  return std::isfinite(fill_) || halation_type_size(type) > 2 ? HALATION_F64 : HALATION_F32;
}

bool is_pointwise(const Window& window, const StencilOptions& options) {
  return options.steps == 0 || (has_one_element(window) && std::ranges::max(options.margin) == 0);
}

}  // namespace halation::apps
