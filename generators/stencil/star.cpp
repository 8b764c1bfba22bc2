#include "generators/stencil/star.h"

#include "contract/types.h"
#include "generators/common/borders.h"
#include "generators/common/rounding.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

// likely() lets a schedule compile the tiles that lie wholly in the range without the test.
Expr within(const Expr& index, const Range& range, const Expr& usual, const Expr& otherwise) {
  return select(index >= range.min && index < range.min + range.extent, likely(usual), otherwise);
}

}  // namespace

Star star(const ImageParam& input, const std::vector<Expr>& weights, const Expr& divisor,
          const Expr& pixel_stride, const Border& border, const Region& kept) {
  Star s;
  const std::vector<Expr> index{s.x, s.y, s.z};
  // Continued past its edges along the axes from this one on.
  const auto continued = [&](int first_axis) {
    std::vector<Expr> source = index;
    for (int axis = first_axis; axis < 3; ++axis) {
      const Expr extent = input.dim(axis).extent();
      source[axis] = within(index[axis], {0, extent}, index[axis],
                            nearby_source_index(index[axis], extent, axis == 0 ? pixel_stride : 1,
                                                1, border.modes[axis]));
    }
    Expr element = read_in_range(input, source);
    for (int axis = first_axis; axis < 3; ++axis) {
      const Expr is_constant = border.modes[axis] == int{HALATION_BORDER_CONSTANT};
      element = within(index[axis], {0, input.dim(axis).extent()}, element,
                       select(is_constant, border.fill, element));
    }
    return element;
  };
  s.image(s.x, s.y, s.z) = continued(0);
  s.column(s.x, s.y, s.z) = continued(1);

  s.value(s.x, s.y, s.z) =
      weights[0] * s.column(s.x, s.y, s.z - 1) + weights[1] * s.column(s.x, s.y - 1, s.z) +
      weights[2] * s.image(s.x - pixel_stride, s.y, s.z) + weights[3] * s.column(s.x, s.y, s.z) +
      weights[4] * s.image(s.x + pixel_stride, s.y, s.z) +
      weights[5] * s.column(s.x, s.y + 1, s.z) + weights[6] * s.column(s.x, s.y, s.z + 1);
  Expr result = divide_and_store(input.type(), s.value(s.x, s.y, s.z), divisor);
  for (int axis = 0; axis < 3; ++axis)
    result = within(index[axis], kept[axis], result, border.fill);
  s.output(s.x, s.y, s.z) = result;
  return s;
}

}  // namespace halation::generators::stencil
