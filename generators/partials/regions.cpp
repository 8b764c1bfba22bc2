#include "generators/partials/regions.h"

namespace halation::generators::partials {

using namespace Halide;

namespace {

// Of the cube's elements, those that come before its centre.
constexpr int earlier = 13;

Expr on_array(const Marks& marks, const Expr& index) {
  return unsafe_promise_clamped(index, 0, marks.mask.width() - 1);
}

Expr parent_of(const Marks& marks, const Expr& index) {
  return on_array(marks, marks.parents(index));
}

void over_pairs(const Marks& marks, RegionPass pass, Regions& r) {
  RDom& at = r.pairs = RDom(0, earlier, 0, marks.mask.width(), "pairs");
  const Expr across = at.x % 3 - 1, down = at.x / 3 % 3 - 1, deep = at.x / 9 - 1;
  // Halide takes the bounds of a condition's reads from whole blocks.
  const Expr element = min(at.y, marks.mask.width() - 1);
  const Expr own = cast<uint32_t>(element), width = cast<uint32_t>(marks.width);
  const Expr x = cast<int32_t>(own % width) + across;
  const Expr y = cast<int32_t>(own / width % cast<uint32_t>(marks.height)) + down;
  const Expr index = element + across + (down + deep * marks.height) * marks.width;
  const Expr other = clamp(index, 0, marks.mask.width() - 1);
  const Expr first = parent_of(marks, element), second = parent_of(marks, other);
  at.where(((marks.neighbours >> at.x) & 1) != 0);
  at.where(marks.mask(element) != 0 && marks.mask(other) != 0 && index >= 0 && x >= 0 &&
           x < marks.width && y >= 0 && y < marks.height && first != second);
  r.output(r.element) = undef<int32_t>();
  r.collides = pass == RegionPass::hook;
  if (r.collides) {
    const Expr later = on_array(marks, max(first, second));
    r.output(later) = min(r.output(later), min(first, second));
  } else {
    r.output(0) = 1 + at.x;
  }
}

}  // namespace

Regions regions(const Marks& marks, RegionPass pass, int hops) {
  Regions r;
  const Expr is_set = marks.mask(r.element) != 0;
  Expr ancestor = parent_of(marks, r.element);
  switch (pass) {
    case RegionPass::seed: r.output(r.element) = r.element; break;
    case RegionPass::hook:
    case RegionPass::differ: over_pairs(marks, pass, r); break;
    case RegionPass::jump:
      for (int hop = 0; hop < hops; ++hop) ancestor = parent_of(marks, ancestor);
      r.output(r.element) = ancestor;
      break;
    case RegionPass::roots:
      r.output(r.element) = select(is_set && ancestor == r.element, 1, 0);
      break;
    case RegionPass::number: r.output(r.element) = select(is_set, marks.numbers(ancestor), 0);
  }
  return r;
}

}  // namespace halation::generators::partials
