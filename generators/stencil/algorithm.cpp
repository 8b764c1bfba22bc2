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

// Defines w.sum from w.image, and returns what is stored.
Expr weigh(SmallWindow& w, const SmallWeights& weights, WindowShape shape) {
  constexpr int reach = contract::small_reach;
  Expr sum;
  for (int dy = -reach; dy <= reach; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx) {
      if (!shape_holds(shape, dx, dy)) continue;
      const Expr& weight = weights.values[((dy + reach) * contract::small_window) + dx + reach];
      Expr value = cast(weight.type(), w.image(w.x + dx * weights.channels, w.y + dy));
      if (weight.type().is_float() && !weights.none_zero) {
        // A zero weight is no part of the window, so it must not pass on a NaN. The mask is on the
        // bits because the compiler, which assumes no NaN, would drop a select.
        const Expr mask = select(reinterpret<int32_t>(weight) == 0, 0, -1);
        value = reinterpret<float>(reinterpret<int32_t>(value) & mask);
      }
      sum = sum.defined() ? sum + weight * value : weight * value;
    }
  }
  w.sum(w.x, w.y) = sum;
  return divide_and_store(w.image.type(), w.sum(w.x, w.y), weights.divisor);
}

// likely() lets a schedule compile the tiles that lie wholly in the range without the test.
Expr within(const Expr& index, const Range& range, const Expr& usual, const Expr& otherwise) {
  return select(index >= range.min && index < range.min + range.extent, likely(usual), otherwise);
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
  w.image(w.x, w.y) = input(w.x, w.y);
  w.output(w.x, w.y) = weigh(w, weights, shape);
  return w;
}

SmallWindow small_window(const ImageParam& input, const SmallWeights& weights, WindowShape shape,
                         const Border& border, const Region& kept) {
  SmallWindow w;
  const Range columns{0, input.width()};
  const Range rows{0, input.height()};
  const auto source = [&](const Expr& index, const Range& range, const Expr& step) {
    return within(
        index, range, index,
        nearby_source_index(index, range.extent, step, contract::small_reach, border.mode));
  };
  const Expr x = source(w.x, columns, weights.channels);
  const Expr y = source(w.y, rows, 1);
  const Expr value = input(unsafe_promise_clamped(x, 0, columns.extent - 1),
                           unsafe_promise_clamped(y, 0, rows.extent - 1));
  const auto or_fill = [&](const Range& across, const Range& down, const Expr& usual,
                           const Expr& fill) {
    return within(w.y, down, within(w.x, across, usual, fill), fill);
  };
  w.image(w.x, w.y) =
      or_fill(columns, rows, value,
              select(border.mode == int{HALATION_BORDER_CONSTANT}, border.fill, value));
  w.output(w.x, w.y) = or_fill(kept[0], kept[1], weigh(w, weights, shape), border.fill);
  return w;
}

}  // namespace halation
