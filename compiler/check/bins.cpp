// A reduction with `by`. Several keys become one, and a minimum or a maximum becomes the largest of
// integers from 0. So all bins start as zeros, and a term that has no bin is a zero.
#include "compiler/check/growth.h"
#include "compiler/check/stages.h"
#include "compiler/ir/order_keys.h"
#include "compiler/ir/rewrite.h"
#include "contract/elements.h"

namespace halation::compiler {
namespace {

class Binner {
 public:
  explicit Binner(Stage& stage) : stage_(stage) {}

  Typed bin() {
    const Declaration& declaration = stage_.declaration;
    const std::string& name = stage_.formula.text;
    const size_t keys = declaration.keys.size();
    if (stage_.formula.form != Syntax::Form::reduction ||
        (name != "count" && name != "sum" && name != "mean" && name != "min" && name != "max")) {
      reject(stage_.formula.span, "'by' follows a count, sum, mean, min or max alone; compute the ",
             "rest in the next stage");
    }
    if ((!declaration.axes.empty() && declaration.axes.size() < keys) ||
        (!declaration.bins.empty() && declaration.bins.size() != keys)) {
      reject(stage_.array.span, "each key has one of the last axes, and one number after 'bins'; ",
             "write h[p, q] = count(y, x) by a[y, x], b[y, x] bins 256, 256");
    }
    stage_.bind_axes(declaration.axes.empty() ? 0 : declaration.axes.size() - keys);
    const Terms terms = stage_.formulas.terms_of(stage_.formula, declaration.keys);
    if (terms.term.estimate != nullptr) throw TooFewDigits();
    add_axes(terms);

    Typed result = name == "min" || name == "max" ? extremes(name == "min", terms)
                                                  : sums(terms.term, terms.present);
    if (name == "mean") return arithmetic_.mean(result, sums(graph_.integer(1), terms.present));
    return result;
  }

 private:
  [[nodiscard]] Value make(Op op, Value a, Value b) const { return graph_.make(op, {a, b}); }
  [[nodiscard]] Value choose(Value test, Value a, Value b) const {
    return graph_.make(Op::select, {test, a, b});
  }

  int64_t count_bins(size_t place, const Typed& key) {
    const Declaration& declaration = stage_.declaration;
    const Span span = declaration.keys[place].span;
    if (!key.is_integer()) {
      reject(span,
             "a key is an integer, and this is a float; use values of u8 or u16, or round it, ",
             "as in u8(a)");
    }
    if (!declaration.bins.empty())
      return stage_.formulas.whole_number(declaration.bins[place], "the number of bins",
                                          {1, limits::bins});
    const halation_type type = key.type.value_or(type_of(key.node()));
    if (!key.is_plain() || (type != HALATION_U8 && type != HALATION_U16)) {
      reject(span, "this key is ", contract::type_name(key.is_plain() ? type : HALATION_I64),
             ", and only u8 and u16 have a bin for each value; add the number of bins, as in ",
             "'bins 1000'");
    }
    return static_cast<int64_t>(range_of(type).size());
  }

  void add_axes(const Terms& terms) {
    const std::vector<Syntax>& names = stage_.declaration.axes;
    std::vector<int>& axes = stage_.array.axes;
    bins_.axes = axes;
    bound_ = terms.bound;
    for (const int variable : bound_) {
      const int axis = graph_.variables[variable].axis;
      if (graph_.is_range(variable) || std::ranges::count(axes, axis) > 0) {
        reject(stage_.formula.span, "'by' needs whole axes that the stage does not have; write ",
               "count(y, x: ...) by a[y, x]");
      }
      scatter_.axes.push_back(axis);
    }
    Value has_bin = graph_.integer(1);
    scatter_.key = place_ = graph_.integer(0);
    int64_t all = 1;
    for (size_t place = 0; const Typed& typed : terms.keys) {
      const int64_t count = count_bins(place++, typed);
      if (all *= count; all > limits::bins) {
        reject(stage_.array.span, "this has more than ", limits::bins,
               " bins, which is the limit; give fewer, with 'bins'");
      }
      const int axis = names.empty() ? graph_.add_axis("bin", count)
                                     : stage_.axes.fix(names[axes.size()], count);
      if (std::ranges::count(axes, axis) + std::ranges::count(scatter_.axes, axis) > 0)
        reject(stage_.array.span, "the last axis holds the bins; give it a name of its own");
      axes.push_back(axis);
      Value key = typed.is_plain() ? typed.node() : arithmetic_.cast(typed, HALATION_I64);
      if (terms.keys.size() > 1) {
        has_bin = make(Op::minimum, has_bin, graph_.make(Op::inside, {key}, AxisId{axis}));
        key = graph_.border(key, axis, HALATION_BORDER_EDGE);
      }
      const auto joined_to = [&](Value outer, Value own) {
        return make(Op::add, make(Op::multiply, outer, graph_.integer(count)), own);
      };
      scatter_.key = joined_to(scatter_.key, key);
      place_ = joined_to(place_, graph_.index(axis));
    }
    require_rank(axes.size(), stage_.array.span);
    scatter_.key = choose(has_bin, scatter_.key, graph_.integer(-1));
    bins_.axes.push_back(terms.keys.size() > 1 ? graph_.add_axis("bin", all) : axes.back());
  }

