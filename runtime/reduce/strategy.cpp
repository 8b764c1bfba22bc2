#include "runtime/reduce/strategy.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/reduce_table.h"
#include "runtime/core/reciprocal.h"

namespace halation::detail::reduce {
namespace {

using namespace contract::reduce;
using namespace kernels;

constexpr int u8 = HALATION_U8, i64 = HALATION_I64, f32 = HALATION_F32, f64 = HALATION_F64;
constexpr int f16 = HALATION_F16, bf16 = HALATION_BF16;

constexpr Accumulator f64_sum{f64, {f64}, &reduce_f64_sum_across, &reduce_f64_sum_along};
constexpr Accumulator f32_sum{f32,     {f64},   &reduce_f32_sum_across, &reduce_f32_sum_along,
                              nullptr, &f64_sum};
constexpr Accumulator u8_sum{u8,      {f64},   &reduce_u8_sum_across, &reduce_u8_sum_along,
                             nullptr, &f64_sum};
constexpr Accumulator f32_sum_to_f32{f32,
                                     {f32},
                                     &reduce_f32_sum_to_f32_across,
                                     &reduce_f32_sum_to_f32_along,
                                     &reduce_f32_sum_to_f32_short_rows};
constexpr Accumulator u8_sum_to_u8{u8, {u8}, &reduce_u8_sum_to_u8_across};
constexpr Accumulator u8_sum_to_i64{u8, {i64}, &reduce_u8_sum_to_i64_across};
constexpr Accumulator scaled_sum{
    f64, {f64, f64, f64}, &reduce_f64_scaled_sum_across, &reduce_f64_scaled_sum_along};
constexpr Accumulator integer_sum{i64, {i64, f64}, &reduce_i64_sum_across, &reduce_i64_sum_along};
constexpr Accumulator product{
    f64, {f64, i64}, &reduce_f64_product_across, &reduce_f64_product_along};
constexpr Accumulator integer_product{i64, {i64, f64}, &reduce_i64_product_across};
constexpr Accumulator u8_extreme{u8, {u8}, &reduce_u8_extreme_across, &reduce_u8_extreme_along};
constexpr Accumulator f32_extreme{f32,
                                  {f32},
                                  &reduce_f32_extreme_across,
                                  &reduce_f32_extreme_along,
                                  &reduce_f32_extreme_short_rows};
constexpr Accumulator f64_extreme{
    f64, {f64}, &reduce_f64_extreme_across, &reduce_f64_extreme_along};
constexpr Accumulator f32_argmax{f32, {f32, i64}, &reduce_f32_pick_across, &reduce_f32_pick_along};
constexpr Accumulator f64_argmax{f64, {f64, i64}, &reduce_f64_pick_across, &reduce_f64_pick_along};
constexpr Accumulator i64_argmax{i64, {i64, i64}, &reduce_i64_pick_across, &reduce_i64_pick_along};
constexpr Accumulator f32_first_argmax{f32,
                                       {f32, i64},
                                       &reduce_f32_first_pick_across,
                                       &reduce_f32_first_pick_along,
                                       &reduce_f32_first_pick_short_rows,
                                       &f32_argmax,
                                       true};

// On CUDA alone, where it saves a launch.
constexpr Accumulator f64_sum_to_f32{f64, {f32}, nullptr, &reduce_f64_sum_to_f32_along};
// On CUDA alone, where an argmax's unwanted values would go to memory.
constexpr Accumulator f32_locate{.input = f32,
                                 .fields = {i64},
                                 .outer = &reduce_f32_locate_across,
                                 .inner = &reduce_f32_locate_along,
                                 .ranks_by_position = true};

// CUDA's own kernels for a narrower input than a fold's.
constexpr Accumulator narrower(const Accumulator& accumulator, int input, const Kernel& outer,
                               const Kernel& inner) {
  return {input,
          accumulator.fields,
          &outer,
          &inner,
          nullptr,
          accumulator.next != nullptr ? accumulator.next : &accumulator,
          accumulator.ranks_by_position,
          &accumulator};
}

constexpr std::array narrower_on_cuda{
    narrower(f32_sum, f16, reduce_f16_sum_across, reduce_f16_sum_along),
    narrower(f32_sum, bf16, reduce_bf16_sum_across, reduce_bf16_sum_along),
    narrower(f32_extreme, f16, reduce_f16_extreme_across, reduce_f16_extreme_along),
    narrower(f32_extreme, bf16, reduce_bf16_extreme_across, reduce_bf16_extreme_along),
    narrower(f32_first_argmax, f16, reduce_f16_first_pick_across, reduce_f16_first_pick_along),
    narrower(f32_first_argmax, bf16, reduce_bf16_first_pick_across, reduce_bf16_first_pick_along),
    narrower(product, f32, reduce_f32_product_across, reduce_f32_product_along)};

// Larger factors would leave the estimate of an exact integer too rough.
constexpr double largest_whole_factor = 0x1p24;

// Whether the result is integer arithmetic from end to end.
bool is_exact(const Problem& p) {
  const auto is_whole = [](double factor) {
    return std::abs(factor) <= largest_whole_factor && factor == std::trunc(factor);
  };
  return !is_float(p.input_type) && !is_float(p.value_type) && p.op != HALATION_REDUCE_NORM2 &&
         is_whole(p.alpha) && is_whole(p.beta);
}

// With two bits to spare, a mean in f64 also rounds to an integer as the exact one does.
bool f64_sums_exactly(const Problem& p) {
  return (8 * halation_type_size(p.input_type)) + std::bit_width(static_cast<uint64_t>(p.length)) <=
         51;
}

bool counts_values(const Problem& p) {
  return p.op == HALATION_REDUCE_MEAN && p.skips_nan && is_float(p.input_type);
}

const Accumulator& extreme_fold(const Problem& p) {
  if (p.input_type == u8 && !p.wants_indices) return u8_extreme;
  if (fits_in(p.input_type, f32)) return p.wants_indices ? f32_first_argmax : f32_extreme;
  if (fits_in(p.input_type, f64)) return p.wants_indices ? f64_argmax : f64_extreme;
  return i64_argmax;
}

const Accumulator& sum_fold(const Problem& p) {
  if (p.input_type == f64 || counts_values(p)) return scaled_sum;
  if (!is_float(p.input_type) && p.op != HALATION_REDUCE_NORM2) {
    if (!f64_sums_exactly(p)) return integer_sum;
    if (p.input_type == u8) return u8_sum;
  }
  return fits_in(p.input_type, f32) ? f32_sum : f64_sum;
}

int flag_if(bool condition, int flag) {
  return condition ? flag : 0;
}

// A kernel that stores the output's own type, where there is one.
Strategy fused(const Launcher& launcher, const Problem& p, Strategy strategy, bool is_inner) {
  // These multiply in place of dividing, and a mean of integers has one right answer.
  if (p.value_type == f32 && (is_float(p.input_type) || strategy.divisor == 1)) {
    if (strategy.kernels == &f32_sum) strategy.kernels = &f32_sum_to_f32;
    if (strategy.kernels == &f64_sum && is_inner && launcher.on_cuda())
      strategy.kernels = &f64_sum_to_f32;
  }
  if (strategy.kernels != &u8_sum || is_inner || p.alpha != 1) return strategy;
  if (p.value_type == i64 && strategy.divisor == 1) strategy.kernels = &u8_sum_to_i64;
  const auto reciprocal =
      reciprocal_for(255.0 * static_cast<double>(p.length), strategy.divisor, 16);
  if (p.value_type == u8 && reciprocal) {
    strategy.kernels = &u8_sum_to_u8;
    for (int shift = 0; const uint64_t scalar : *reciprocal) {
      strategy.reciprocal |= (scalar & 0xffff) << shift;
      shift += 16;
    }
  }
  return strategy;
}

LastState last_state(const Strategy& strategy) {
  const Accumulator* accumulator =
      strategy.kernels->wider != nullptr ? strategy.kernels->wider : strategy.kernels;
  if (accumulator == &scaled_sum) return LastState::scaled_sum;
  if (accumulator == &product) return LastState::product;
  if (accumulator == &integer_sum || accumulator == &integer_product)
    return LastState::wide_integer;
  if (accumulator != &i64_argmax) return LastState::real;
  return strategy.is_unsigned ? LastState::unsigned_integer : LastState::integer;
}

}  // namespace

int Accumulator::field_count() const {
  return static_cast<int>(std::ranges::find(fields, 0) - fields.begin());
}

bool Accumulator::has_inner(const Launcher& launcher) const {
  if (inner == nullptr) return false;
  // A kernel for the CPU is compiled for its lowest level at least.
  const auto rows = std::span(inner->entry_points).first(static_cast<int>(Isa::cuda));
  return launcher.on_cuda() ||
         std::ranges::any_of(rows, [](const auto entry) { return entry != nullptr; });
}

Strategy first_strategy(const Launcher& launcher, const Problem& p) {
  const Accumulator& product_fold = is_exact(p) ? integer_product : product;
  const Accumulator& accumulator = p.is_extreme()   ? extreme_fold(p)
                                   : p.is_product() ? product_fold
                                                    : sum_fold(p);
  const bool of_magnitudes = p.op == HALATION_REDUCE_ABSMAX || p.op == HALATION_REDUCE_NORM1;
  const auto* direct = std::ranges::find_if(narrower_on_cuda, [&](const Accumulator& other) {
    return launcher.on_cuda() && other.wider == &accumulator && other.input == p.input_type;
  });
  return {.kernels = direct != narrower_on_cuda.end() ? direct : &accumulator,
          .flags = flag_if(of_magnitudes, magnitudes) |
                   flag_if(p.op == HALATION_REDUCE_NORM2, squares) |
                   flag_if(p.skips_nan && is_float(p.input_type), skip_nan) |
                   flag_if(p.op == HALATION_REDUCE_PROD_NONZERO, skip_zero) |
                   flag_if(p.op == HALATION_REDUCE_MIN, least) |
                   flag_if(p.wants_indices && p.wants_last, later),
          .is_unsigned = &accumulator == &i64_argmax && of_magnitudes};
}

Strategy next_strategy(const Problem& problem, const Strategy& earlier) {
  Strategy strategy = earlier;
  if (earlier.kernels->next != nullptr) strategy.kernels = earlier.kernels->next;
  // An extreme of extremes follows the same rules. A sum's states are plain numbers, and a NaN
  // among them, as from infinities of both signs, is no element to skip.
  strategy.flags = (problem.is_extreme() ? earlier.flags : 0) |
                   flag_if(earlier.kernels->field_count() > 1, continued);
  return strategy;
}

Strategy as_last(const Launcher& launcher, const Problem& p, Strategy strategy, bool is_inner) {
  if (launcher.on_cuda() && strategy.kernels == &f32_first_argmax && p.value_type == 0) {
    strategy.kernels = &f32_locate;
  }
  const double divisor = p.op == HALATION_REDUCE_MEAN ? static_cast<double>(p.length) : 1;
  const bool is_norm2 = p.op == HALATION_REDUCE_NORM2;
  const LastState state = last_state(strategy);
  if (p.is_extreme() && p.alpha == 1 && p.beta == 0) return strategy;
  if (!p.is_extreme() && state == LastState::real && p.beta == 0 &&
      (p.alpha == 1 || !is_exact(p))) {
    strategy.flags |= flag_if(is_norm2, root);
    strategy.divisor = divisor;
    strategy.alpha = p.alpha;
    return fused(launcher, p, strategy, is_inner);
  }
  const Result whole = p.value_type == HALATION_U64 ? Result::unsigned_integer : Result::integer;
  strategy.epilogue = {state,
                       is_exact(p) ? whole : Result::real,
                       flag_if(is_norm2, squares | root) | flag_if(counts_values(p), counted),
                       divisor,
                       p.alpha,
                       p.beta};
  return strategy;
}

bool is_mean_of_bytes(const Strategy& strategy) {
  return strategy.kernels == &u8_sum_to_u8 && strategy.divisor > 1;
}

}  // namespace halation::detail::reduce
