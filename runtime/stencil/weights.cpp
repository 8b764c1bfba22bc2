#include "runtime/stencil/weights.h"

#include <cmath>

#include "runtime/core/copy.h"
#include "runtime/core/error.h"

namespace halation::detail::stencil {

int64_t checked_side(double side) {
  // The taps of a line this long take gigabytes before any tile does.
  constexpr int64_t longest = 1 << 24;
  if (side > longest) {
    fail(HALATION_OUT_OF_MEMORY, "the window is too large: it is ", side,
         " long, and no scratch holds more than ", longest);
  }
  return static_cast<int64_t>(side);
}

std::vector<double> read_values(const View& view, const char* name) {
  if (view.device != HALATION_CPU) refuse(name, " must be on the host, not on the GPU");
  if (element_count(view) == 0) refuse(name, " cannot be empty; the shape is ", shape_text(view));
  for (int axis = 0; axis < view.rank; ++axis) checked_side(static_cast<double>(view.shape[axis]));
  if (view.data == nullptr) refuse(name, ".data is NULL; even a workspace query reads it");

  std::vector<double> values(element_count(view));
  copy(host_launcher(), view,
       halation_dense_view(values.data(), HALATION_F64, HALATION_CPU, view.rank, view.shape));
  for (const double value : values) {
    if (!std::isfinite(value))
      refuse("there is ", value, " in ", name, "; each must be a finite number");
  }
  return values;
}

Weights read_weights(const halation_view* weights, int axes) {
  const View view = checked_input(weights, "weights");
  if (view.rank < 1 || view.rank > 3) {
    refuse("weights have shape ", shape_text(view), "; they need 1, 2 or 3 axes");
  }
  Weights result{.values = read_values(view, "weights")};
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
    result.lines[axis] = read_values(line, "weights");
    result.size[axis] = line.shape[0];
  }
  return result;
}

}  // namespace halation::detail::stencil
