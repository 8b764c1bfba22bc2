#include "tests/reference/stencil.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <ranges>

namespace halation::reference {
namespace {

using Options = halation_stencil_options;

struct Value {
  Number value = 0, magnitude = 0;
};

// Takes the nonzero weights, and the elements under them.
using Fold = std::function<Value(const Numbers& weights, Numbers& elements)>;

// Steps back into [0, extent) one reflection or wrap at a time. Nothing stands for the fill value.
std::optional<int64_t> border_index(int64_t index, int64_t extent, int border) {
  while (index < 0 || index >= extent) {
    const bool before = index < 0;
    switch (border) {
      case HALATION_BORDER_EDGE: return before ? 0 : extent - 1;
      case HALATION_BORDER_SYMMETRIC: index = before ? -1 - index : (2 * extent) - 1 - index; break;
      case HALATION_BORDER_REFLECT101:
        if (extent == 1) return 0;
        index = before ? -index : (2 * extent) - 2 - index;
        break;
      case HALATION_BORDER_WRAP: index += before ? extent : -extent; break;
      default: return std::nullopt;
    }
  }
  return index;
}

size_t image_axes(const Tensor& input, size_t window_axes, const Options& options) {
  if (options.along_count != 0) return options.along_count;
  if (options.axes != 0) return options.axes;
  return window_axes == 3 ? 3 : std::min<size_t>(input.shape.size(), 2);
}

// What a fold does with a window decides what alpha and a skipped NaN mean to it.
enum class Kind { blur, order, difference };

Value scaled(Value value, Number factor) {
  return {value.value * factor, value.magnitude * std::abs(factor)};
}

Number total(const Numbers& numbers) {
  return std::reduce(numbers.begin(), numbers.end());
}

Value without_nan(Kind kind, const Fold& fold, const Numbers& weights, const Numbers& elements) {
  Numbers kept_weights, kept;
  for (size_t tap = 0; tap < weights.size(); ++tap) {
    if (std::isnan(elements[tap])) continue;
    kept_weights.push_back(weights[tap]);
    kept.push_back(elements[tap]);
  }
  if (kept.empty()) return {std::numeric_limits<Number>::quiet_NaN()};
  return scaled(fold(kept_weights, kept),
                kind == Kind::blur ? total(weights) / total(kept_weights) : 1);
}

struct Pixel {
  Number value, alpha;
};

Value alpha_under(Kind kind, const Fold& fold, const Numbers& weights, Numbers alphas, Pixel own) {
  if (kind == Kind::difference) return {own.alpha, own.alpha};
  const Number alpha = kind == Kind::order ? fold(weights, alphas).value
                                           : std::inner_product(weights.begin(), weights.end(),
                                                                alphas.begin(), 0.0L) /
                                                 total(weights);
  return {alpha, alpha};
}

Value colour_under(Kind kind, const Fold& fold, Numbers weights, Numbers& colours,
                   const Numbers& alphas, Pixel own, bool is_straight) {
  const Number alpha = alpha_under(kind, fold, weights, alphas, own).value;
  if (alpha == 0 && (is_straight || kind == Kind::difference)) return {own.value};
  for (size_t tap = 0; tap < weights.size(); ++tap) {
    if (alphas[tap] == 0) colours[tap] = kind == Kind::difference ? own.value : 0;
    if (kind == Kind::blur && is_straight) weights[tap] *= alphas[tap] / alpha;
  }
  return fold(weights, colours);
}

// With alpha, the options must give both of its scales.
Exact over_windows(const Tensor& input, Tensor window, const Options& options, Kind kind,
                   const Fold& fold) {
  const size_t rank = input.shape.size();
  const size_t axes = image_axes(input, window.shape.size(), options);
  const size_t first =
      rank - axes - (rank > axes && options.channels == HALATION_CHANNELS_LAST ? 1 : 0);
  std::vector<size_t> along(axes);
  std::vector<int> borders(axes);
  for (size_t axis = 0; axis < axes; ++axis) {
    along[axis] = options.along_count == 0 ? first + axis : (options.along[axis] + rank) % rank;
    borders[axis] = options.border_count == 0 ? options.border : options.borders[axis];
  }
  window.shape.insert(window.shape.begin(), axes - window.shape.size(), 1);

  Numbers weights;
  std::vector<Index> offsets;
  for_each_index(window.shape, [&](const Index& tap) {
    if (window.at(tap) == 0) return;
    weights.push_back(window.at(tap));
    Index& offset = offsets.emplace_back(axes);
    for (size_t axis = 0; axis < axes; ++axis) {
      const int64_t anchor =
          options.anchor[axis] < 0 ? window.shape[axis] / 2 : options.anchor[axis];
      offset[axis] = options.convolve != 0 ? anchor - tap[axis] : tap[axis] - anchor;
    }
  });

  Exact result{Tensor::filled(input.shape, 0), Tensor::filled(input.shape, 0)};
  Index source;
  Numbers elements, alphas;
  const bool has_alpha = options.alpha != HALATION_ALPHA_NONE;
  const size_t channel = options.channels == HALATION_CHANNELS_LAST ? rank - 1 : first - 1;
  const auto alpha_at = [&](Index index) {
    index[channel] = input.shape[channel] - 1;
    return input.at(index);
  };
  const auto result_at = [&](const Index& index, bool is_filled) -> Value {
    const bool is_alpha = has_alpha && index[channel] + 1 == input.shape[channel];
    if (is_filled) return {is_alpha ? options.output_opaque : options.fill};
    if (options.nan_rule == HALATION_NAN_SKIP) return without_nan(kind, fold, weights, elements);
    if (!has_alpha) return fold(weights, elements);
    const Pixel own{input.at(index), alpha_at(index)};
    if (is_alpha)
      return scaled(alpha_under(kind, fold, weights, alphas, own),
                    options.output_opaque / options.opaque);
    return colour_under(kind, fold, weights, elements, alphas, own,
                        options.alpha == HALATION_ALPHA_STRAIGHT);
  };
  for_each_index(input.shape, [&](const Index& index) {
    bool leaves = false;
    for (size_t axis = 0; axis < axes; ++axis) {
      const int64_t at = index[along[axis]];
      leaves |= borders[axis] == HALATION_BORDER_INTERIOR &&
                std::min(at, input.shape[along[axis]] - 1 - at) < options.margin[axis];
    }
    source = index;
    elements.clear();
    alphas.clear();
    for (const Index& offset : offsets) {
      bool outside = false;
      for (size_t axis = 0; axis < axes; ++axis) {
        const auto at = border_index(index[along[axis]] + offset[axis], input.shape[along[axis]],
                                     borders[axis]);
        source[along[axis]] = at.value_or(0);
        outside |= !at;
        leaves |= !at && borders[axis] == HALATION_BORDER_INTERIOR;
      }
      elements.push_back(outside ? options.fill : input.at(source));
      if (has_alpha) alphas.push_back(outside ? options.opaque : alpha_at(source));
    }
    const Value found = result_at(index, leaves);
    result.value.values[input.offset(index)] = found.value;
    result.magnitude.values[input.offset(index)] = found.magnitude;
  });
  return result;
}

Value weighted_sum(const Numbers& weights, const Numbers& elements, Number divisor) {
  Value sum;
  for (size_t tap = 0; tap < weights.size(); ++tap) {
    sum.value += weights[tap] * elements[tap];
    sum.magnitude += std::abs(weights[tap] * elements[tap]);
  }
  return {sum.value / divisor, sum.magnitude / std::abs(divisor)};
}

Exact sum_over(const Tensor& input, const Tensor& weights, Number divisor, const Options& options) {
  const Kind kind = std::ranges::min(weights.values) * std::ranges::max(weights.values) < 0
                        ? Kind::difference
                        : Kind::blur;
  return over_windows(input, weights, options, kind,
                      [&](const Numbers& nonzero, Numbers& elements) {
                        return weighted_sum(nonzero, elements, divisor * options.divisor);
                      });
}

Value order_statistic(const Filter& named, Numbers& elements) {
  if (std::ranges::any_of(elements, [](Number element) { return std::isnan(element); })) {
    return {std::numeric_limits<Number>::quiet_NaN()};
  }
  const int64_t count = std::ssize(elements);
  int64_t rank = named.rank < 0 ? count + named.rank : named.rank;
  if (named.kind == HALATION_FILTER_ERODE) rank = 0;
  if (named.kind == HALATION_FILTER_DILATE) rank = count - 1;
  if (named.kind == HALATION_FILTER_MEDIAN) rank = count / 2;
  if (named.kind == HALATION_FILTER_PERCENTILE)
    rank = static_cast<int64_t>(static_cast<double>(count) * named.percentile / 100);
  const auto chosen = elements.begin() + std::clamp<int64_t>(rank, 0, count - 1);
  std::ranges::nth_element(elements, chosen);
  return {*chosen};
}

// The eight neighbours, row by row.
Value gradient_length(const Numbers& /*ones*/, Numbers& e) {
  const Value x = weighted_sum({-1, 1, -2, 2, -1, 1}, {e[0], e[2], e[3], e[4], e[5], e[7]}, 1);
  const Value y = weighted_sum({-1, -2, -1, 1, 2, 1}, {e[0], e[1], e[2], e[5], e[6], e[7]}, 1);
  return {std::sqrt((x.value * x.value) + (y.value * y.value)), x.magnitude + y.magnitude};
}

Number parameter_along(const Filter& named, size_t axis) {
  if (named.each_axis.empty()) return named.parameter;
  return named.each_axis[named.each_axis.size() == 1 ? 0 : axis];
}

// A derivative of a polynomial times the bell is another such, whose coefficients follow by the
// product rule. It is a convolution's, so x runs backwards.
Numbers gaussian_line(Number sigma, int64_t order, Number truncate) {
  if (sigma == 0) return {1};
  Numbers polynomial{1};
  for (int64_t taken = 0; taken < order; ++taken) {
    Numbers next(polynomial.size() + 1);
    for (size_t power = 0; power < polynomial.size(); ++power) {
      if (power > 0) next[power - 1] += static_cast<Number>(power) * polynomial[power];
      next[power + 1] -= polynomial[power] / (sigma * sigma);
    }
    polynomial = next;
  }
  const int radius = static_cast<int>(std::floor((truncate * sigma) + 0.5));
  Numbers line;
  Number bells = 0;
  for (int x = radius; x >= -radius; --x) {
    const Number bell = std::exp(-Number(x) * x / (2 * sigma * sigma));
    Number factor = 0;
    for (const Number coefficient : std::views::reverse(polynomial))
      factor = (factor * x) + coefficient;
    line.push_back(factor * bell);
    bells += bell;
  }
  for (Number& weight : line) weight /= bells;
  return line;
}

// The weights of a blur, and the ones of any other filter that has a size.
Tensor window_of(const Filter& named, size_t axes) {
  if (named.footprint) {
    const View& mask = named.footprint->view();
    Tensor window = Tensor::filled({mask.shape, mask.shape + mask.rank}, 0);
    const auto* next = static_cast<const uint8_t*>(mask.data);
    for (Number& value : window.values) value = *next++ != 0 ? 1 : 0;
    return window;
  }
  std::vector<Numbers> lines(axes, {1});
  for (size_t axis = 0; axis < axes; ++axis) {
    const Number parameter = parameter_along(named, axis);
    if (named.kind == HALATION_FILTER_GAUSSIAN) {
      lines[axis] =
          gaussian_line(parameter, named.order.empty() ? 0 : named.order[axis], named.truncate);
      continue;
    }
    for (int taken = 1; taken < parameter; ++taken) {
      lines[axis].push_back(named.kind == HALATION_FILTER_BINOMIAL
                                ? lines[axis].back() * (parameter - taken) / taken
                                : 1);
    }
  }
  return outer_product(lines);
}

Exact in_two_steps(const Tensor& input, Filter named, const Options& options) {
  const halation_filter_kind kind = named.kind;
  const bool opens = kind == HALATION_FILTER_OPEN || kind == HALATION_FILTER_WHITE_TOPHAT;
  Exact result{input, {}};
  for (const bool erodes : {opens, !opens}) {
    Options step = options;
    if (!erodes) step.convolve = options.convolve != 0 ? 0 : 1;
    named.kind = erodes ? HALATION_FILTER_ERODE : HALATION_FILTER_DILATE;
    result = filter(result.value, named, step);
  }
  if (kind == HALATION_FILTER_OPEN || kind == HALATION_FILTER_CLOSE) return result;
  for (size_t at = 0; at < input.values.size(); ++at) {
    Number& value = result.value.values[at];
    value = opens ? input.values[at] - value : value - input.values[at];
    result.magnitude.values[at] = std::abs(value);
  }
  return result;
}

// `arm` along each axis through the centre, summed.
Tensor star(const Numbers& arm, size_t axes, Number centre = 0) {
  Tensor weights = Tensor::filled(Index(axes, std::ssize(arm)), 0);
  weights.values[weights.values.size() / 2] = centre;
  for (size_t axis = 0; axis < axes; ++axis) {
    Index index(axes, std::ssize(arm) / 2);
    for (index[axis] = 0; index[axis] < std::ssize(arm); ++index[axis]) {
      weights.values[weights.offset(index)] += arm[index[axis]];
    }
  }
  return weights;
}

}  // namespace

Tensor outer_product(const std::vector<Numbers>& lines) {
  Tensor product;
  for (const Numbers& line : lines) product.shape.push_back(std::ssize(line));
  for_each_index(product.shape, [&](const Index& index) {
    Number& weight = product.values.emplace_back(1);
    for (size_t axis = 0; axis < lines.size(); ++axis) weight *= lines[axis][index[axis]];
  });
  return product;
}

Exact stencil(const Tensor& input, const Tensor& weights, const Options& options) {
  return sum_over(input, weights, 1, options);
}

Exact filter(const Tensor& input, const Filter& named, const Options& options) {
  const int kind = named.kind;
  const size_t given = named.footprint ? named.footprint->view().rank : named.each_axis.size();
  const bool says_axes = given > 1 && options.axes == 0 && options.along_count == 0;
  const size_t axes = says_axes ? given : image_axes(input, 0, options);
  switch (kind) {
    case HALATION_FILTER_GAUSSIAN: return sum_over(input, window_of(named, axes), 1, options);
    case HALATION_FILTER_BOX:
    case HALATION_FILTER_BINOMIAL: {
      const Tensor weights = window_of(named, axes);
      return sum_over(input, weights, total(weights.values), options);
    }
    case HALATION_FILTER_OPEN:
    case HALATION_FILTER_CLOSE:
    case HALATION_FILTER_WHITE_TOPHAT:
    case HALATION_FILTER_BLACK_TOPHAT: return in_two_steps(input, named, options);
    case HALATION_FILTER_SOBEL_X:
    case HALATION_FILTER_SOBEL_Y: {
      std::vector<Numbers> lines(axes, {1, 2, 1});
      lines[axes - (kind == HALATION_FILTER_SOBEL_X ? 1 : 2)] = {-1, 0, 1};
      return sum_over(input, outer_product(lines), 1, options);
    }
    case HALATION_FILTER_SOBEL:
      return over_windows(input, {{3, 3}, {1, 1, 1, 1, 0, 1, 1, 1, 1}}, options, Kind::difference,
                          gradient_length);
    case HALATION_FILTER_LAPLACE: return sum_over(input, star({1, -2, 1}, axes), 1, options);
    case HALATION_FILTER_SHARPEN: return sum_over(input, star({-1, 2, -1}, axes, 1), 1, options);
    case HALATION_FILTER_LAPLACE4:
      return sum_over(input, star({-1, 16, -30, 16, -1}, axes), 12, options);
    default:
      return over_windows(
          input, window_of(named, axes), options, Kind::order,
          [&](const Numbers&, Numbers& elements) { return order_statistic(named, elements); });
  }
}

}  // namespace halation::reference
