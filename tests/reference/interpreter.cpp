#include "tests/reference/interpreter.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace halation::reference {
namespace {

using language::Array;
using language::Kind;
using language::Op;
using language::Value;
using language::Wide;

constexpr Number unknown = INFINITY;
// exp, log, pow and atan2 are within so many roundings. That of pow's exponent is besides.
constexpr Number function_roundings = 8;

struct Estimate {
  Number value = 0, error = 0;
};

Number wrapped(Wide value) {
  return static_cast<Number>(static_cast<int64_t>(value));
}

// `size` is the magnitude that the roundings are relative to.
Estimate rounded(Kind kind, Estimate exact, Number size, Number roundings = 1) {
  if (kind == Kind::integer) return exact;
  const bool is_single = kind == Kind::f32;
  if (std::isnan(exact.error) || (!std::isfinite(exact.value) && exact.error > 0))
    return {exact.value, unknown};
  if (!std::isfinite(exact.value)) return exact;
  if (size > (is_single ? 0x1p127L : 0x1p1023L)) return {exact.value, unknown};
  // Whole numbers that the type holds stay exact, which keeps tests on them decided.
  if (exact.error == 0 && roundings == 1 && size < 0x1p20L &&
      exact.value * 16 == std::floor(exact.value * 16))
    return exact;
  // A device may flush denormals.
  return {exact.value, exact.error + (roundings * size * (is_single ? 0x1p-23L : 0x1p-52L)) +
                           (is_single ? 0x1p-125L : 0x1p-1021L)};
}

// For a function that rises or falls all the way across the operand's interval.
Estimate through(const Estimate& a, const std::function<Number(Number)>& function) {
  const Number value = function(a.value);
  if (a.error == 0) return {value};
  const Number low = function(a.value - a.error);
  const Number high = function(a.value + a.error);
  if (a.error == unknown || std::isnan(low) != std::isnan(high)) return {value, unknown};
  if (std::isnan(low) || low == high) return {value};
  return {value, std::max(std::abs(low - value), std::abs(high - value))};
}

Estimate picked(bool least, const Estimate& a, const Estimate& b) {
  const bool first = std::isnan(a.value) || (least ? a.value < b.value : a.value > b.value);
  const bool is_clear = std::abs(a.value - b.value) > a.error + b.error;
  return {first ? a.value : b.value, is_clear ? (first ? a : b).error : std::max(a.error, b.error)};
}

Number integer_quotient(Op op, Number a, Number b) {
  if (b == 0) return 0;
  const auto dividend = static_cast<Wide>(a);
  const auto divisor = static_cast<Wide>(b);
  Wide quotient = dividend / divisor;
  if (quotient * divisor != dividend && (dividend < 0) != (divisor < 0)) --quotient;
  const auto rest = static_cast<Number>(dividend - (quotient * divisor));
  if (op == Op::modulo) return rest;
  const bool up =
      std::abs(2 * rest) > std::abs(b) || (std::abs(2 * rest) == std::abs(b) && quotient % 2 != 0);
  return static_cast<Number>(quotient + (op == Op::rounded_divide && up ? 1 : 0));
}

Estimate arithmetic(Op op, Kind kind, const Estimate& a, const Estimate& b) {
  const Number errors = a.error + b.error;
  const auto function = [&](const Estimate& exact, Number roundings) {
    return rounded(kind, exact, std::abs(exact.value), roundings);
  };
  switch (op) {
    case Op::add:
      return rounded(kind, {a.value + b.value, errors}, std::abs(a.value) + std::abs(b.value));
    case Op::subtract: return arithmetic(Op::add, kind, a, {-b.value, b.error});
    case Op::multiply:
      return function(
          {a.value * b.value,
           errors == 0 ? 0
                       : (a.error * std::abs(b.value)) + (b.error * (std::abs(a.value) + a.error))},
          1);
    case Op::divide: {
      const Number value = a.value / b.value;
      if (b.error > 0 && b.error >= std::abs(b.value)) return {value, unknown};
      // A zero's sign is not followed.
      if (b.value == 0 && a.value != 0) return {value, unknown};
      return function({value, errors == 0 ? 0
                                          : (a.error + (std::abs(value) * b.error)) /
                                                (std::abs(b.value) - b.error)},
                      1);
    }
    case Op::floor_divide:
    case Op::modulo:
    case Op::rounded_divide:
      return {integer_quotient(op, a.value, b.value), errors > 0 ? unknown : 0};
    case Op::minimum:
    case Op::maximum: return picked(op == Op::minimum, a, b);
    case Op::abs: return {std::abs(a.value), a.error};
    case Op::less:
    case Op::less_equal:
    case Op::equal: {
      const bool holds = op == Op::less    ? a.value < b.value
                         : op == Op::equal ? a.value == b.value
                                           : a.value <= b.value;
      return {
          holds ? 1.0L : 0.0L,
          errors == unknown || (errors > 0 && std::abs(a.value - b.value) <= errors) ? 1.0L : 0.0L};
    }
    case Op::sqrt: return function(through(a, sqrtl), 1);
    case Op::exp: return function(through(a, expl), function_roundings);
    case Op::log: return function(through(a, logl), function_roundings);
    case Op::floor: return through(a, floorl);
    case Op::pow: {
      if (b.error > 0 || (a.error > 0 && a.error >= std::abs(a.value))) return {0, unknown};
      const Estimate power = through(a, [&](Number base) { return std::pow(base, b.value); });
      const Number exponent = power.value == 0 ? 0 : std::abs(std::log(std::abs(power.value)));
      return function(power, function_roundings + (3 * exponent));
    }
    default: {
      const Number radius = std::hypot(a.value, b.value);
      const bool on_the_cut = b.value <= b.error && std::abs(a.value) <= a.error;
      const Number error = errors == 0 ? 0 : 2 * errors / radius;
      return function(
          {std::atan2(a.value, b.value), on_the_cut || errors > radius / 2 ? unknown : error},
          function_roundings);
    }
  }
}

class Interpreter {
 public:
  Interpreter(const language::Graph& graph, const std::vector<Tensor>& inputs,
              const Numbers& params)
      : graph_(graph),
        params_(params),
        variables_(graph.variables.size()),
        arrays_(graph.arrays.size()) {
    extents_.resize(graph.axes.size());
    for (size_t next = 0; const int id : graph.inputs()) {
      const Tensor& input = inputs[next++];
      arrays_[id] = {input, Tensor::filled(input.shape, 0)};
      for (size_t position = 0; position < input.shape.size(); ++position) {
        extents_[graph.arrays[id].axes[position]] = input.shape[position];
      }
    }
    for (size_t axis = 0; axis < extents_.size(); ++axis) {
      const language::Axis& own = graph.axes[axis];
      if (own.fixed > 0) extents_[axis] = own.fixed;
      if (own.derived != nullptr)
        extents_[axis] =
            std::max<int64_t>(0, static_cast<int64_t>(at_this_point(own.derived).value));
    }
    for (const int id : graph.order()) {
      if (graph.arrays[id].role != Array::Role::input) compute(id);
    }
  }

