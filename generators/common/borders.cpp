#include "generators/common/borders.h"

#include "contract/types.h"
#include "generators/common/intrinsics.h"

namespace halation::generators {

using namespace Halide;
namespace bc = BoundaryConditions;

Expr source_index(const Expr& index, const Expr& extent, const Expr& border) {
  const Var i("i");
  Func identity("identity");
  identity(i) = i;
  const Region image = {{0, extent}};
  Expr source = bc::repeat_edge(identity, image)(index);
  using Rule = Func (*)(const Func&, const Region&);
  for (const auto& [mode, rule] : {std::pair<int, Rule>(HALATION_BORDER_WRAP, bc::repeat_image),
                                   {HALATION_BORDER_REFLECT101, bc::mirror_interior},
                                   {HALATION_BORDER_SYMMETRIC, bc::mirror_image}}) {
    if (constant_integer(border) == mode) source = rule(identity, image)(index);
    if (!constant_integer(border))
      source = select(border == mode, rule(identity, image)(index), source);
  }
  return clamp(source, 0, extent - 1);
}

Expr nearby_source_index(const Expr& index, const Expr& extent, const Expr& pixel_stride, int halo,
                         const Expr& border) {
  const Expr pixels = extent / pixel_stride;
  const auto shift_of = [&](const Expr& pixel) {
    return (source_index(pixel, pixels, border) - pixel) * pixel_stride;
  };
  Expr before = shift_of(-1);
  Expr after = shift_of(pixels);
  for (int distance = 1; distance < halo; ++distance) {
    before = select(index < -distance * pixel_stride, shift_of(-distance - 1), before);
    after = select(index >= extent + distance * pixel_stride, shift_of(pixels + distance), after);
  }
  return clamp(index + select(index < 0, before, after), 0, extent - 1);
}

Expr once_past_index(const Expr& index, const Expr& extent, const Expr& border) {
  const auto by_mode = [&](const Expr& symmetric, const Expr& reflect101, const Expr& wrap,
                           const Expr& edge) {
    return select(border == int{HALATION_BORDER_SYMMETRIC}, symmetric,
                  border == int{HALATION_BORDER_REFLECT101}, reflect101,
                  border == int{HALATION_BORDER_WRAP}, wrap, edge);
  };
  const Expr start = select(index < 0, by_mode(-1, 0, extent, 0),
                            by_mode(2 * extent - 1, 2 * extent - 2, -extent, extent - 1));
  const Expr is_inside = cast<uint32_t>(index) < cast<uint32_t>(extent);
  return clamp(select(is_inside, index, start + index * by_mode(-1, -1, 1, 0)), 0, extent - 1);
}

}  // namespace halation::generators
