#include "generators/count/algorithm.h"

#include "generators/common/float_bits.h"
#include "runtime/core/kernel_contract.h"

namespace halation {

using namespace Halide;

namespace {

// Unselected events are counted too, in spare slots, so that nothing branches. There are several
// because increments of one slot wait for each other.
constexpr int spare_slots = 32;

Expr passes(const Expr& value, const Expr& threshold, const Expr& accepted) {
  const bool real = value.type().is_float();
  const Expr left = real ? sort_key(value) : value;
  const Expr right = real ? sort_key(threshold) : threshold;
  const auto accepts = [&](int outcome) { return (accepted & outcome) != 0; };
  const Expr ordered = (left < right && accepts(contract::accept_less)) ||
                       (left == right && accepts(contract::accept_equal)) ||
                       (left > right && accepts(contract::accept_greater));
  return real ? ordered && !has_nan_bits(value) && !has_nan_bits(threshold) : ordered;
}

// One unsigned comparison tests both ends of [0, extent).
Expr is_below(const Expr& index, const Expr& extent) {
  const Type bits = UInt(index.type().bits());
  return cast(bits, index) < cast(bits, extent);
}

Expr group_count_of(const Expr& size, const Expr& group_size) {
  return (size + group_size - 1) / group_size;
}

}  // namespace

Selection select_events(const ImageParam& x, const ImageParam& y, const ImageParam& value,
                        const ImageParam& area, const Expr& accepted) {
  Selection s;
  s.size = value.width();
  const Expr in_area = is_below(x(s.event), area.width()) && is_below(y(s.event), area.height());
  const auto coordinate = [&](const ImageParam& column, const Expr& extent) {
    const Expr low_bits = cast<uint32_t>(column(s.event));
    return unsafe_promise_clamped(cast<int32_t>(min(low_bits, cast<uint32_t>(extent - 1))), 0,
                                  extent - 1);
  };
  const Expr threshold = area(coordinate(x, area.width()), coordinate(y, area.height()));
  s.selected(s.event) = in_area && passes(value(s.event), threshold, accepted);
  return s;
}

Selection select_pairs(const ImageParam& value, const Func& threshold, const Expr& accepted) {
  Selection s;
  s.size = value.width();
  s.selected(s.event) = passes(value(s.event), threshold(s.event), accepted);
  return s;
}

Bins bins(const Selection& selection, const ImageParam& attribute, const Expr& first,
          const Expr& bin_count, const Expr& group_size) {
  Bins b;
  const Expr last = selection.size - 1;
  const Expr event = min(likely(b.event), last);
  // The runtime keeps every bin inside the attribute's type, so the wrapping difference is exact.
  const Type bits = UInt(attribute.type().bits());
  const Expr offset = cast(bits, attribute(event)) - cast(bits, first);
  const Expr bin = cast<int32_t>(min(offset, cast(bits, bin_count)));
  const Expr counted = selection.selected(event) && b.event <= last;
  b.slot(b.event) = select(counted, bin, bin_count + 1 + b.event % spare_slots);

  b.member = RDom(0, group_size, "member");
  const Expr slot =
      unsafe_promise_clamped(b.slot(b.group * group_size + b.member), 0, bin_count + spare_slots);
  b.group_counts(b.bin, b.group) = 0;
  b.group_counts(slot, b.group) += 1;

  b.cell = RDom(0, bin_count + 1, 0, group_count_of(selection.size, group_size), "cell");
  b.totals(b.bin) = undef<int64_t>();
  b.totals(b.cell.x) += cast<int64_t>(b.group_counts(b.cell.x, b.cell.y));
  return b;
}

Mask mask(const Selection& selection) {
  Mask m;
  m.output(m.event) = cast<uint8_t>(selection.selected(m.event));
  return m;
}

Total total(const Selection& selection, const Expr& group_size) {
  Total t;
  t.member = RDom(0, group_size, "member");
  const Expr last = selection.size - 1;
  const Expr event = t.group * group_size + t.member;
  t.group_count(t.group) = 0;
  t.group_count(t.group) +=
      select(event <= last, likely(cast<int32_t>(selection.selected(min(likely(event), last)))), 0);

  t.groups = RDom(0, group_count_of(selection.size, group_size), "groups");
  t.total(t.only) = undef<int64_t>();
  t.total(0) += cast<int64_t>(t.group_count(t.groups));
  return t;
}

}  // namespace halation
