#include "generators/stencil/algorithm.h"

#include "generators/common/borders.h"
#include "generators/common/rounding.h"
#include "halation/stencil.h"
#include "runtime/core/kernel_contract.h"

namespace halation {

using namespace Halide;

namespace {

bool shape_holds(WindowShape shape, int dx, int dy) {
  if (shape == WindowShape::cross5) return dx == 0 || dy == 0;
  return shape == WindowShape::box5 || (std::abs(dx) <= 1 && std::abs(dy) <= 1);
}

Expr small_sum(const SmallWeights& weights, WindowShape shape,
               const std::function<Expr(int dx, int dy)>& neighbour) {
  constexpr int reach = contract::small_reach;
  Expr sum;
  for (int dy = -reach; dy <= reach; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx) {
      if (!shape_holds(shape, dx, dy)) continue;
      const Expr& weight = weights.values[((dy + reach) * contract::small_window) + dx + reach];
      Expr value = cast(weight.type(), neighbour(dx, dy));
      if (weight.type().is_float() && !weights.none_zero) {
        // A zero weight is no part of the window, so it must not pass on a NaN. The mask is on the
        // bits because the compiler, which assumes no NaN, would drop a select.
        const Expr mask = select(reinterpret<int32_t>(weight) == 0, 0, -1);
        value = reinterpret<float>(reinterpret<int32_t>(value) & mask);
      }
      sum = sum.defined() ? sum + weight * value : weight * value;
    }
  }
  return sum;
}

// The index-th position that is not in the range.
Expr skipping(const Expr& index, const Range& range) {
  return select(index < range.min, index, index + range.extent);
}

}  // namespace

Type stencil_accumulator(Type element) {
  return element == UInt(8) ? Int(32) : element;
}

Taps taps(const ImageParam& input, const ImageParam& offsets, const ImageParam& weights,
          const Expr& divisor, const Expr& reach_x, const Expr& reach_y) {
  Taps t;
  t.input = input;
  t.tap = RDom(0, weights.width(), "tap");
  const Expr dx = unsafe_promise_clamped(offsets(0, t.tap), 0, reach_x);
  const Expr dy = unsafe_promise_clamped(offsets(1, t.tap), 0, reach_y);
  t.sum(t.x, t.y) = cast(weights.type(), 0);
  t.sum(t.x, t.y) += weights(t.tap) * cast(weights.type(), input(t.x + dx, t.y + dy));
  t.output(t.x, t.y) = divide_and_store(input.type(), t.sum(t.x, t.y), divisor);
  return t;
}

Pad pad(const ImageParam& input, const Border& border, const Expr& left, const Expr& top) {
  Pad p;
  const Expr width = input.dim(1).extent();
  const Expr height = input.dim(2).extent();
  // -1 stands for the fill value.
  const auto source = [&](const Expr& index, const Expr& extent) {
    return select(border.mode != int{HALATION_BORDER_CONSTANT} || inside(index, {0, extent}),
                  source_index(index, extent, border.mode), -1);
  };
  p.source_x(p.x) = source(left + p.x, width);
  p.source_y(p.y) = source(top + p.y, height);
  const Expr x = p.source_x(p.x);
  const Expr y = p.source_y(p.y);
  const auto read = [&](const Expr& column) -> Expr {
    return input(p.c, clamp(column, 0, width - 1), clamp(y, 0, height - 1));
  };
  // Most columns are the image's own. likely() lets a schedule give them a loop with no table.
  const Expr own = left + p.x;
  p.output(p.c, p.x, p.y) = select(y < 0, border.fill, own >= 0 && own < width,
                                   likely(read(likely(own))), x < 0, border.fill, read(x));
  return p;
}

SmallWindow small_window(const ImageParam& input, const SmallWeights& weights, WindowShape shape) {
  SmallWindow w;
  w.input = input;
  w.sum(w.x, w.y) = small_sum(weights, shape, [&](int dx, int dy) -> Expr {
    return input(w.x + dx * weights.channels, w.y + dy);
  });
  w.output(w.x, w.y) = divide_and_store(input.type(), w.sum(w.x, w.y), weights.divisor);
  return w;
}

Rim rim(const ImageParam& input, const SmallWeights& weights, const Border& border,
        const Region& hole, const Region& kept) {
  Rim r;
  const Expr row = input.width();
  const Expr height = input.height();
  const Expr& channels = weights.channels;
  const Expr width = row / channels;

  r.mode = border.mode;

  // Cells count the whole rows above and below the hole, then the two ends of the rows beside it.
  const Expr whole_row_cells = (height - hole[1].extent) * row;
  const Expr side = row - hole[0].extent;
  r.cell = RDom(0, whole_row_cells + hole[1].extent * side, "cell");
  const auto place = [&](const Expr& cell) {
    const Expr in_whole_row = cell < whole_row_cells;
    const Expr index = select(in_whole_row, cell, cell - whole_row_cells);
    const Expr length = select(in_whole_row, row, side);
    const Expr line = index / length;
    const Expr along = index - line * length;
    return std::pair{
        clamp(select(in_whole_row, along, skipping(along, hole[0])), 0, row - 1),
        clamp(select(in_whole_row, skipping(line, hole[1]), hole[1].min + line), 0, height - 1)};
  };

  r.sum(r.index) = small_sum(weights, WindowShape::box5, [&](int dx, int dy) -> Expr {
    const auto [centre_x, centre_y] = place(r.index);
    const Expr x = centre_x / channels + dx;
    const Expr y = centre_y + dy;
    const Expr element = source_index(x, width, border.mode) * channels + centre_x % channels;
    const Expr present = inside(x, {0, width}) && inside(y, {0, height});
    return select(border.mode != int{HALATION_BORDER_CONSTANT} || present,
                  input(clamp(element, 0, row - 1), source_index(y, height, border.mode)),
                  border.fill);
  });

  const auto [x, y] = place(r.cell);
  r.output(r.x, r.y) = undef(input.type());
  r.output(x, y) =
      select(inside(x, kept[0]) && inside(y, kept[1]),
             divide_and_store(input.type(), r.sum(r.cell), weights.divisor), border.fill);
  return r;
}

}  // namespace halation