  [[nodiscard]] const Bounded& array(int id) const { return arrays_[id]; }

 private:
  using Known = std::unordered_map<Value, Estimate>;

  [[nodiscard]] Index shape_of(const std::vector<int>& axes) const {
    Index shape;
    shape.reserve(axes.size());
    for (const int axis : axes) shape.push_back(extents_[axis]);
    return shape;
  }

  void over(const std::vector<int>& axes, const std::function<void(const Index&)>& visit) {
    for_each_index(shape_of(axes), [&](const Index& index) {
      for (size_t position = 0; position < axes.size(); ++position) {
        variables_[graph_.axes[axes[position]].variable] = index[position];
      }
      visit(index);
    });
  }

  void compute(int id) {
    const Array& array = graph_.arrays[id];
    Bounded& result = arrays_[id];
    result.value = result.error = Tensor::filled(shape_of(array.axes), 0);
    const auto set = [&](const Index& index, const Estimate& element) {
      result.value.values[result.value.offset(index)] = element.value;
      result.error.values[result.value.offset(index)] = element.error;
    };
    const auto plus = [&](const Index& index, const Estimate& term) {
      const Estimate before{result.value.at(index), result.error.at(index)};
      if (array.type != HALATION_I64) return arithmetic(Op::add, Kind::f64, before, term);
      return Estimate{wrapped(static_cast<Wide>(before.value) + static_cast<Wide>(term.value)),
                      before.error + term.error};
    };
    if (array.role == Array::Role::table) {
      std::ranges::transform(array.entries, result.value.values.begin(), [](Value entry) {
        return entry->is_integer() ? static_cast<Number>(entry->range.low) : entry->real;
      });
    } else if (array.role == Array::Role::fold) {
      over({array.axes.begin(), array.axes.end() - 1}, [&](Index bin) {
        bin.push_back(0);
        over(array.reduced, [&](const Index& /*index*/) {
          const Estimate key = at_this_point(array.key);
          if (key.error > 0) std::ranges::fill(result.error.values, unknown);
          if (key.value < 0 || key.value >= static_cast<Number>(result.value.shape.back())) return;
          bin.back() = static_cast<int64_t>(key.value);
          set(bin, plus(bin, at_this_point(array.body)));
        });
      });
    } else {
      over(array.axes, [&](const Index& index) {
        Estimate element = at_this_point(array.body);
        if (array.role == Array::Role::scan) {
          Index before = index;
          int64_t& place =
              before[std::ranges::find(array.axes, array.reduced[0]) - array.axes.begin()];
          place = std::max<int64_t>(place - 1, 0);
          element = plus(before, element);
        }
        set(index, element);
      });
    }
  }

