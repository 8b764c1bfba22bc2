#include "generators/count/bins.h"

namespace halation::generators::count {

using namespace Halide;

Binning bin_by_range(const Typed& attribute, const Expr& lowest, const Expr& length,
                     const Expr& skipped, const Expr& count) {
  Binning b{.count = count, .attribute = attribute};
  b.bin(b.event) = attribute.chosen([&](int type) {
    const Expr bits = attribute.candidates[type](b.event);
    const Type wide = UInt(std::max(32, bits.type().bits()));
    const Expr offset = cast(wide, bits - cast(bits.type(), lowest));
    const Expr bin = cast<uint32_t>(offset) + cast<uint32_t>(skipped);
    return select(offset < cast(wide, length), cast<int32_t>(bin), count);
  });
  return b;
}

Binning bin_by_list(const Typed& attribute, const ImageParam& keys,
                    const std::array<Expr, 2>& multipliers, const Expr& bits) {
  Binning b{.count = keys.width(), .attribute = attribute};
  const Expr key = attribute.chosen(
      [&](int type) { return cast<uint64_t>(attribute.candidates[type](b.event)); });
  Expr bin = b.count;
  for (const Expr& multiplier : multipliers) {
    const Expr top = cast<uint32_t>((key * multiplier) >> 32) >> cast<uint32_t>(32 - bits);
    const Expr place = unsafe_promise_clamped(cast<int32_t>(top), 0, b.count - 1);
    bin = select(keys(place) == key, place, bin);
  }
  b.bin(b.event) = bin;
  return b;
}

SerialBins count_serially(const Func& selected, const Expr& size, const Binning& binning,
                          const Spreading& spreading, int batch_size) {
  SerialBins b;
  b.binning = binning;
  b.fills_a_batch = size >= batch_size;
  const Tiling whole({batch_size, 1}, size, true);
  const Tiling part({batch_size, 1}, size, false);
  b.item = whole.item;
  const Expr event =
      unsafe_promise_clamped(select(b.fills_a_batch, whole.event, part.event), 0, size - 1);
  const Expr counted = select(b.fills_a_batch, whole.is_new, part.is_new) && selected(event) != 0;
  // Unsigned, since Halide would take a vector apart to find a signed remainder.
  const auto one_of = [&](int count) { return cast<int32_t>(cast<uint32_t>(b.item) % count); };
  b.slot(whole.vars()) =
      select(counted, binning.bin(event), binning.count + 1 + one_of(spreading.dummy_slots)) +
      one_of(spreading.copies) * spreading.copy_stride;

  b.events = RDom(0, batch_size, 0, (size + batch_size - 1) / batch_size, "events");
  const Expr last_slot =
      binning.count + spreading.dummy_slots + (spreading.copies - 1) * spreading.copy_stride;
  b.totals(Var("any_slot")) = undef<int64_t>();
  b.totals(unsafe_promise_clamped(b.slot(b.events.x, 0, b.events.y), 0, last_slot)) +=
      cast<int64_t>(1);
  return b;
}

GroupedBins count_in_groups(const Tiling& tiling, const Expr& selected, const Binning& binning,
                            const Expr& group_size, int own_bins, int dummy_slots,
                            const std::optional<Func>& mask) {
  GroupedBins b;
  b.binning = binning;
  b.item = tiling.item;
  const bool any_count = mask.has_value();
  const Expr& size = tiling.size;
  const Expr& count = binning.count;
  const Expr last = size - 1;
  const Expr own_count = any_count ? min(count, own_bins) : count;
  const auto first_own = [&](const Expr& group) -> Expr {
    if (!any_count) return 0;
    const Expr leader = binning.bin(clamp(group * group_size, 0, last));
    return clamp(leader - own_bins / 2, 0, count - own_count);
  };
  const auto is_own = [&](const Expr& bin, const Expr& group) {
    return cast<uint32_t>(bin - first_own(group)) < cast<uint32_t>(own_count);
  };

  const Expr bin = binning.bin(unsafe_promise_clamped(tiling.event, 0, last));
  Expr counted = selected && tiling.is_new;
  Expr own_bin = bin;
  if (any_count) {
    counted = counted && (bin == count || is_own(bin, b.group));
    own_bin = select(bin == count, own_count, bin - first_own(b.group));
  }
  b.slot(tiling.item, tiling.lane, tiling.number, b.group) =
      select(counted, own_bin, own_count + 1 + tiling.lane % dummy_slots);

  const Expr tiles = group_size / tiling.tile.size();
  b.member = RDom(0, tiling.tile.items, 0, tiles, 0, tiling.tile.lanes, "member");
  const Expr slot = b.slot(b.member.x, b.member.z, b.group * tiles + b.member.y, b.group);
  b.group_counts(b.own_bin, b.group) = 0;
  b.group_counts(unsafe_promise_clamped(slot, 0, own_count + dummy_slots), b.group) += 1;

  b.cell = RDom(0, own_count + 1, 0, (size + group_size - 1) / group_size, "cell");
  const Expr events = b.group_counts(b.cell.x, b.cell.y);
  b.cell.where(events != 0);
  b.target(b.own_bin, b.group) =
      select(b.own_bin == own_count, count, first_own(b.group) + b.own_bin);
  b.totals(b.own_bin) = undef<int64_t>();
  b.totals(unsafe_promise_clamped(b.target(b.cell.x, b.cell.y), 0, count)) += cast<int64_t>(events);
  if (!mask) return b;

  b.events = RDom(0, select(count > own_count, size, 0), "events");
  const Expr stray = unsafe_promise_clamped(binning.event, 0, last);
  const Expr stray_bin = binning.bin(stray);
  const Expr is_far = (*mask)(stray) != 0 && !is_own(stray_bin, stray / group_size);
  b.far_bin(binning.event) = select(is_far, stray_bin, count);
  b.events.where(b.far_bin(b.events) != count);
  b.totals(unsafe_promise_clamped(b.far_bin(b.events), 0, count)) += cast<int64_t>(1);
  return b;
}

}  // namespace halation::generators::count
