#include "generators/stencil/rank.h"

#include "contract/sorting_network.h"
#include "contract/stencil.h"

namespace halation::generators::stencil {

using namespace Halide;

Expr RankRule::among(const Expr& numbers) const {
  const Expr share =
      cast<int32_t>((cast<uint64_t>(numbers) * fraction) >> contract::stencil::rank_fraction_bits);
  return max(min(share + offset, numbers - 1), 0);
}

SortedRank sorted_rank(const ImageParam& input, const ImageParam& offsets, const Expr& pixel_stride,
                       const Elements& keys, const Expr& last_number, const RankRule& rule,
                       int size) {
  SortedRank r;
  Func& offset = r.offset;
  offset(r.x) = read_in_range(offsets, {r.x});
  std::vector<Expr> all;
  for (int tap = 0; tap < size; ++tap) {
    const Expr key =
        keys.load(read_in_range(input, {r.x + offset(3 * tap) * pixel_stride,
                                        r.y + offset((3 * tap) + 1), r.z + offset((3 * tap) + 2)}));
    all.push_back(max(key, select(tap < rule.count, key.type().min(), key.type().max())));
  }
  const Type lane = all[0].type();
  const std::vector<Expr> sorted = sorted_by_network(
      all, [](const Expr& a, const Expr& b) { return min(a, b); },
      [](const Expr& a, const Expr& b) { return max(a, b); });

  Expr rank = cast(lane, rule.offset);
  if (last_number.defined()) {
    Expr numbers = cast(lane, 0);
    for (const Expr& key : all) numbers += cast(lane, key <= last_number);
    numbers = min(cast<int32_t>(numbers), rule.count);
    rank = cast(lane, select(numbers < rule.fewest, rule.count - 1, rule.among(numbers)));
  }
  Expr found = sorted[0];
  for (int place = 1; place < size; ++place) found = select(rank == place, sorted[place], found);
  r.output(r.x, r.y, r.z) = keys.store(found);
  return r;
}

CountedRank counted_rank(const ImageParam& input, const std::vector<Expr>& size,
                         const Expr& pixel_stride, const Expr& flip, const Expr& rank) {
  CountedRank m;
  m.across = RDom(0, size[0], "across");
  m.down = RDom(0, size[1], 0, size[2], "down");
  const Var dy("dy"), dz("dz");
  // Signed, which is the comparison that every instruction set has.
  const Expr to_signed = flip ^ cast<uint8_t>(0x80);
  const Expr key = reinterpret<int8_t>(
      read_in_range(input, {m.x + m.across * pixel_stride, m.y + dy, m.z + dz}) ^ to_signed);

  Expr so_far = Int(8).min();
  for (int bit = 7; bit >= 0; --bit) {
    const Expr guess = so_far ^ reinterpret<int8_t>(cast<uint8_t>(1 << bit));
    Func row = m.along_rows.emplace_back("along_row");
    row(m.x, m.y, m.z, dy, dz) = cast<uint8_t>(0);
    row(m.x, m.y, m.z, dy, dz) += cast<uint8_t>(key < guess);
    Func all = m.over_rows.emplace_back("over_rows");
    all(m.x, m.y, m.z) = cast<uint16_t>(0);
    all(m.x, m.y, m.z) += cast<uint16_t>(row(m.x, m.y, m.z, m.down.x, m.down.y));
    Func found = m.found.emplace_back("found");
    found(m.x, m.y, m.z) = select(all(m.x, m.y, m.z) <= cast<uint16_t>(rank), guess, so_far);
    so_far = found(m.x, m.y, m.z);
  }
  m.output(m.x, m.y, m.z) = reinterpret<uint8_t>(so_far) ^ to_signed;
  return m;
}

}  // namespace halation::generators::stencil
