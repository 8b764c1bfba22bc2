#include "generators/common/borders.h"

#include "halation/stencil.h"

namespace halation {

using namespace Halide;
namespace bc = BoundaryConditions;

Expr source_index(const Expr& index, const Expr& extent, const Expr& border) {
  const Var i("i");
  Func identity("identity");
  identity(i) = i;
  const Region image = {{0, extent}};
  const Expr source =
      select(border == int{HALATION_BORDER_SYMMETRIC}, bc::mirror_image(identity, image)(index),
             border == int{HALATION_BORDER_REFLECT101}, bc::mirror_interior(identity, image)(index),
             border == int{HALATION_BORDER_WRAP}, bc::repeat_image(identity, image)(index),
             bc::repeat_edge(identity, image)(index));
  return clamp(source, 0, extent - 1);
}

Expr nearby_source_index(const Expr& index, const Expr& extent, const Expr& step, int reach,
                         const Expr& border) {
  const Expr pixels = extent / step;
  const auto shift_of = [&](const Expr& pixel) {
    return (source_index(pixel, pixels, border) - pixel) * step;
  };
  Expr before = shift_of(-1);
  Expr after = shift_of(pixels);
  for (int distance = 1; distance < reach; ++distance) {
    before = select(index < -distance * step, shift_of(-distance - 1), before);
    after = select(index >= extent + distance * step, shift_of(pixels + distance), after);
  }
  return clamp(index + select(index < 0, before, after), 0, extent - 1);
}

Expr inside(const Expr& index, const Range& range) {
  const Var i("i");
  Func present("present");
  present(i) = cast<bool>(1);
  return bc::constant_exterior(present, cast<bool>(0), {range})(index);
}

}  // namespace halation