  Estimate at_this_point(Value node) {
    Known known;
    return visit(node, known);
  }

  Estimate visit(Value node, Known& known) {
    if (const auto found = known.find(node); found != known.end()) return found->second;
    return known[node] = evaluate(node, known);
  }

  Estimate evaluate(Value node, Known& known) {
    if (node->op == Op::reduce) return reduction(node);
    std::vector<Estimate> operands;
    operands.reserve(node->operands.size());
    for (const Value operand : node->operands) operands.push_back(visit(operand, known));
    const Estimate a = operands.empty() ? Estimate{} : operands.front();
    const Estimate b = operands.empty() ? Estimate{} : operands.back();
    switch (node->op) {
      case Op::constant:
        if (node->is_integer()) return {static_cast<Number>(node->range.low)};
        return {node->kind == Kind::f32 ? static_cast<float>(node->real) : node->real};
      case Op::variable: return {static_cast<Number>(variables_[node->id])};
      case Op::param: return {params_[node->id]};
      case Op::extent: return {static_cast<Number>(extents_[node->id])};
      case Op::read: return element(node->id, operands);
      case Op::border:
        return {border(node->mode, static_cast<Wide>(a.value), extents_[node->id]), a.error};
      case Op::inside:
        return {a.value >= 0 && a.value < static_cast<Number>(extents_[node->id]) ? 1.0L : 0.0L,
                a.error};
      case Op::select:
        return a.error > 0 ? Estimate{b.value, unknown} : operands[a.value != 0 ? 1 : 2];
      case Op::ranked: return ranked(operands, node->id);
      case Op::convert:
      case Op::cast: {
        const int type = node->op == Op::cast      ? node->id
                         : node->kind == Kind::f32 ? HALATION_F32
                                                   : HALATION_F64;
        return through(a, [&](Number value) { return stored(value, type); });
      }
      case Op::equal:
        if (node->operands[0] == node->operands[1])
          return {std::isnan(a.value) ? 0.0L : 1.0L, a.error == unknown ? 1.0L : 0.0L};
        [[fallthrough]];
      default: return arithmetic(node->op, node->operands[0]->kind, a, b);
    }
  }

