#include "generators/count/total.h"

namespace halation::generators::count {

using namespace Halide;

Expr Total::count_in(const Expr& sum) const {
  return cast<int32_t>(input.type() == UInt(8) ? sum : ((sum >> 8) & 0xff) + (sum >> 24));
}

Total total(const ImageParam& input, const Expr& low, const Expr& high, const Expr& outside) {
  Total t{.input = input};
  const Expr element = input(t.x, t.y);
  if (input.type() == UInt(8)) {
    // The others are a range too, which wraps.
    const Expr first = cast<uint8_t>(select(outside, high, low));
    const Expr last = cast<uint8_t>(select(outside, low, high) - 1);
    t.hits(t.x, t.y) = cast<uint8_t>(element - first <= last - first);
  } else {
    // In each half of a word, a byte plus 256 - bound carries into bit 8 where it reaches the
    // bound.
    const Expr halves = Expr(uint32_t{0x00010001});
    const Expr to_low = cast<uint32_t>(select(outside, 512, 256) - low) * halves;
    const Expr to_high = cast<uint32_t>(256 - high) * halves;
    const auto pair = [&](const Expr& word) {
      const Expr bytes = word & (halves * 0xff);
      return ((bytes + to_low) ^ (bytes + to_high)) & (halves * 0x100);
    };
    t.hits(t.x, t.y) = pair(element) + pair(element >> 8);
  }
  t.total(Var("only")) = undef<int64_t>();
  return t;
}

}  // namespace halation::generators::count
