#include "generators/stencil/star.h"

#include "contract/types.h"
#include "generators/common/borders.h"
#include "generators/stencil/small_window.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

// likely() lets a schedule compile the tiles that lie wholly in the range without the test.
Expr within(const Expr& index, const Range& range, const Expr& usual, const Expr& otherwise) {
  return select(index >= range.min && index < range.min + range.extent, likely(usual), otherwise);
}

}  // namespace

StepFormula star_sum(const std::vector<Expr>& weights, const std::string& fma) {
  return [=](const auto& at) {
    return weighted_sum(weights,
                        {at(0, 0, -1), at(0, -1, 0), at(-1, 0, 0), at(0, 0, 0), at(1, 0, 0),
                         at(0, 1, 0), at(0, 0, 1)},
                        fma);
  };
}

Star star(const ImageParam& input, const StepFormula& sum, const Elements& elements,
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

  s.value(s.x, s.y, s.z) = sum([&](int x, int y, int z) -> Expr {
    return x == 0 ? s.column(s.x, s.y + y, s.z + z) : s.image(s.x + x * pixel_stride, s.y, s.z);
  });
  Expr result = elements.store(s.value(s.x, s.y, s.z));
  for (int axis = 0; axis < 3; ++axis)
    result = within(index[axis], kept[axis], result, border.fill);
  s.output(s.x, s.y, s.z) = result;
  return s;
}

}  // namespace halation::generators::stencil
