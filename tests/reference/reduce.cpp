#include "tests/reference/reduce.h"

#include <cmath>
#include <limits>
#include <span>

namespace halation::reference {
namespace {

// A long double holds any i64, but not their sums.
__extension__ using Wide = __int128;

using Options = halation_reduce_options;

struct Outcome {
  Number value, magnitude;
  int64_t index = 0;
};

bool is_skipped(Number value, const Options& options) {
  return std::isnan(value) && options.nan_rule == HALATION_NAN_SKIP;
}

Outcome extreme(const Numbers& run, const Options& options) {
  const bool least = options.op == HALATION_REDUCE_MIN || options.op == HALATION_REDUCE_ARGMIN;
  const auto beats = [&](Number a, Number b) {
    if (std::isnan(a) != std::isnan(b))
      return std::isnan(a) != (options.nan_rule == HALATION_NAN_SKIP);
    return least ? a < b : a > b;
  };
  Outcome best{};
  for (int64_t index = 0; index < std::ssize(run); ++index) {
    const Number value = options.op == HALATION_REDUCE_ABSMAX ? std::abs(run[index]) : run[index];
    if (index == 0 ||
        (options.last_index != 0 ? !beats(best.value, value) : beats(value, best.value))) {
      best = {value, std::abs(value), index};
    }
  }
  return best;
}

Outcome product(const Numbers& run, const Options& options) {
  Number mantissa = 1;
  int exponent = 0;
  for (const Number value : run) {
    if (is_skipped(value, options) || (value == 0 && options.op == HALATION_REDUCE_PROD_NONZERO)) {
      continue;
    }
    int moved = 0;
    mantissa = std::frexp(mantissa * value, &moved);
    exponent += std::isnormal(mantissa) ? moved : 0;
  }
  const Number whole = std::ldexp(mantissa, exponent);
  return {whole, std::abs(whole)};
}

Outcome sum(const Numbers& run, const Options& options) {
  Outcome total{};
  Number count = 0;
  for (const Number value : run) {
    if (is_skipped(value, options)) continue;
    const Number size = options.op == HALATION_REDUCE_NORM2 ? value * value : std::abs(value);
    const bool is_norm = options.op == HALATION_REDUCE_NORM1 || options.op == HALATION_REDUCE_NORM2;
    total.value += is_norm ? size : value;
    total.magnitude += size;
    ++count;
  }
  if (options.op == HALATION_REDUCE_MEAN) return {total.value / count, total.magnitude / count};
  if (options.op == HALATION_REDUCE_NORM2) return {std::sqrt(total.value), std::sqrt(total.value)};
  return total;
}

// In two passes, the second about the mean.
Outcome spread(Numbers run, const Options& options) {
  std::erase_if(run, [&](Number value) { return is_skipped(value, options); });
  const auto count = static_cast<Number>(run.size());
  if (count <= options.ddof) return {std::numeric_limits<Number>::quiet_NaN(), 0};
  Number mean = 0, squares = 0;
  for (const Number value : run) mean += (value - run[0]) / count;
  for (const Number value : run) squares += std::pow(value - run[0] - mean, 2);
  Number result = squares / (count - options.ddof);
  if (options.op == HALATION_REDUCE_STD) result = std::sqrt(result);
  return {result, result};
}

Number integer_sum(const Numbers& run, const Options& options, Number previous) {
  Wide total = 0;
  for (const Number value : run) {
    total += static_cast<Wide>(options.op == HALATION_REDUCE_NORM1 ? std::abs(value) : value);
  }
  const Wide divisor = options.op == HALATION_REDUCE_MEAN ? std::ssize(run) : 1;
  total = (total * static_cast<Wide>(options.alpha)) +
          (static_cast<Wide>(previous) * static_cast<Wide>(options.beta) * divisor);
  const Wide size = total < 0 ? -total : total;
  const Wide twice_rest = 2 * (size % divisor);
  const bool up = twice_rest > divisor || (twice_rest == divisor && size / divisor % 2 == 1);
  const Wide rounded = (size / divisor) + (up ? 1 : 0);
  return static_cast<Number>(total < 0 ? -rounded : rounded);
}

Outcome reduce_run(const Numbers& run, const Options& options, Number previous, bool integers) {
  Outcome outcome{};
  switch (options.op) {
    case HALATION_REDUCE_SUM:
    case HALATION_REDUCE_MEAN:
    case HALATION_REDUCE_NORM1:
      if (integers) return {integer_sum(run, options, previous), 0};
      [[fallthrough]];
    case HALATION_REDUCE_NORM2: outcome = sum(run, options); break;
    case HALATION_REDUCE_PROD:
    case HALATION_REDUCE_PROD_NONZERO: outcome = product(run, options); break;
    case HALATION_REDUCE_VAR:
    case HALATION_REDUCE_STD: outcome = spread(run, options); break;
    default: outcome = extreme(run, options);
  }
  if (integers && options.op != HALATION_REDUCE_NORM2 && std::abs(outcome.value) < 0x1p100) {
    return {integer_sum({outcome.value}, options, previous), 0, outcome.index};
  }
  return {(options.alpha * outcome.value) + (options.beta * previous),
          std::abs(options.alpha * outcome.magnitude) + std::abs(options.beta * previous),
          outcome.index};
}

}  // namespace

Reduced reduce(const Tensor& input, const Options& options, const Numbers& previous,
               bool integers) {
  const auto axes = std::span(options.axes).first(options.axis_count);
  Index shape = input.shape;
  for (const int axis : axes) shape[axis] = 1;
  const Tensor zeros = Tensor::filled(shape, 0);

  // In C order, each output meets its elements in the order of their indices.
  std::vector<Numbers> runs(zeros.values.size());
  Index target;
  size_t next = 0;
  for_each_index(input.shape, [&](const Index& index) {
    target = index;
    for (const int axis : axes) target[axis] = 0;
    runs[zeros.offset(target)].push_back(input.values[next++]);
  });

  Reduced result{{zeros, zeros}, zeros};
  for (size_t output = 0; output < runs.size(); ++output) {
    const Outcome outcome =
        reduce_run(runs[output], options, options.beta == 0 ? 0 : previous[output], integers);
    result.values.value.values[output] = outcome.value;
    result.values.magnitude.values[output] = outcome.magnitude;
    result.indices.values[output] = static_cast<Number>(outcome.index);
  }
  return result;
}

}  // namespace halation::reference
