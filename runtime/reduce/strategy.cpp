#include "runtime/reduce/strategy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "schedules/tuning/reduce.h"

namespace halation::detail::reduce {
namespace {

using namespace contract::reduce;
using enum Reduction::Operation;

constexpr int u8 = HALATION_U8, i64 = HALATION_I64, u64 = HALATION_U64;
constexpr int f32 = HALATION_F32, f64 = HALATION_F64;

// Larger factors would leave the estimate of an exact integer too rough.
constexpr double largest_whole_factor = 0x1p24;

// Whether the result is integer arithmetic from end to end.
bool is_exact(const Problem& p) {
  const auto is_whole = [](double factor) {
    return std::abs(factor) <= largest_whole_factor && factor == std::trunc(factor);
  };
  return !is_float(p.input_type) && !is_float(p.value_type) && !is_real_op(p.op) &&
         is_whole(p.alpha) && is_whole(p.beta);
}

size_t sum_bits(const Problem& p) {
  return (8 * halation_type_size(p.input_type)) + std::bit_width(static_cast<uint64_t>(p.length));
}

// With two bits to spare, a mean in f64 also rounds to an integer as the exact one does.
bool f64_sums_exactly(const Problem& p) {
  return sum_bits(p) <= 51;
}

bool takes_magnitudes(const Problem& p) {
  const bool has_sign = is_float(p.input_type) || !fits_in(p.input_type, u64);
  return has_sign && (p.op == HALATION_REDUCE_ABSMAX || p.op == HALATION_REDUCE_NORM1);
}

// The narrowest that holds the type, of those that an argmax by index takes.
int indexed_type(int type) {
  if (fits_in(type, f32)) return f32;
  return fits_in(type, f64) ? f64 : type;
}

bool counts_values(const Problem& p) {
  return p.op == HALATION_REDUCE_MEAN && p.skips_nan && is_float(p.input_type);
}

Accumulator extreme_for(const Problem& p) {
  // The magnitude of the lowest integer is none of its type.
  const bool widens = !is_float(p.input_type) && takes_magnitudes(p);
  const int type = widens ? indexed_type(p.input_type) : p.input_type;
  if (widens && type == i64) return {argmax, i64};
  return {p.wants_indices ? first_argmax : extreme, type};
}

Accumulator sum_for(const Problem& p) {
  if (p.input_type == f64 || counts_values(p)) return {scaled_sum, f64};
  if (is_float(p.input_type)) return {sum, p.input_type};
  if (p.op == HALATION_REDUCE_NORM2) return {sum, fits_in(p.input_type, f32) ? f32 : f64};
  if (sum_bits(p) <= 63) return {whole_sum, p.input_type};
  return {integer_sum, p.input_type == u64 ? u64 : i64};
}

Accumulator accumulator_for(const Launcher& launcher, const Problem& p) {
  if (p.is_extreme()) return extreme_for(p);
  if (is_spread_op(p.op)) return {moments, p.input_type};
  if (!p.is_product()) return sum_for(p);
  if (is_exact(p)) return {integer_product, p.input_type == u64 ? u64 : i64};
  return {product, p.input_type == f32 && launcher.on_cuda() ? f32 : f64};
}

int flag_if(bool condition, int flag) {
  return condition ? flag : 0;
}

// A kernel that stores the output's own type, where there is one.
Strategy fused(const Launcher& launcher, const Problem& p, Strategy strategy, bool is_inner) {
  Accumulator& own = strategy.accumulator;
  // These multiply in place of dividing, and a mean of integers has one right answer.
  if (p.value_type == f32 && (is_float(p.input_type) || strategy.divisor == 1) &&
      (own.is(sum, f32) || (own.is(sum, f64) && is_inner && launcher.on_cuda()))) {
    own = {sum_to_f32, own.input};
  }
  if (own.operation != whole_sum) return strategy;
  if (strategy.divisor != 1 || p.alpha != 1 || is_float(p.value_type)) {
    strategy.flags |= as_real;
    own.fields[0] = f64;
  }
  if (own.input != u8 || is_inner || p.alpha != 1) return strategy;
  const auto reciprocal =
      reciprocal_for(255.0 * static_cast<double>(p.length), strategy.divisor, 16);
  if (p.value_type == u8 && reciprocal) {
    own = {sum_to_u8, u8};
    strategy.reciprocal = *reciprocal;
  }
  return strategy;
}

LastState last_state(const Strategy& strategy) {
  const Reduction::Operation operation = strategy.accumulator.operation;
  if (operation == scaled_sum) return LastState::scaled_sum;
  if (operation == product) return LastState::product;
  if (operation == integer_sum || operation == integer_product) return LastState::wide_integer;
  if (operation == moments || operation == joined_moments) return LastState::moments;
  const int type = strategy.accumulator.fields[0];
  if (type == u64 || strategy.is_unsigned) return LastState::unsigned_integer;
  return type == i64 ? LastState::integer : LastState::real;
}

}  // namespace

Accumulator::Accumulator(Reduction::Operation which, int type)
    : operation(which),
      input(type),
      outer(Reduction::find({which, type, Reduction::Layout::outer})),
      inner(Reduction::find({which, type, Reduction::Layout::inner})),
      short_rows(Reduction::find({which, type, Reduction::Layout::short_rows})) {
  if (outer || inner) fields = (outer ? outer : inner).kernel->outputs;
}

int Accumulator::field_count() const {
  return static_cast<int>(std::ranges::find(fields, 0) - fields.begin());
}

bool Accumulator::ranks_by_position() const {
  return operation == first_argmax || operation == locate;
}

int64_t Accumulator::longest_run() const {
  const bool is_narrow = halation_type_size(input) <= 2;
  const bool is_short = operation == moments || operation == joined_moments ||
                        (is_narrow && (operation == whole_sum || operation == first_argmax));
  return is_short ? int64_t{1} << short_run_bits : std::numeric_limits<int64_t>::max();
}

Strategy first_strategy(const Launcher& launcher, const Problem& p) {
  const Accumulator accumulator = accumulator_for(launcher, p);
  const bool of_magnitudes = takes_magnitudes(p);
  return {.accumulator = accumulator,
          .flags = flag_if(of_magnitudes, magnitudes) |
                   flag_if(p.op == HALATION_REDUCE_NORM2, squares) |
                   flag_if(p.skips_nan && is_float(p.input_type), skip_nan) |
                   flag_if(p.op == HALATION_REDUCE_PROD_NONZERO, skip_zero) |
                   flag_if(p.op == HALATION_REDUCE_MIN, least) |
                   flag_if(p.wants_indices && p.wants_last, later),
          .is_unsigned = accumulator.is(argmax, i64) && of_magnitudes};
}

Strategy next_strategy(const Problem& problem, const Strategy& earlier) {
  Strategy strategy = earlier;
  // A state's first field is the next pass's element. Positions have become indices by then.
  const Accumulator& before = earlier.accumulator;
  strategy.accumulator = {before.operation == moments ? joined_moments : before.operation,
                          before.fields[0]};
  if (before.operation == first_argmax) strategy.accumulator = {argmax, indexed_type(before.input)};
  // An extreme of extremes follows the same rules. A sum's states are plain numbers, and a NaN
  // among them, as from infinities of both signs, is no element to skip.
  strategy.flags = (problem.is_extreme() ? earlier.flags : 0) |
                   flag_if(earlier.accumulator.field_count() > 1, continued);
  return strategy;
}

Strategy as_last(const Launcher& launcher, const Problem& p, Strategy strategy, bool is_inner) {
  // There, the unwanted values would go to memory.
  if (launcher.on_cuda() && strategy.accumulator.is(first_argmax, f32) && p.value_type == 0) {
    strategy.accumulator = {locate, f32};
  }
  // The fields of short runs would be more bytes than their elements.
  if (strategy.accumulator.operation == moments && !is_inner && p.beta == 0 &&
      p.length <= tuning::reduce::max_short_variance) {
    strategy.accumulator = {variance, strategy.accumulator.input};
    strategy.flags |= flag_if(p.op == HALATION_REDUCE_STD, root);
    strategy.divisor = p.ddof;
    strategy.alpha = p.alpha;
    return strategy;
  }
  const double divisor = p.op == HALATION_REDUCE_MEAN ? static_cast<double>(p.length) : 1;
  const bool is_norm2 = p.op == HALATION_REDUCE_NORM2;
  const LastState state = last_state(strategy);
  if (p.is_extreme() && p.alpha == 1 && p.beta == 0) return strategy;
  const bool is_plain_sum = strategy.accumulator.operation == whole_sum
                                ? divisor == 1 || !is_exact(p) || f64_sums_exactly(p)
                                : !p.is_extreme() && state == LastState::real;
  if (is_plain_sum && p.beta == 0 && (p.alpha == 1 || !is_exact(p))) {
    strategy.flags |= flag_if(is_norm2, root);
    strategy.divisor = divisor;
    strategy.alpha = p.alpha;
    return fused(launcher, p, strategy, is_inner);
  }
  const Result whole = p.value_type == HALATION_U64 ? Result::unsigned_integer : Result::integer;
  strategy.epilogue = {state,
                       is_exact(p) ? whole : Result::real,
                       flag_if(is_norm2, squares | root) |
                           flag_if(p.op == HALATION_REDUCE_STD, root) |
                           flag_if(counts_values(p), counted),
                       is_spread_op(p.op) ? p.ddof : divisor,
                       p.alpha,
                       p.beta};
  return strategy;
}

bool is_mean_of_bytes(const Strategy& strategy) {
  return strategy.accumulator.operation == sum_to_u8 && strategy.divisor > 1;
}

}  // namespace halation::detail::reduce
