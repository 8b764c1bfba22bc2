#include "generators/count/selection.h"

#include "contract/count.h"
#include "generators/common/float_bits.h"
#include "generators/common/intrinsics.h"
#include "generators/common/rounding.h"

namespace halation::generators::count {

using namespace Halide;
using namespace contract::count;

namespace {

Expr accepts(const Expr& accepted, int outcome) {
  return (accepted & outcome) != 0;
}

Expr accepts_order(const Expr& left, const Expr& right, const Expr& accepted) {
  return (left < right && accepts(accepted, accept_less)) ||
         (left == right && accepts(accepted, accept_equal)) ||
         (left > right && accepts(accepted, accept_greater));
}

Expr passes(const Expr& value, const Expr& threshold, const Expr& accepted) {
  if (!value.type().is_float()) return accepts_order(value, threshold, accepted);
  return accepts_order(sort_key(value), sort_key(threshold), accepted) && !has_nan_bits(value) &&
         !has_nan_bits(threshold);
}

// As the widest of its candidates, which is the last.
Expr widened(const Typed& input, const Expr& index) {
  return input.chosen([&](int type) {
    return store_as(input.candidates.back().type(), input.candidates[type](index));
  });
}

Expr threshold_at(const Typed& area, const Expr& cell) {
  return area.chosen([&](int type) {
    const ImageParam& cells = area.candidates[type];
    return store_as(area.candidates.back().type(),
                    cells(unsafe_promise_clamped(cell, 0, cells.width() - 1)));
  });
}

Expr is_inside(const EventInputs& in, const Expr& x, const Expr& y) {
  return x < cast(x.type(), in.width) && y < cast(y.type(), in.height);
}

// Cell 0 for an event that is outside.
Expr cell_of(const EventInputs& in, const Expr& x, const Expr& y) {
  const Expr place = cast<uint32_t>(y) * cast<uint32_t>(in.row_stride) + cast<uint32_t>(x);
  return cast<int32_t>(select(is_inside(in, x, y), place, 0));
}

}  // namespace

ValueSelection select_values(const ImageParam& values, const ImageParam& thresholds,
                             const Expr& level, const Expr& has_map, const Expr& accepted) {
  ValueSelection s;
  s.has_map = has_map;
  s.type = values.type();
  const Expr threshold = select(has_map, thresholds(s.event), level);
  s.selected(s.event) = cast<uint8_t>(passes(values(s.event), threshold, accepted));
  return s;
}

EventSelection select_events(const EventInputs& inputs) {
  EventSelection s;
  s.inputs = inputs;
  const auto located = [&](const auto& locate) {
    return inputs.x.chosen([&](int type) {
      return locate(inputs, inputs.x.candidates[type](s.event), inputs.y.candidates[type](s.event));
    });
  };
  s.cell(s.event) = {located(cell_of), cast<uint8_t>(located(is_inside))};
  s.value(s.event) = widened(inputs.value, s.event);
  s.threshold(s.event) = threshold_at(inputs.area, s.cell(s.event)[0]);
  s.selected(s.event) =
      s.cell(s.event)[1] &
      cast<uint8_t>(passes(s.value(s.event), s.threshold(s.event), inputs.accepted));
  return s;
}

Bitmap bitmap(const ImageParam& area, const Expr& accepted, int pivot_samples) {
  Bitmap s;
  const Expr last = area.width() - 1;
  s.key(s.sample) = sort_key(area(clamp(s.sample * (last / (pivot_samples - 1)), 0, last)));
  s.others = RDom(0, pivot_samples, "others");
  const Expr own = s.key(s.sample);
  const Expr other = s.key(s.others);
  s.rank(s.sample) += select(other < own || (other == own && s.others < s.sample), 1, 0);
  s.samples = RDom(0, pivot_samples, "samples");
  s.pivot() += select(s.rank(s.samples) == pivot_samples / 2, s.key(s.samples), 0);

  s.bit = RDom(0, bitmap_word_cells, "bit");
  const Expr cell = area(clamp((s.word - 1) * bitmap_word_cells + s.bit, 0, last));
  const Expr above =
      select(has_nan_bits(cell), accepts(accepted, accept_greater), sort_key(cell) > s.pivot());
  s.sides(s.word) += cast<uint32_t>(above) << cast<uint32_t>(s.bit);
  s.output(s.word) = select(s.word == 0, reinterpret<uint32_t>(s.pivot()), s.sides(s.word));
  return s;
}

BitmapSelection select_events(EventInputs inputs, const ImageParam& bitmap, TileShape tile) {
  BitmapSelection s{{tile, inputs.x.candidates[0].width(), true}};
  const std::vector<Var> at = s.tiling.vars();
  const Expr event = unsafe_promise_clamped(s.tiling.event, 0, s.tiling.size - 1);
  s.fields(at) = {inputs.x.candidates[0](event), inputs.y.candidates[0](event),
                  inputs.value.candidates[0](event)};
  const Expr x = s.fields(at)[0];
  const Expr y = s.fields(at)[1];
  const Expr value = s.fields(at)[2];

  // No cell is looked up before all of a lane's fields are loaded.
  std::vector<Expr> all_fields;
  for (int item = 0; item < tile.items; ++item) {
    const Tuple fields = s.fields(item, s.tiling.lane, s.tiling.number);
    all_fields.insert(all_fields.end(), fields.as_vector().begin(), fields.as_vector().end());
  }
  inputs.width = after_loads(inputs.width, all_fields, inputs.accepted / (2 * accept_greater));

  const Expr words = bitmap.width() - 1;
  s.sides(s.word) = bitmap(s.word + 1);
  const Expr cell = cell_of(inputs, x, y);
  const Expr word = cell / bitmap_word_cells;
  const Expr sides = s.sides(unsafe_promise_clamped(min(word, words - 1), 0, words - 1));
  const Expr cell_is_above = ((sides >> cast<uint32_t>(cell % bitmap_word_cells)) & 1) != 0;
  const Expr value_is_above = sort_key(value) > reinterpret<int32_t>(bitmap(0));
  const Expr decided = word < words && cell_is_above != value_is_above;

  // The decided events all read one cell, which stays in the cache. Their threshold's key is then
  // put past every value's, on the cell's side.
  s.threshold(at) = threshold_at(inputs.area, select(decided, 0, cell));
  const Expr key = select(decided, select(cell_is_above, Int(32).max(), Int(32).min()),
                          sort_key(s.threshold(at)));
  s.selected(at) = is_inside(inputs, x, y) &&
                   accepts_order(sort_key(value), key, inputs.accepted) && !has_nan_bits(value) &&
                   (decided || !has_nan_bits(s.threshold(at)));
  return s;
}

BitmapMask mask_of(const BitmapSelection& selection, const Expr& group_size) {
  BitmapMask m;
  const Tiling& tiling = selection.tiling;
  const Expr tiles = group_size / tiling.tile.size();
  m.events = RDom(0, tiling.tile.items, 0, tiles, 0, tiling.tile.lanes, 0,
                  (tiling.size + group_size - 1) / group_size, "events");
  const std::vector<Expr> at{m.events.x, m.events.z, m.events.w * tiles + m.events.y};
  Func event("event");
  event(tiling.vars()) = tiling.event;
  m.mask(Var("any_event")) = undef<uint8_t>();
  m.mask(unsafe_promise_clamped(event(at), 0, tiling.size - 1)) =
      cast<uint8_t>(selection.selected(at));
  return m;
}

}  // namespace halation::generators::count
