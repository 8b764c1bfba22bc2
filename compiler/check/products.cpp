#include "compiler/check/products.h"

#include <cmath>
#include <utility>

#include "compiler/check/growth.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"

namespace halation::compiler {
namespace {

constexpr Wide exact_below = Wide{1} << 96;
constexpr auto exact_below_real = static_cast<double>(exact_below);
constexpr size_t exact_limbs = 5;
// A product of a known number of factors is written out, where it has no more bits than this.
constexpr double max_bits_written_out = 256;

double bits_of(const Typed& term) {
  const Wide most = magnitudes(bounds(term.limbs)).high;
  return is_known(most) ? std::log2(static_cast<double>(std::max<Wide>(most, 2)))
                        : static_cast<double>(limb_bits * term.limbs.size());
}

}  // namespace

Value Products::is_exact(const Typed& a) const {
  if (a.estimate == nullptr) return graph_->integer(1);
  return integers_.compare(Op::less, integers_.abs(a.limbs), integers_.constant(exact_below));
}

Value Products::real(const Typed& a) const {
  const Value nearest = integers_.real(a.limbs);
  return a.estimate == nullptr ? nearest
                               : graph_->make(Op::select, {is_exact(a), nearest, a.estimate});
}

Value Products::bounded(Value estimate, double most) const {
  return graph_->make(Op::minimum,
                      {graph_->make(Op::maximum, {estimate, number(-most)}), number(most)});
}

Typed Products::with_estimate(const Limbs& limbs, Value estimate) const {
  Typed result = integers_.clamped(limbs, {-exact_below, exact_below});
  result.estimate = estimate;
  return result;
}

Typed Products::settled(const Limbs& exact, Value holds, Value estimate) const {
  // An infinity times 0, or over it.
  estimate = graph_->make(Op::select,
                          {graph_->make(Op::equal, {estimate, estimate}), estimate, number(0)});
  const Limbs rough =
      integers_.clamped(integers_.whole(bounded(estimate, exact_below_real), exact_limbs),
                        {bounds(exact).low < 0 ? -exact_below : 0, exact_below});
  return with_estimate(integers_.select(holds, exact, rough), estimate);
}

Typed Products::apply(Op op, const Typed& a, const Typed& b) const {
  if (a.estimate == nullptr && b.estimate == nullptr) return integers_.apply(op, a.limbs, b.limbs);
  if (op == Op::minimum) return select(compare(Op::less, b, a), b, a);
  if (op == Op::maximum) return select(compare(Op::less, a, b), b, a);
  const Range first = bounds(a.limbs);
  const Range second = op == Op::subtract ? Range{} - bounds(b.limbs) : bounds(b.limbs);
  const Range opposed{-exact_below / 2, exact_below / 2};
  const bool may_cancel = (op == Op::add || op == Op::subtract) &&
                          ((first.low < opposed.low && second.high > opposed.high) ||
                           (second.low < opposed.low && first.high > opposed.high));
  if (may_cancel || op == Op::modulo) throw TooFewDigits();

  const bool divides = op == Op::floor_divide || op == Op::rounded_divide;
  Value estimate = graph_->make(divides ? Op::divide : op, {real(a), real(b)});
  if (op == Op::floor_divide) estimate = graph_->make(Op::floor, {estimate});
  if (divides) {
    const Value by_zero = compare(Op::equal, b, graph_->integer(0));
    estimate = graph_->make(Op::select, {by_zero, number(0), estimate});
  }
  return settled(integers_.apply(op, a.limbs, b.limbs),
                 graph_->make(Op::minimum, {is_exact(a), is_exact(b)}), estimate);
}

Value Products::compare(Op op, const Typed& a, const Typed& b) const {
  const Value exact = integers_.compare(op, a.limbs, b.limbs);
  const auto is_small = [](const Typed& side) {
    return magnitudes(bounds(side.limbs)).high < exact_below;
  };
  if ((a.estimate == nullptr && b.estimate == nullptr) || is_small(a) || is_small(b)) return exact;
  return graph_->make(Op::select, {graph_->make(Op::minimum, {is_exact(a), is_exact(b)}), exact,
                                   graph_->make(op, {real(a), real(b)})});
}

Typed Products::select(Value test, const Typed& a, const Typed& b) const {
  const Limbs limbs = integers_.select(test, a.limbs, b.limbs);
  if (a.estimate == nullptr && b.estimate == nullptr) return limbs;
  return with_estimate(limbs, graph_->make(Op::select, {test, real(a), real(b)}));
}

Typed Products::abs(const Typed& a) const {
  Typed result = integers_.abs(a.limbs);
  if (a.estimate != nullptr) result.estimate = graph_->make(Op::abs, {a.estimate});
  return result;
}

Typed Products::count(const std::vector<int>& bound) const {
  // Extents first, since typing knows that those of one array multiply to at most 2^40.
  Limbs extents = integers_.constant(1);
  Wide window = 1;
  for (const int variable : bound) {
    const int axis = graph_->variables[variable].axis;
    if (axis == none) {
      window *= graph_->count(variable);
    } else {
      extents =
          integers_.apply(Op::multiply, extents, {graph_->make(Op::extent, {}, AxisId{axis})});
    }
  }
  return integers_.apply(Op::multiply, extents, integers_.constant(window));
}

Typed Products::sum(const std::vector<int>& bound, const Typed& term) const {
  if (term.estimate != nullptr) {
    if (bounds(term.limbs).low < 0) throw TooFewDigits();
    return settled(sum(bound, term.limbs).limbs, graph_->reduce(Op::minimum, bound, is_exact(term)),
                   graph_->reduce(Op::add, bound, real(term)));
  }
  const auto add_up = [&](Value part) { return sum_with_range(*graph_, bound, part); };
  if (term.is_plain()) {
    if (const Value node = if_it_fits([&] { return add_up(term.node()); })) return node;
  }
  // A limb has room for the points of whole axes, but not for a window at each of them.
  std::vector<int> windows, axes;
  for (const int variable : bound) {
    (graph_->variables[variable].axis == none ? windows : axes).push_back(variable);
  }
  if (!windows.empty() && !axes.empty()) return sum(axes, sum(windows, term));
  return integers_.summed(term.limbs, add_up);
}

Typed Products::extreme(Op op, const std::vector<int>& bound, const Typed& term) const {
  Typed result = integers_.extreme(op, bound, term.limbs);
  if (term.estimate != nullptr) result.estimate = graph_->reduce(op, bound, real(term));
  return result;
}

Typed Products::product(const std::vector<int>& bound, const Typed& term) const {
  if (term.is_plain()) {
    const Value node = if_it_fits([&] {
      return graph_->make(reduction_with_range(*graph_, Op::multiply, bound, term.node()));
    });
    if (node != nullptr) return node;
  }
  const Range factors = points(*graph_, bound);
  if (term.estimate != nullptr || factors.size() > 1 ||
      static_cast<double>(factors.high) * bits_of(term) > max_bits_written_out) {
    return unbounded_product(bound, term);
  }
  Limbs all = integers_.constant(1);
  for_each_point(*graph_, bound, [&](const Replacements& point) {
    const Typed factor = term.mapped([&](Value node) { return replaced(*graph_, node, point); });
    all = integers_.apply(Op::multiply, all, factor.limbs);
  });
  return all;
}

// Multiplying in i64 gives the low 64 bits, and in f64 enough of the high ones: below 2^96 fewer
// than a hundred factors can round.
Typed Products::unbounded_product(const std::vector<int>& bound, const Typed& term) const {
  const Value factor = integers_.low_word(term.limbs);
  const bool wrapped = std::exchange(graph_->wraps, true);
  const Value low = graph_->make(Op::wrap, {graph_->reduce(Op::multiply, bound, factor)});
  graph_->wraps = wrapped;
  const Value all = graph_->reduce(Op::multiply, bound, real(term));
  const Value estimate =
      graph_->make(Op::select, {graph_->make(Op::equal, {all, all}), all, number(0)});

  const Value ahead = graph_->make(
      Op::subtract, {bounded(estimate, 2 * exact_below_real), graph_->convert(low, Kind::f64)});
  const Value words =
      graph_->make(Op::cast, {graph_->make(Op::multiply, {ahead, number(0x1p-64)})}, HALATION_I64);
  const Limbs high = integers_.apply(Op::multiply, {words}, integers_.constant(Wide{1} << 64));
  // Where a plan fixes a few channels this test folds, and all but the low word drops out.
  const Value is_short =
      integers_.compare(Op::less_equal, count(bound).limbs,
                        integers_.constant(static_cast<Wide>(62 / bits_of(term))));
  Limbs exact = integers_.select(is_short, {low}, integers_.apply(Op::add, high, {low}));
  if (bounds(term.limbs).low >= 0)
    exact = integers_.apply(Op::maximum, exact, integers_.constant(0));
  return with_estimate(exact, estimate);
}

}  // namespace halation::compiler
