#include "generators/stencil/box_rows.h"

#include "contract/stencil.h"
#include "generators/common/borders.h"
#include "generators/common/intrinsics.h"

namespace halation::generators::stencil {

using namespace Halide;
using contract::stencil::level_radix;

namespace {

// The last vector moves inwards.
Expr column_of(const RDom& at, const Expr& width, int columns) {
  return min(at[1] * columns, width - columns) + at[0];
}

void fold_columns(BoxRows& b, const ImageParam& input, const BoxShape& shape, const Fold& fold,
                  const Elements& elements, int columns, int rows) {
  const auto element = [&](const Expr& x, const Expr& y) {
    const Expr row = once_past_index(y + shape.top, input.height(), shape.border.modes[1]);
    return elements.load(read_in_range(input, {x, row, b.z}));
  };
  const Expr strips = groups_in(extent_of(b.output, 1), rows);
  const Expr count = select(shape.blocks > 0, strips + shape.blocks - 1, 0);
  b.over_blocks = RDom(0, columns, 0, groups_in(input.width(), columns), 0, count, "in_block");
  const Expr x = below(column_of(b.over_blocks, input.width(), columns), input.width());
  b.blocks(b.x, b.y, b.z) = undef(fold.identity.type());
  b.blocks(x, b.over_blocks[2], b.z) = folded(
      fold.combine, [&](const Expr& y) { return element(x, y); }, b.over_blocks[2] * rows, rows - 1,
      rows);

  b.columns.add_run(
      fold, shape.height, [&](const Expr& y) { return element(b.x, b.strip * rows + y); }, rows,
      shape.blocks,
      [&](const Expr& block) { return b.blocks(b.x, below(b.strip + block, max(count, 1)), b.z); },
      always());
}

// Returns a row's values from the start of the first window on.
Read continue_line(BoxRows& b, const ImageParam& input, const BoxShape& shape, const Expr& width,
                   const Read& between, int columns, int rows) {
  const Expr& channels = shape.pixel_stride;
  const Expr first = shape.left * channels;
  const Expr before = max(-first, 0);
  const Expr after = max(first + width - input.width(), 0);
  // The image's own columns are stored in whole vectors.
  const Expr origin = groups_in(before, columns) * columns;
  const auto place = [=](const Expr& x) {
    return below(origin + x, origin + input.width() + after);
  };

  b.line(b.x, b.y, b.strip, b.z) = undef(b.columns.values.type());
  const RDom& own = b.over_line =
      RDom(0, columns, 0, rows, 0, groups_in(input.width(), columns), "own");
  const Expr x = min(own[2] * columns, input.width() - columns) + own[0];
  b.line(place(x), own[1], b.strip, b.z) = between(b.columns.values(x, b.strip, b.z, own[1]));

  const auto outside = [&](const Expr& index) {
    return index - before + select(index < before, 0, input.width());
  };
  b.edge_source(b.x) =
      once_past_index(outside(b.x) / channels, input.width() / channels, shape.border.modes[0]) *
          channels +
      outside(b.x) % channels;
  const RDom edge(0, rows, 0, before + after, "edge");
  b.line(place(outside(edge.y)), edge.x, b.strip, b.z) =
      b.line(place(b.edge_source(edge.y)), edge.x, b.strip, b.z);
  b.over_edges = edge;
  b.line.bound(b.x, 0, origin + input.width() + after);
  return [line = b.line, at = ImageVars(b), strip = b.strip, place, first](
             const Expr& column) -> Expr { return line(place(first + column), at.y, strip, at.z); };
}

void fold_rows(BoxRows& b, const Read& of_line, const Expr& width, const BoxShape& shape,
               const Fold& fold, int columns) {
  const Var level("level");
  const auto entry = [&](const Expr& index) { return read_in_range(shape.offsets, {index}); };
  const auto of_level = [&](const Expr& x, const Expr& which) {
    return b.levels(below(x, width), below(which, max(shape.levels, 1)), b.y, b.strip, b.z);
  };

  b.levels(b.x, level, b.y, b.strip, b.z) = undef(fold.identity.type());
  for (const bool is_first : {true, false}) {
    const RDom at = b.over_levels.emplace_back(
        0, columns, 0, groups_in(width, columns), is_first ? 0 : 1,
        is_first ? min(shape.levels, 1) : max(shape.levels - 1, 0), "level");
    const Expr valid = width - entry(at[2] * level_radix + (level_radix - 1));
    b.over_levels.back().where(at[1] * columns < valid);
    const Expr x = column_of(at, valid, columns);
    Expr value;
    for (int tap = 0; tap < level_radix; ++tap) {
      const Expr from = tap == 0 ? x : x + entry(at[2] * level_radix + (tap - 1));
      const Expr next = is_first ? of_line(from) : of_level(from, at[2] - 1);
      value = value.defined() ? fold.combine(value, next) : next;
    }
    b.levels(below(x, width), at[2], b.y, b.strip, b.z) = value;
  }

  const auto term = [&](const Expr& index, int part) {
    return entry(shape.levels * level_radix + 2 * index + part);
  };
  FuncRef total = b.total(b.x, b.y, b.strip, b.z);
  if (!shape.line_terms.defined()) {
    total = folded(
        fold.combine,
        [&](const Expr& index) { return of_level(b.x + term(index, 0), shape.levels - 1); }, 0, 0,
        level_radix);
    return;
  }
  total = fold.identity;
  const RDom first = b.terms.emplace_back(0, shape.line_terms, "line_term");
  total = fold.combine(total, of_line(b.x + term(first, 0)));
  const RDom later = b.terms.emplace_back(shape.line_terms, shape.level_terms, "level_term");
  total = fold.combine(total, of_level(b.x + term(later, 0), term(later, 1)));
}

}  // namespace

BoxRows box_rows(const ImageParam& input, const BoxShape& shape, const Fold& fold,
                 const Elements& elements, const Read& between, int columns, int rows) {
  const ImageVars at;
  const Var strip("strip");
  BoxRows b{at, strip, Strip("columns", {at.x, strip, at.z}, rows, fold.identity)};
  b.output(b.x, b.y, b.z) = undef(elements.store(fold.identity).type());
  const Expr width = extent_of(b.output, 0);
  const Expr height = extent_of(b.output, 1);

  fold_columns(b, input, shape, fold, elements, columns, rows);
  const Expr read = width + (shape.width - 1) * shape.pixel_stride;
  fold_rows(b, continue_line(b, input, shape, read, between, columns, rows), read, shape, fold,
            columns);

  RDom& out = b.over_output =
      RDom(0, columns, 0, groups_in(width, columns), 0, rows, 0, groups_in(height, rows), "output");
  const Expr x = column_of(out, width, columns);
  const Expr y = out[3] * rows + out[2];
  out.where(y < height);
  Expr result = elements.store(b.total(x, out[2], out[3], b.z));
  if (shape.counts.defined()) {
    const Expr count = cast(result.type(), read_in_range(shape.counts, {x, y, b.z}));
    result = strict_float(result / (count * shape.count_weight));
  }
  // The rows read memory no further, so they fetch what the next strip's columns will read.
  for (int line = 0; line < columns; line += contract::stencil::line_elements(input.type().bytes()))
    result = after_prefetch(
        result, input, {out[1] * columns + line, y + shape.top + shape.height + rows - 1, b.z});
  b.output(below(x, width), below(y, height), b.z) = result;
  return b;
}

}  // namespace halation::generators::stencil
