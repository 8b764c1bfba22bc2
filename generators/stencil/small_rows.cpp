#include "generators/stencil/small_rows.h"

#include "contract/stencil.h"
#include "generators/common/borders.h"
#include "generators/common/intrinsics.h"

namespace halation::generators::stencil {

using namespace Halide;

SmallRows small_rows(const ImageParam& input, const SmallWindow& window, const Elements& elements,
                     const Placement& placement, const Range& plain, int columns, int rows) {
  SmallRows s;
  const Expr& channels = placement.pixel_stride;
  const auto source_row = [&](const Expr& y) {
    return once_past_index(y + placement.top - window.halo(), input.height(),
                           placement.border.modes[1]);
  };
  s.output(s.x, s.y, s.z) = undef(elements.store(elements.load(cast(input.type(), 0))).type());
  const Expr width = extent_of(s.output, 0);
  const Expr height = extent_of(s.output, 1);

  // All but a row's first and last vectors lie as the row does in the cache's lines.
  const Expr end = plain.min + plain.extent;
  const Expr first_vector = plain.min / columns;
  s.vectors = RDom(0, columns, first_vector,
                   select(plain.extent > 0, groups_in(end, columns) - first_vector, 0), 0,
                   groups_in(height, rows), "vectors");
  const Expr start = clamp(s.vectors[1] * columns, plain.min, end - columns);
  const Expr x = start + s.vectors[0];
  const Expr top = min(s.vectors[2] * rows, height - rows);
  Values results = window.column(rows, [&](int dx, int dy) {
    const Expr from = x + (placement.left + (dx - window.halo())) * channels;
    return elements.load(read_in_range(input, {from, source_row(top + dy), s.z}));
  });
  Values ys;
  for (int row = 0; row < rows; ++row) {
    ys.push_back(below(top + row, height));
    results[row] = elements.store(results[row]);
    for (int line = 0; line < columns;
         line += contract::stencil::line_elements(input.type().bytes())) {
      results[row] =
          after_prefetch(results[row], input,
                         {start + line, top + placement.top + (window.halo() + rows + row), s.z});
    }
  }
  s.output(below(x, width), scatter(ys), s.z) = gather(results);

  const RDom edge(0, height, 0, width - plain.extent, "edge");
  const Expr column = edge.y + select(edge.y < plain.min, 0, plain.extent);
  const Values single = window.column(1, [&](int dx, int dy) {
    const Expr pixel = once_past_index(column / channels + placement.left + (dx - window.halo()),
                                       input.width() / channels, placement.border.modes[0]);
    return elements.load(
        read_in_range(input, {pixel * channels + column % channels, source_row(edge.x + dy), s.z}));
  });
  s.output(below(column, width), edge.x, s.z) = elements.store(single[0]);
  return s;
}

}  // namespace halation::generators::stencil
