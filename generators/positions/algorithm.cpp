#include "generators/positions/algorithm.h"

#include <bit>

#include "contract/count.h"

namespace halation::generators::positions {

using namespace Halide;
using namespace contract::count;

namespace {

constexpr int word_events = position_batch;

// Each product moves the eight bytes, which are 0 or 1, into the top one: as its bits, or summed.
Expr bits_in(const Expr& word) {
  return cast<uint32_t>((word * Expr(uint64_t{0x0102040810204080})) >> 56);
}

Expr ones_in(const Expr& word) {
  return cast<int32_t>((word * Expr(uint64_t{0x0101010101010101})) >> 56);
}

// For each byte, where its ones are.
Buffer<int32_t> places_of_ones() {
  Buffer<int32_t> table(word_events, 1 << word_events, "places_of_ones");
  for (int byte = 0; byte < table.height(); ++byte) {
    auto rest = static_cast<unsigned>(byte);
    for (int one = 0; one < word_events; ++one, rest &= rest - 1) {
      table(one, byte) = std::countr_zero(rest);
    }
  }
  return table;
}

}  // namespace

SerialPositions positions_serially(const ImageParam& mask, const Expr& first) {
  SerialPositions p;
  p.words = RDom(0, mask.width(), "words");
  p.starts(p.word) = undef<int32_t>();
  p.starts(0) = 0;
  p.starts(p.words + 1) = p.starts(p.words) + ones_in(mask(p.words));

  p.lanes = RDom(0, word_events, 0, mask.width(), "lanes");
  const Expr start = unsafe_promise_clamped(p.starts(p.lanes.y), 0, mask.width() * word_events);
  const Expr byte = cast<int32_t>(cast<uint8_t>(bits_in(mask(p.lanes.y))));
  p.positions(p.place) = undef<int32_t>();
  p.positions(start + p.lanes.x) =
      first + p.lanes.y * word_events + places_of_ones()(p.lanes.x, byte);
  return p;
}

GroupedPositions positions_in_groups(const ImageParam& mask, const Expr& room, int runs_per_part) {
  GroupedPositions p;
  const int runs_per_group = runs_per_part * runs_per_part;
  constexpr int words_per_run = run_events / word_events;
  const Expr runs = mask.width() / words_per_run;
  const Expr groups = (runs + runs_per_group - 1) / runs_per_group;
  const auto ones = [](const Expr& bits) { return cast<int32_t>(popcount(bits)); };

  const Expr run = p.group * runs_per_group + p.run;
  Expr bits = cast<uint32_t>(0);
  for (int word = 0; word < words_per_run; ++word) {
    const Expr at = clamp(run, 0, runs - 1) * words_per_run + word;
    bits = bits | (bits_in(mask(at)) << (word * word_events));
  }
  p.bits(p.run, p.group) = select(run < runs, bits, 0);

  p.group_runs = RDom(0, runs_per_group, "group_runs");
  p.group_sum(p.part, p.group) += ones(p.bits(p.group_runs, p.group));
  p.group_counts(p.group) = p.group_sum(0, p.group);

  p.groups = RDom(0, groups, "groups");
  p.span(p.place) = undef<int64_t>();
  p.span(0) = p.span(1);
  p.span(1) += cast<int64_t>(p.group_counts(p.groups));

  // Each group adds up the earlier ones itself, which costs less than a launch that scans them.
  p.earlier_groups = RDom(0, groups, "earlier_groups");
  p.earlier_groups.where(p.earlier_groups < p.group);
  p.group_start(p.part, p.group) = 0;
  p.group_start(p.part, p.group) += p.group_counts(p.earlier_groups);

  p.run_bits(p.run, p.group) = p.bits(p.run, p.group);
  p.part_runs = RDom(0, runs_per_part, "part_runs");
  p.part_count(p.part, p.group) += ones(p.run_bits(p.part * runs_per_part + p.part_runs, p.group));
  p.earlier = RDom(0, runs_per_part, "earlier");
  const Expr part = p.run / runs_per_part;
  p.run_start(p.run, p.group) = p.group_start(0, p.group);
  p.run_start(p.run, p.group) +=
      select(p.earlier < part, p.part_count(p.earlier, p.group), 0) +
      select(p.earlier < p.run % runs_per_part,
             ones(p.run_bits(part * runs_per_part + p.earlier, p.group)), 0);

  p.events = RDom(0, run_events, 0, runs_per_group, 0, groups, "events");
  const Expr event = p.events.x * runs_per_group + p.events.y;
  const Expr own_run = event / run_events;
  const Expr own_bits = p.run_bits(own_run, p.events.z);
  const Expr own_bit = cast<uint32_t>(1) << cast<uint32_t>(event % run_events);
  p.events.where((own_bits & own_bit) != 0);
  const Expr place = p.run_start(own_run, p.events.z) + ones(own_bits & (own_bit - 1));
  p.events.where(cast<uint32_t>(place) < cast<uint32_t>(room));
  p.positions(p.place) = undef<int32_t>();
  p.positions(unsafe_promise_clamped(place, 0, room - 1)) =
      p.events.z * (runs_per_group * run_events) + event;
  return p;
}

}  // namespace halation::generators::positions
