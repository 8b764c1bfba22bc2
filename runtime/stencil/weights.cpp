#include "runtime/stencil/weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "halation/stencil.h"
#include "runtime/core/copy.h"
#include "runtime/core/error.h"

namespace halation::detail::stencil {
namespace {

using Line = std::vector<double>;

Line read_values(const View& view) {
  if (view.device != HALATION_CPU) refuse("weights are on the GPU; they must be on the host");
  const auto fits = [](int64_t side) { return side >= 1 && side <= HALATION_MAX_WINDOW; };
  if (!std::all_of(view.shape, view.shape + view.rank, fits)) {
    refuse("weights have shape ", shape_text(view), "; each side must be 1 to ",
           HALATION_MAX_WINDOW);
  }
  if (view.data == nullptr) refuse("weights.data is NULL; even a workspace query reads it");

  Line values(element_count(view));
  copy(host_launcher(), view,
       halation_dense_view(values.data(), HALATION_F64, HALATION_CPU, view.rank, view.shape));
  for (const double weight : values) {
    if (!std::isfinite(weight)) refuse("weights hold ", weight, "; each must be a finite number");
  }
  return values;
}

int checked_size(double parameter) {
  if (!(parameter >= 1 && parameter <= HALATION_MAX_WINDOW) || parameter != std::floor(parameter)) {
    refuse("the filter's size is ", parameter, "; give a whole number from 1 to ",
           HALATION_MAX_WINDOW);
  }
  return static_cast<int>(parameter);
}

Weights along_each_axis(const Line& line, int axes, WindowOp op = WindowOp::sum) {
  Weights weights{.op = op};
  std::fill_n(weights.size.begin(), axes, std::ssize(line));
  std::fill_n(weights.lines.begin(), axes, line);
  return weights;
}

Weights mean_by(const Line& line, int axes) {
  Weights weights = along_each_axis(line, axes);
  const double sum = std::accumulate(line.begin(), line.end(), 0.0);
  for (int axis = 0; axis < axes; ++axis) weights.divisor *= sum;
  weights.may_round = true;
  return weights;
}

Line pascals_row(int size) {
  Line row(size);
  row[0] = 1;
  for (int level = 1; level < size; ++level) {
    for (int index = level; index > 0; --index) row[index] += row[index - 1];
  }
  return row;
}

Line bell(double sigma) {
  constexpr double sigma_limit = (HALATION_MAX_WINDOW / 2.0) / 4;
  if (!(sigma >= 0 && sigma < sigma_limit)) {
    refuse("the Gaussian's sigma is ", sigma, "; it must be from 0 to under ", sigma_limit,
           ", where its window passes ", HALATION_MAX_WINDOW);
  }
  const int radius = static_cast<int>(std::floor((4 * sigma) + 0.5));
  Line line((2 * radius) + 1, 1);
  for (int distance = 1; distance <= radius; ++distance) {
    line[radius - distance] = line[radius + distance] =
        std::exp(-0.5 * distance * distance / (sigma * sigma));
  }
  return line;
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
  Weights weights = along_each_axis({1, 2, 1}, axes);
  weights.lines[derivative_axis] = {-1, 0, 1};
  return weights;
}

}  // namespace

Weights read_weights(const halation_view* weights, int axes) {
  const View view = checked_input(weights, "weights");
  if (view.rank < 1 || view.rank > 3) {
    refuse("weights have shape ", shape_text(view), "; they need 1, 2 or 3 axes");
  }
  Weights result{.values = read_values(view)};
  for (int axis = 0; axis < view.rank; ++axis) {
    const int in_image = axis + axes - view.rank;
    if (in_image >= 0) {
      result.size[in_image] = view.shape[axis];
    } else if (view.shape[axis] > 1) {
      refuse("weights have shape ", shape_text(view),
             axes == 1 ? "; an image of one axis takes one row"
                       : "; an image of two axes takes one matrix");
    }
  }
  return result;
}

Weights read_lines(const halation_view* lines, int axes) {
  Weights result;
  for (int axis = 0; axis < axes; ++axis) {
    const View line = checked_input(&required(lines, "lines") + axis, "weights");
    require_rank(line, 1, "a line of weights");
    result.lines[axis] = read_values(line);
    result.size[axis] = line.shape[0];
  }
  return result;
}

Weights filter_weights(int kind, double parameter, int axes) {
  const auto ones = [&] { return Line(checked_size(parameter), 1); };
  switch (kind) {
    case HALATION_FILTER_BOX: return mean_by(ones(), axes);
    case HALATION_FILTER_BINOMIAL: return mean_by(pascals_row(checked_size(parameter)), axes);
    case HALATION_FILTER_GAUSSIAN: return mean_by(bell(parameter), axes);
    case HALATION_FILTER_SOBEL_X: return sobel(axes - 1, axes);
    case HALATION_FILTER_SOBEL_Y: return sobel(axes - 2, axes);
    case HALATION_FILTER_SOBEL:
      if (axes != 2) refuse("the sobel filter needs an image of two axes, not ", axes);
      return along_each_axis({1, 1, 1}, axes, WindowOp::gradient);
    case HALATION_FILTER_LAPLACE: return star({1, -2, 1}, axes);
    case HALATION_FILTER_SHARPEN: return star({-1, 2, -1}, axes, 1);
    case HALATION_FILTER_LAPLACE4: return star({-1, 16, -30, 16, -1}, axes, 0, 12);
    case HALATION_FILTER_MEDIAN: return along_each_axis(ones(), axes, WindowOp::median);
    case HALATION_FILTER_ERODE: return along_each_axis(ones(), axes, WindowOp::minimum);
    case HALATION_FILTER_DILATE: return along_each_axis(ones(), axes, WindowOp::maximum);
    default: refuse("the filter's kind is ", kind, ", which is no halation_filter_kind");
  }
}

}  // namespace halation::detail::stencil