  // The new array.
  int scattered(Op op, Value term) {
    scatter_.op = op;
    scatter_.term = term;
    bins_.definition = scatter_;
    bins_.type = term->is_integer() ? HALATION_I64 : HALATION_F64;
    bins_.range = hull(term->range, {});
    bins_.growth.reset();
    if (op == Op::add && term->is_integer()) {
      bins_.range = range_of_sums(graph_, term, bound_);
      bins_.growth = summed(graph_, term, bound_);
    }
    stage_.add_part(bins_, "bins");
    return static_cast<int>(graph_.arrays.size()) - 1;
  }

  Value read(int array, Value bin) {
    std::vector<Value> indices = graph_.indices(bins_.axes);
    indices.back() = bin;
    return graph_.make(Op::read, indices, ArrayId{array});
  }

  Typed sums(Typed term, Value present) {
    if (!present->equals(1)) term = arithmetic_.select(present, term, graph_.integer(0));
    const auto add_up = [&](Value part) { return read(scattered(Op::add, part), place_); };
    if (!term.is_integer()) {
      const Value real = arithmetic_.floats({term})[0];
      return graph_.convert(add_up(real), real->kind);
    }
    Typed all = Integers(graph_).summed(term.limbs, add_up);
    all.type = HALATION_I64;
    return all;
  }

  // Limb by limb, among the terms that have their bin's higher limbs.
  Limbs largest(const Limbs& term, Value contends) {
    const bool is_narrow = term.size() == 1 && term[0]->range.high <= INT64_MAX;
    const Limbs limbs = is_narrow ? term : Integers(graph_).digits(term);
    const Value own_bin = graph_.border(scatter_.key, bins_.axes.back(), HALATION_BORDER_EDGE);
    Limbs best(limbs.size());
    for (size_t place = limbs.size(); place-- > 0;) {
      const int array = scattered(Op::maximum, choose(contends, limbs[place], graph_.integer(0)));
      best[place] = read(array, place_);
      contends = make(Op::minimum, contends, make(Op::equal, limbs[place], read(array, own_bin)));
    }
    return best;
  }

  Typed extremes(bool is_least, const Terms& terms) {
    const Integers integers(graph_);
    const Value own = terms.term.node();
    Limbs term = terms.term.limbs;
    Range range = bounds(term);
    if (!is_known(range)) throw Overflow();
    if (!own->is_integer()) {
      // A NaN takes the key just past the infinity that wins.
      range = keys_of_numbers(own->kind) + (is_least ? Range{-1, 0} : Range{0, 1});
      const Value key = graph_.make(Op::order_key, {own});
      term = {graph_.within(
          choose(make(Op::equal, own, own), key, graph_.integer(is_least ? range.low : range.high)),
          range)};
    }
    const Limbs start = integers.constant(is_least ? range.high : range.low);
    const Range distances{0, range.size() - 1};
    const Limbs best =
        largest(integers.clamped(is_least ? integers.apply(Op::subtract, start, term)
                                          : integers.apply(Op::subtract, term, start),
                                 distances),
                terms.present);
    Typed result =
        integers.clamped(integers.apply(is_least ? Op::subtract : Op::add, start, best), range);
    if (!own->is_integer()) result = from_key(graph_, result.node(), own->kind);
    result.type = terms.term.type;
    return result;
  }

  Stage& stage_;
  Graph& graph_ = stage_.scope.graph;
  const Arithmetic& arithmetic_ = stage_.formulas.arithmetic();
  std::vector<int> bound_;
  Scatter scatter_;
  Array bins_{Scatter{}, "", {}};
  Value place_ = nullptr;  // of the stage's element among the bins
};

}  // namespace

Typed binned(Stage& stage) {
  return Binner(stage).bin();
}

}  // namespace halation::compiler
