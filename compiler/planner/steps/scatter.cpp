// The kernel loops along the terms, and never along the bins.
#include <cmath>

#include "compiler/ir/order_keys.h"
#include "compiler/ir/typing.h"
#include "compiler/planner/hoist.h"
#include "compiler/planner/steps.h"

namespace halation::compiler {
namespace {

// So short that a block's sums of them fit the 32 bits of shared memory's atomics.
constexpr int digit_bits = 18;

// A GPU's threads add in any order, so each term becomes digits, in units of its own bin's largest
// term. Those of an f32 hold 52 bits and those of an f64 88, which outlasts a sum's own rounding.
class FixedPoint {
 public:
  FixedPoint(PlannedGraph& graph, const Array& array) : graph_(graph), bins_(array) {}

  Value sums() {
    const Value term = bins_.as<Scatter>().term;
    const Kind kind = term->kind;
    const int fraction_bits = kind == Kind::f64 ? 52 : 23;
    const Wide infinite = keys_of_numbers(kind).high >> fraction_bits;
    // The largest exponent, as it is stored, and one more for a NaN.
    const Value size = graph_.make(Op::order_key, {graph_.make(Op::abs, {term})});
    const Value exponent =
        graph_.within(choose(make(Op::equal, term, term),
                             make(Op::floor_divide, size, graph_.integer(Wide{1} << fraction_bits)),
                             graph_.integer(infinite + 1)),
                      {0, infinite + 1});
    const int exponents = scattered(Op::maximum, exponent);
    const auto is_finite = [&](Value own) { return make(Op::less, own, graph_.integer(infinite)); };
    // 2^exponent, or its reciprocal, where either is an ordinary f64.
    const auto power = [&](Value own, int sign) {
      const Value unbiased = make(Op::subtract, own, graph_.integer(infinite / 2));
      const Value held = make(Op::minimum, make(Op::maximum, unbiased, graph_.integer(-1022)),
                              graph_.integer(1022));
      const Value biased =
          make(Op::add, make(Op::multiply, held, graph_.integer(sign)), graph_.integer(1023));
      return from_key(graph_, make(Op::multiply, biased, graph_.integer(Wide{1} << 52)), Kind::f64);
    };

    const Value of_bin = read(
        exponents, graph_.border(bins_.as<Scatter>().key, bins_.axes.back(), HALATION_BORDER_EDGE));
    const Value real = graph_.convert(term, Kind::f64);
    Value rest = make(Op::multiply, real, power(of_bin, -1));
    const Value place = graph_.index(bins_.axes.back());
    std::vector<Value> digits;
    for (int digit = 0; digit < (kind == Kind::f64 ? 5 : 3); ++digit) {
      rest = make(Op::multiply, rest, number(std::ldexp(1.0, digit_bits - (digit == 0 ? 2 : 0))));
      const Value whole = graph_.make(Op::round, {rest});
      rest = make(Op::subtract, rest, whole);
      // A bin that holds an infinity counts those of each sign instead.
      const Value counted = make(Op::equal, real, number(digit == 0 ? HUGE_VAL : -HUGE_VAL));
      const Value own =
          choose(is_finite(of_bin), graph_.make(Op::cast, {whole}, HALATION_I32), counted);
      digits.push_back(read(
          scattered(Op::add, graph_.within(own, {-(1 << digit_bits), 1 << digit_bits})), place));
    }

    Value sum = number(0);
    for (auto digit = digits.size(); digit-- > 0;) {
      sum = make(Op::multiply, make(Op::add, sum, graph_.convert(digits[digit], Kind::f64)),
                 number(std::ldexp(1.0, (digit == 0 ? 2 : 0) - digit_bits)));
    }
    const auto infinity_if = [&](Value count, double value) {
      return choose(make(Op::less, graph_.integer(0), count), number(value), number(0));
    };
    const Value largest = read(exponents, place);
    const Value unbounded =
        choose(make(Op::equal, largest, graph_.integer(infinite)),
               make(Op::add, infinity_if(digits[0], HUGE_VAL), infinity_if(digits[1], -HUGE_VAL)),
               number(NAN));
    return choose(is_finite(largest), make(Op::multiply, sum, power(largest, 1)), unbounded);
  }

 private:
  Value make(Op op, Value a, Value b) { return graph_.make(op, {a, b}); }
  Value choose(Value test, Value a, Value b) { return graph_.make(Op::select, {test, a, b}); }
  Value number(double value) { return graph_.real(value, Kind::f64); }

  int scattered(Op op, Value term) {
    Array part = bins_;
    part.as<Scatter>().op = op;
    part.as<Scatter>().term = term;
    part.name += op == Op::add ? ".digit" : ".exponent";
    part.type = HALATION_I64;
    part.range = term->range * Range{0, op == Op::add ? limits::elements : 1};
    return graph_.add_array(part);
  }

  Value read(int array, Value bin) {
    std::vector<Value> indices = graph_.indices(bins_.axes);
    indices.back() = bin;
    return graph_.make(Op::read, indices, ArrayId{array});
  }

  PlannedGraph& graph_;
  const Array& bins_;
};

}  // namespace

StepTraits traits_of(const Array& array, const Scatter& scatter) {
  return {.kind = HALATION_PROGRAM_SCATTER,
          .kept = {array.axes.begin(), array.axes.end() - 1},
          .reduced = scatter.axes,
          .op = scatter.op,
          .verb = "reduced over",
          .has_partials = true,
          .takes_channels = false,
          .is_dense = true};
}

// The terms are met in the order of their memory.
void prepare(PlannedGraph& graph, Array& /*array*/, Scatter& scatter) {
  scatter.axes = in_memory_order(graph, scatter.axes, {scatter.key, scatter.term}, {});
}

void add_bins_as_integers(PlannedGraph& graph) {
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    if (graph.on_cuda && array.is<Scatter>() && !is_integer(array.type))
      array.definition = Map{FixedPoint(graph, array).sums()};
  }
}

}  // namespace halation::compiler