  [[nodiscard]] Estimate element(int id, const std::vector<Estimate>& indices) const {
    Index index;
    index.reserve(indices.size());
    for (const Estimate& each : indices) {
      if (each.error > 0) return {0, unknown};
      index.push_back(static_cast<int64_t>(each.value));
    }
    return {arrays_[id].value.at(index), arrays_[id].error.at(index)};
  }

  static Number border(halation_border mode, Wide index, Wide extent) {
    if (mode == HALATION_BORDER_EDGE || extent == 1)
      return static_cast<Number>(std::clamp<Wide>(index, 0, extent - 1));
    const Wide repeated = mode == HALATION_BORDER_SYMMETRIC ? 1 : 0;
    const Wide period = mode == HALATION_BORDER_WRAP ? extent : 2 * (extent - 1 + repeated);
    const Wide phase = ((index % period) + period) % period;
    return static_cast<Number>(phase < extent ? phase : period - repeated - phase);
  }

  static Estimate ranked(std::vector<Estimate> values, int rank) {
    const Number error = std::ranges::max(values, {}, &Estimate::error).error;
    if (std::ranges::any_of(values, [](const Estimate& each) { return std::isnan(each.value); }))
      return {NAN, error};
    std::ranges::sort(values, {}, &Estimate::value);
    return {values[rank].value, error};
  }

  Estimate reduction(Value node) {
    const auto op = static_cast<Op>(node->id);
    const std::vector<int64_t> outer = variables_;
    Index counts;
    for (const int variable : node->bound) {
      const auto& [axis, range] = graph_.variables[variable];
      counts.push_back(axis == language::none ? static_cast<int64_t>(range.size())
                                              : extents_[axis]);
    }
    // An inner reduction is often the same for every term.
    Index place;
    for (const int variable : node->variables) place.push_back(variables_[variable]);
    if (const auto last = last_.find(node); last != last_.end() && last->second.first == place)
      return last->second.second;

    Estimate total{op == Op::add        ? 0
                   : op == Op::multiply ? 1
                   : op == Op::minimum  ? unknown
                                        : -unknown};
    Number size = 0;
    Number terms = 0;
    for_each_index(counts, [&](const Index& index) {
      for (size_t position = 0; position < index.size(); ++position) {
        const int variable = node->bound[position];
        variables_[variable] =
            static_cast<int64_t>(graph_.variables[variable].range.low) + index[position];
      }
      const Estimate term = at_this_point(node->operands[0]);
      const auto bits = [](Number value) {
        return static_cast<uint64_t>(static_cast<Wide>(value));
      };
      const bool wraps =
          node->is_integer() && node->range.low < 0 && (op == Op::add || op == Op::multiply);
      const uint64_t low_bits = !wraps          ? 0
                                : op == Op::add ? bits(total.value) + bits(term.value)
                                                : bits(total.value) * bits(term.value);
      total = arithmetic(op, op == Op::multiply ? node->kind : Kind::integer, total, term);
      if (wraps) total.value = wrapped(low_bits);
      size += std::abs(term.value);
      ++terms;
    });
    variables_ = outer;
    // A long sum is added up in f64.
    if (op == Op::add)
      total =
          rounded(node->kind, total, size, std::min(terms, node->kind == Kind::f32 ? 256 : terms));
    last_[node] = {place, total};
    return total;
  }

  const language::Graph& graph_;
  const Numbers& params_;
  std::vector<int64_t> variables_, extents_;
  std::vector<Bounded> arrays_;
  std::map<Value, std::pair<Index, Estimate>> last_;
};

}  // namespace

std::vector<Bounded> interpret(const language::Graph& graph, const std::vector<Tensor>& inputs,
                               const Numbers& params) {
  const Interpreter interpreter(graph, inputs, params);
  std::vector<Bounded> outputs;
  for (const int id : graph.outputs()) outputs.push_back(interpreter.array(id));
  return outputs;
}

}  // namespace halation::reference
