// Medians and percentiles, as NumPy's: between two ranks, they lie on the line from one to the
// next.
#include <cmath>

#include "compiler/check/formulas.h"
#include "compiler/check/numbers.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/typing.h"
#include "contract/sorting_network.h"

namespace halation::compiler {

// Of a few points, all of which count.
Typed Formulas::sorted_median(const Terms& terms) {
  const Typed& term = terms.term;
  std::vector<Typed> each;
  std::vector<Value> nodes;
  for_each_point(*graph_, terms.bound, [&](const Replacements& point) {
    each.push_back(term.mapped([&](Value node) { return replaced(*graph_, node, point); }));
    nodes.push_back(each.back().node());
  });
  const auto picking = [&](Op op) {
    return [this, op](const Typed& a, const Typed& b) { return arithmetic_.apply(op, a, b); };
  };
  if (!term.is_plain()) each = sorted_by_network(each, picking(Op::minimum), picking(Op::maximum));
  const auto ranked = [&](size_t rank) -> Typed {
    return term.is_plain() ? graph_->make(Op::ranked, nodes, Rank{static_cast<int>(rank)})
                           : each[rank];
  };
  Typed upper = ranked(each.size() / 2);
  upper.type = term.type;
  if (each.size() % 2 == 1) return upper;
  return arithmetic_.quotient(arithmetic_.apply(Op::add, ranked((each.size() / 2) - 1), upper),
                              graph_->integer(2));
}

// The planner finds the two ranks, once it knows what it can of the extents.
Typed Formulas::percentile(const Syntax& syntax, const Terms& terms) {
  const Syntax* const given = clause_of(syntax, "%");
  const bool has_ranges = std::ranges::all_of(
      terms.bound, [&](int variable) { return graph_->variables[variable].axis == none; });
  const bool is_few = has_ranges && points(*graph_, terms.bound).high <= limits::sorted_window;
  const bool is_plain_median = given == nullptr && has_ranges && terms.present->equals(1);
  if (is_plain_median && is_few) return sorted_median(terms);
  const Typed term = or_worst(Op::minimum, terms);
  const Typed count = count_of(terms);
  if (!term.is_plain() || !count.is_plain())
    reject(syntax.span, "these terms may pass 64 bits; give them a type, as in i64(a) or f64(a)");
  if (term.node()->recurs && !is_few) {
    reject(syntax.span, "a rank of the scan's own values takes fixed ranges, of at most ",
           limits::sorted_window, " points, which is the limit");
  }
  for (const int variable : terms.bound) {
    if (!graph_->is_range(variable)) graph_->ranked_axes.insert(graph_->variables[variable].axis);
  }

  const auto make = [&](Op op, Value a, Value b) { return graph_->make(op, {a, b}); };
  const auto whole = [&](Wide number) { return graph_->integer(number); };
  // The place between the first rank and the last is `share` parts of `parts`.
  const Value parts = whole(given == nullptr ? 2 : 100);
  Typed share = given == nullptr ? whole(1) : refusing_outside(*graph_, value(*given), {0, 100});
  if (given != nullptr) {
    if (!share.is_plain() || !share.node()->variables.empty() ||
        (share.is_constant() && !(share.node()->number() >= 0 && share.node()->number() <= 100))) {
      reject(given->span, "a percentage is one number from 0 to 100, such as a const or a param");
    }
    share = arithmetic_.clamp(share, whole(0), parts);
  }
  const Value last = make(Op::maximum, make(Op::subtract, count.node(), whole(1)), whole(0));
  Value below = nullptr, rest = nullptr;
  if (share.is_integer()) {
    const Value place = make(Op::multiply, share.node(), last);
    below = make(Op::floor_divide, place, parts);
    rest = make(Op::modulo, place, parts);
  } else {
    const auto real = [&](Value number) { return graph_->convert(number, Kind::f64); };
    const Value place =
        make(Op::divide, make(Op::multiply, real(share.node()), real(last)), real(parts));
    const Value floor = graph_->make(Op::floor, {place});
    below = arithmetic_.clamp(arithmetic_.cast(floor, HALATION_I64), whole(0), last).node();
    rest = make(Op::subtract, place, floor);
  }
  const Value is_between = arithmetic_.compare(Op::less, whole(0), rest);
  const Reduction ranks{Op::ranked, terms.bound};
  const Value lower = graph_->make(Op::reduce, {term.node(), below}, ranks);
  if (is_plain_median && is_between->equals(0)) return {lower, terms.term.type};
  const Value upper =
      is_between->equals(0)
          ? lower
          : graph_->make(Op::reduce, {term.node(), make(Op::add, below, is_between), lower}, ranks);

  // Of no points at all, this gives 0 / 0.
  const Value has_any =
      terms.present->equals(1) ? whole(1) : make(Op::less, whole(0), count.node());
  if (term.is_integer() && share.is_integer()) {
    const auto times = [&](const Typed& a, Value b) {
      return arithmetic_.apply(Op::multiply, a, b);
    };
    const Typed sum = arithmetic_.apply(Op::add, times(lower, parts),
                                        times(arithmetic_.apply(Op::subtract, upper, lower), rest));
    return arithmetic_.quotient(times(sum, has_any), make(Op::multiply, parts, has_any));
  }
  const std::vector<Value> ends = arithmetic_.floats({lower, upper});
  const Kind kind = ends[0]->kind;
  Value part = graph_->convert(rest, kind);
  if (share.is_integer()) part = make(Op::divide, part, graph_->convert(parts, kind));
  // As two products, it keeps an infinity, and overflows nowhere.
  const Value between =
      make(Op::add, make(Op::multiply, ends[0], make(Op::subtract, graph_->real(1, kind), part)),
           make(Op::multiply, ends[1], part));
  const Value found = graph_->make(Op::select, {make(Op::equal, lower, upper), ends[0], between});
  return graph_->make(Op::select, {has_any, found, graph_->real(NAN, kind)});
}

}  // namespace halation::compiler
