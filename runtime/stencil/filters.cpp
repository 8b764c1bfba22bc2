#include "runtime/stencil/filters.h"

#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "runtime/core/error.h"

namespace halation::detail::stencil {
namespace {

using Line = std::vector<double>;
using Spec = halation_filter_spec;

// Past this, Hermite's polynomials cancel to nothing that an f64 holds.
constexpr int64_t max_order = 32;

bool has_window(int kind) {
  return kind == HALATION_FILTER_BOX || kind >= HALATION_FILTER_MEDIAN;
}

bool has_parameters(int kind) {
  return has_window(kind) || kind == HALATION_FILTER_BINOMIAL || kind == HALATION_FILTER_GAUSSIAN;
}

int64_t checked_size(double parameter) {
  if (!(parameter >= 1) || parameter != std::floor(parameter)) {
    refuse("the filter's size is ", parameter, "; give a whole number from 1 up");
  }
  return checked_side(parameter);
}

double total(const Line& line) {
  return std::accumulate(line.begin(), line.end(), 0.0);
}

// `make` gets an axis and its parameter.
Weights along_each_axis(const Spec& filter, int axes,
                        const std::function<Line(int axis, double parameter)>& make) {
  if (filter.parameter_count != 1 && filter.parameter_count != axes) {
    refuse("the filter has ", filter.parameter_count,
           filter.kind == HALATION_FILTER_GAUSSIAN ? " sigmas" : " sizes", ", and the image ", axes,
           axes == 1 ? " axis" : " axes", "; give one for all, or one for each");
  }
  Weights weights;
  for (int axis = 0; axis < axes; ++axis) {
    weights.lines[axis] = make(axis, filter.parameters[filter.parameter_count == 1 ? 0 : axis]);
    weights.size[axis] = std::ssize(weights.lines[axis]);
  }
  return weights;
}

Weights alike(const Line& line, int axes) {
  return along_each_axis(spec_of(0, 0), axes, [&](int /*axis*/, double /*size*/) { return line; });
}

// Ones, in a box or under the footprint.
Weights window_of(const Spec& filter, int axes, WindowOp op) {
  Weights weights;
  if (filter.footprint == nullptr) {
    weights = along_each_axis(
        filter, axes, [](int /*axis*/, double size) { return Line(checked_size(size), 1); });
  } else {
    const View mask = checked_input(filter.footprint, "the footprint");
    if (mask.rank != axes) {
      refuse("the footprint has shape ", shape_text(mask), ", and the image ", axes,
             axes == 1 ? " axis" : " axes", "; it needs as many");
    }
    if (filter.parameter_count != 0) refuse("the filter has both a size and a footprint; give one");
    weights.values = read_values(mask, "the footprint");
    for (double& value : weights.values) value = value != 0 ? 1 : 0;
    if (total(weights.values) == 0) refuse("the footprint is empty: all its elements are 0");
    std::copy_n(mask.shape, axes, weights.size.begin());
  }
  weights.op = op;
  return weights;
}

double total(const Weights& weights) {
  double all = weights.values.empty() ? 1 : total(weights.values);
  for (const Line& line : weights.lines) all *= line.empty() ? 1 : total(line);
  return all;
}

Weights as_mean(Weights weights) {
  weights.divisor = total(weights);
  weights.may_round = true;
  return weights;
}

Line pascals_row(int64_t size) {
  // A longer one has more digits than an f64, so it is scaled to 1 in the middle.
  constexpr int64_t longest_whole = 57;
  Line row(size);
  if (size <= longest_whole) {
    row[0] = 1;
    for (int64_t level = 1; level < size; ++level) {
      for (int64_t index = level; index > 0; --index) row[index] += row[index - 1];
    }
    return row;
  }
  long double value = 1;
  for (int64_t index = size / 2; index < size; ++index) {
    row[index] = row[size - 1 - index] = static_cast<double>(value);
    value =
        value * static_cast<long double>(size - 1 - index) / static_cast<long double>(index + 1);
  }
  return row;
}

// The derivative's weights are Hermite's polynomial times the bell, over the bell's own sum.
Weights gaussian(const Spec& filter, int axes) {
  if (!(filter.truncate >= 0 && std::isfinite(filter.truncate))) {
    refuse("the Gaussian's truncation is ", filter.truncate, "; give a number of sigmas from 0 up");
  }
  double divisor = 1;
  Weights weights = along_each_axis(filter, axes, [&](int axis, double sigma) -> Line {
    if (!(sigma >= 0 && std::isfinite(sigma))) {
      refuse("the Gaussian's sigma is ", sigma, "; it must be a number from 0 up");
    }
    const int64_t order = filter.order[axis];
    if (order < 0 || order > max_order) {
      refuse("the Gaussian's order is ", order, "; give 0 to ", max_order);
    }
    if (sigma == 0) return {1};
    Line line(checked_side((2 * std::floor((filter.truncate * sigma) + 0.5)) + 1));
    const int64_t radius = std::ssize(line) / 2;
    double bells = 0;
    for (int64_t index = 0; index < std::ssize(line); ++index) {
      const long double at = static_cast<long double>(index - radius) / sigma;
      const long double bell = std::exp(-0.5L * at * at);
      long double before = 0, value = bell;
      for (int64_t degree = 0; degree < order; ++degree) {
        const long double next = (at * value) - (static_cast<long double>(degree) * before / sigma);
        before = std::exchange(value, next / sigma);
      }
      line[index] = static_cast<double>(value);
      bells += static_cast<double>(bell);
      if (!std::isfinite(line[index]))
        refuse("a sigma of ", sigma, " has no such derivative in f64");
    }
    divisor *= bells;
    return line;
  });
  weights.divisor = divisor;
  weights.may_round = true;
  return weights;
}

// `arm` along each axis through the centre, summed.
Weights star(const Line& arm, int axes, double centre = 0, double divisor = 1) {
  const int64_t side = std::ssize(arm);
  Weights weights{.values = Line(static_cast<size_t>(std::pow(side, axes))), .divisor = divisor};
  std::fill_n(weights.size.begin(), axes, side);
  const int64_t middle = std::ssize(weights.values) / 2;
  weights.values[middle] = centre;
  for (int64_t stride = 1; stride < std::ssize(weights.values); stride *= side) {
    for (int64_t index = 0; index < side; ++index) {
      weights.values[middle + ((index - (side / 2)) * stride)] += arm[index];
    }
  }
  return weights;
}

Weights sobel(int derivative_axis, int axes) {
  if (derivative_axis < 0) refuse("the sobel-y filter needs an image of two axes or more, not 1");
  Weights weights = alike({1, 2, 1}, axes);
  weights.lines[derivative_axis] = {-1, 0, 1};
  return weights;
}

Weights gradient_weights(int axes) {
  if (axes != 2) refuse("the sobel filter needs an image of two axes, not ", axes);
  Weights weights = alike({1, 1, 1}, axes);
  weights.op = WindowOp::gradient;
  return weights;
}

Weights ranked(const Spec& filter, int axes) {
  Weights weights = window_of(filter, axes, WindowOp::rank);
  Rank& rank = weights.rank = {filter.kind == HALATION_FILTER_MEDIAN ? 50 : filter.percentile, 0};
  if (filter.kind == HALATION_FILTER_RANK) {
    const auto asked = static_cast<double>(filter.rank);
    if (asked >= total(weights) || asked < -total(weights)) {
      refuse("the rank is ", filter.rank, ", and the window has ", total(weights), " elements");
    }
    rank = {filter.rank < 0 ? 100.0 : 0.0, filter.rank};
  }
  if (!(rank.percentile >= 0 && rank.percentile <= 100)) {
    refuse("the percentile is ", rank.percentile, "; it must be from 0 to 100");
  }
  if (rank == Rank{}) weights.op = WindowOp::minimum;
  if (rank.percentile == 100 && rank.offset >= -1) weights.op = WindowOp::maximum;
  return weights;
}

Weights in_two_steps(const Spec& filter, int axes, WindowOp first, Then then) {
  Weights weights = window_of(filter, axes, first);
  weights.then = then;
  return weights;
}

}  // namespace

Spec spec_of(int32_t kind, double parameter) {
  Spec filter = halation_filter_spec_defaults();
  filter.kind = kind;
  filter.parameter_count = 1;
  filter.parameters[0] = parameter;
  return filter;
}

int axes_of(const Spec& filter) {
  if (filter.parameter_count < 0 || filter.parameter_count > 3) {
    refuse("filter.parameter_count is ", filter.parameter_count, "; give 0 to 3");
  }
  if (filter.footprint != nullptr && !has_window(filter.kind)) {
    refuse("this filter takes no footprint; the box, the ranks and morphology do");
  }
  if (filter.footprint != nullptr) return filter.footprint->rank == 3 ? 3 : 0;
  return has_parameters(filter.kind) && filter.parameter_count > 1 ? filter.parameter_count : 0;
}

Weights filter_weights(const Spec& filter, int axes) {
  using enum WindowOp;
  switch (filter.kind) {
    case HALATION_FILTER_BOX: return as_mean(window_of(filter, axes, sum));
    case HALATION_FILTER_BINOMIAL:
      return as_mean(along_each_axis(
          filter, axes, [](int /*axis*/, double size) { return pascals_row(checked_size(size)); }));
    case HALATION_FILTER_GAUSSIAN: return gaussian(filter, axes);
    case HALATION_FILTER_SOBEL_X: return sobel(axes - 1, axes);
    case HALATION_FILTER_SOBEL_Y: return sobel(axes - 2, axes);
    case HALATION_FILTER_SOBEL: return gradient_weights(axes);
    case HALATION_FILTER_LAPLACE: return star({1, -2, 1}, axes);
    case HALATION_FILTER_SHARPEN: return star({-1, 2, -1}, axes, 1);
    case HALATION_FILTER_LAPLACE4: return star({-1, 16, -30, 16, -1}, axes, 0, 12);
    case HALATION_FILTER_MEDIAN:
    case HALATION_FILTER_RANK:
    case HALATION_FILTER_PERCENTILE: return ranked(filter, axes);
    case HALATION_FILTER_ERODE: return window_of(filter, axes, minimum);
    case HALATION_FILTER_DILATE: return window_of(filter, axes, maximum);
    case HALATION_FILTER_OPEN: return in_two_steps(filter, axes, minimum, Then::opposite);
    case HALATION_FILTER_CLOSE: return in_two_steps(filter, axes, maximum, Then::opposite);
    case HALATION_FILTER_WHITE_TOPHAT: return in_two_steps(filter, axes, minimum, Then::difference);
    case HALATION_FILTER_BLACK_TOPHAT: return in_two_steps(filter, axes, maximum, Then::difference);
    default: refuse("the filter's kind is ", filter.kind, ", which is no halation_filter_kind");
  }
}

}  // namespace halation::detail::stencil
