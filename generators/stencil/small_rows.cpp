#include "generators/stencil/small_rows.h"

#include "contract/stencil.h"
#include "generators/common/borders.h"
#include "generators/common/intrinsics.h"

namespace halation::generators::stencil {

using namespace Halide;

namespace {

// Rows count from the first output's window.
Expr source_row(const ImageParam& input, const Placement& placement, int halo, const Expr& y) {
  return once_past_index(y + placement.top - halo, input.height(), placement.border.modes[1]);
}

void filter_plain(SmallRows& s, const ImageParam& input, const SmallWindow& window,
                  const Elements& elements, const Placement& placement, const Range& plain,
                  const RowsShape& shape) {
  const int columns = shape.columns;
  const int rows = shape.rows;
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
    const Expr from = x + (placement.left + (dx - window.halo())) * placement.pixel_stride;
    const Expr row = source_row(input, placement, window.halo(), top + dy);
    return elements.load(read_in_range(input, {from, row, s.z}));
  });
  // Past a row's end, that goes on in the row that the next band reads in its place.
  const int bytes = input.type().bytes();
  const Expr further = start + shape.ahead / bytes;
  const Expr asked =
      further + select(further < input.width(), 0, rows * input.dim(1).stride() - input.width());
  Values ys;
  for (int row = 0; row < rows; ++row) {
    ys.push_back(below(top + row, height));
    results[row] = elements.store(results[row]);
    for (int line = 0; line < columns; line += contract::stencil::line_elements(bytes)) {
      results[row] = after_prefetch(
          results[row], input, {asked + line, top + placement.top + (window.halo() + row), s.z});
    }
  }
  s.output(below(x, extent_of(s.output, 0)), scatter(ys), s.z) = gather(results);
}

void filter_edges(SmallRows& s, const ImageParam& input, const SmallWindow& window,
                  const Elements& elements, const Placement& placement, const Range& plain,
                  int piece_rows) {
  const Expr width = extent_of(s.output, 0);
  const Expr height = extent_of(s.output, 1);
  const Expr& channels = placement.pixel_stride;
  const auto column_of = [&](const Expr& index) {
    return index + select(index < plain.min, 0, plain.extent);
  };
  const int halo = window.halo();
  s.source(s.y, s.piece) = source_row(input, placement, halo, s.piece * piece_rows + s.y);

  RDom& at = s.over_turned = RDom(0, window.side, 0, piece_rows + (2 * halo), "turned");
  at.where(s.piece * piece_rows + at.y < height + 2 * halo);
  const Expr pixel = once_past_index(column_of(s.x) / channels + placement.left + (at.x - halo),
                                     input.width() / channels, placement.border.modes[0]);
  s.turned(s.y, s.tap, s.x, s.piece, s.z) = cast(input.type(), 0);
  s.turned(at.y, at.x, s.x, s.piece, s.z) = read_in_range(
      input, {pixel * channels + column_of(s.x) % channels, s.source(at.y, s.piece), s.z});

  s.edge(s.y, s.x, s.piece, s.z) = elements.store(window.column(1, [&](int dx, int dy) {
    return elements.load(s.turned(s.y + dy, dx, s.x, s.piece, s.z));
  })[0]);
  s.edge.bound(s.y, 0, piece_rows);

  const Expr count = width - plain.extent;
  RDom& out = s.edges =
      RDom(0, piece_rows, 0, count, 0, select(count > 0, groups_in(height, piece_rows), 0), "edge");
  const Expr y = out[2] * piece_rows + out[0];
  out.where(y < height);
  s.output(below(column_of(out[1]), width), below(y, height), s.z) =
      s.edge(out[0], out[1], out[2], s.z);
}

}  // namespace

SmallRows small_rows(const ImageParam& input, const SmallWindow& window, const Elements& elements,
                     const Placement& placement, const Range& plain, const RowsShape& shape) {
  SmallRows s;
  s.output(s.x, s.y, s.z) = undef(elements.store(elements.load(cast(input.type(), 0))).type());
  filter_plain(s, input, window, elements, placement, plain, shape);
  filter_edges(s, input, window, elements, placement, plain, shape.columns);
  return s;
}

}  // namespace halation::generators::stencil
