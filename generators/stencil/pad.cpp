#include "generators/stencil/pad.h"

#include "contract/types.h"
#include "generators/common/borders.h"
#include "generators/common/intrinsics.h"

namespace halation::generators::stencil {

using namespace Halide;

Pad pad(const ImageParam& input, const Border& border, const std::array<Expr, 3>& origin,
        const Expr& pixel_stride, const Range& plain, int chunk) {
  Pad p;
  p.output(p.x, p.y, p.z) = undef(input.type());
  const Expr width = p.output.output_buffer().width();
  const auto skip_plain = [&](const Expr& column) {
    return column + select(column < plain.min, 0, plain.extent);
  };

  // Negative where the fill value stands. The image's own rows skip the divisions.
  const auto source = [&](int axis, const Expr& index, const Expr& extent) {
    const Expr& mode = border.modes[axis];
    const Expr outside =
        select(mode == int{HALATION_BORDER_CONSTANT}, -1, source_index(index, extent, mode));
    return branch(is_below(index, extent), index, outside);
  };
  const Expr element = skip_plain(p.x);
  p.source[0](p.x) =
      source(0, origin[0] + element / pixel_stride, input.width() / pixel_stride) * pixel_stride +
      element % pixel_stride;
  p.source[1](p.y) = source(1, origin[1] + p.y, input.dim(1).extent());
  p.source[2](p.z) = source(2, origin[2] + p.z, input.dim(2).extent());

  const Expr y = p.source[1](p.y);
  const Expr z = p.source[2](p.z);
  const auto write = [&](const Expr& column, const Expr& x, const Expr& is_fill) {
    p.output(below(column, width), p.y, p.z) =
        select(is_fill, border.fill, read_in_range(input, {x, max(y, 0), max(z, 0)}));
  };
  p.column = RDom(0, width - plain.extent, "column");
  const Expr x = p.source[0](p.column);
  write(skip_plain(p.column), max(x, 0), min(x, y, z) < 0);

  p.chunk = RDom(0, chunk, 0, (plain.extent + chunk - 1) / chunk, "chunk");
  const Expr column = plain.min + min(p.chunk.y * chunk, plain.extent - chunk) + p.chunk.x;
  write(column, origin[0] * pixel_stride + column, min(y, z) < 0);
  return p;
}

}  // namespace halation::generators::stencil
