#include "runtime/stencil/plan.h"

#include <cstring>
#include <numeric>
#include <tuple>

#include "contract/kernels.h"
#include "kernels/stencil_table.h"
#include "runtime/stencil/small_window.h"

namespace halation::detail::stencil {
namespace {

using namespace kernels;

struct ByType {
  const Kernel *u8, *f32, *f64;

  const Kernel* operator()(int type) const {
    if (type == HALATION_U8) return u8;
    return type == HALATION_F32 ? f32 : f64;
  }
};

// The two steps of generators/stencil/two_pass.h.
struct TapSets {
  Taps first, row;
};

std::vector<TapSets> tap_sets_for(const Window& window, bool split_row) {
  std::vector<TapSets> taps;
  if (!is_identity(window.depth)) taps.push_back({window.depth, {identity_tap}});
  if (split_row && !is_identity(window.body)) taps.push_back({window.body, {identity_tap}});
  taps.push_back(split_row ? TapSets{window.row, {identity_tap}}
                           : TapSets{window.body, window.row});
  return taps;
}

struct Run {
  size_t kind;  // an index into contract::run_lengths
  const Tap* first;
};

// Sorts the taps, and covers them with vertical runs, the longest kind first.
std::vector<Run> runs_of(Taps& taps) {
  std::ranges::sort(taps, {}, [](const Tap& tap) {
    return std::tuple(tap.offset[z_axis], tap.offset[x_axis], tap.offset[y_axis]);
  });
  std::vector<Run> runs;
  for (size_t index = 0; index < taps.size();) {
    const auto fits = [&](int length) {
      auto last = taps[index].offset;
      last[y_axis] += length - 1;
      return index + length <= taps.size() && taps[index + length - 1].offset == last;
    };
    const auto* length = std::ranges::find_if(contract::run_lengths, fits);
    runs.push_back({static_cast<size_t>(length - contract::run_lengths.begin()), &taps[index]});
    index += *length;
  }
  std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.kind, run.first); });
  return runs;
}

// A weight_type of 0 leaves the weights out.
Stage two_pass_stage(const Kernel* kernel, std::vector<uint64_t> scalars, TapSets taps,
                     int weight_type) {
  const std::vector<Run> runs = runs_of(taps.first);
  const Halo first = halo_of(taps.first);
  const Halo row = halo_of(taps.row);
  Stage stage{.kernel = kernel, .halo = first, .scalars = std::move(scalars)};
  stage.halo.before[x_axis] += row.before[x_axis];
  stage.halo.after[x_axis] += row.after[x_axis];
  for (size_t kind = 0; kind < contract::run_lengths.size(); ++kind) {
    stage.scalars.push_back(std::ranges::count(runs, kind, &Run::kind));
  }
  stage.scalars.insert(stage.scalars.end(),
                       {taps.row.size(), static_cast<uint64_t>(row.span(x_axis))});

  const auto weight_size = static_cast<int64_t>(halation_type_size(weight_type));
  stage.weight_type = weight_type;
  stage.offsets = (3 * std::ssize(runs)) + std::ssize(taps.row);
  stage.weights = weight_type == 0 ? 0 : std::ssize(taps.first) + std::ssize(taps.row);
  const int64_t offset_words = ceil_div(stage.offsets, 2);
  stage.tables.resize(offset_words + ceil_div(stage.weights * weight_size, sizeof(uint64_t)));
  auto* next_offset = reinterpret_cast<std::byte*>(stage.tables.data());
  auto* next_weight = reinterpret_cast<std::byte*>(stage.tables.data() + offset_words);
  const auto append = [](std::byte*& next, uint64_t word, int64_t size) {
    std::memcpy(next, &word, size);
    next += size;
  };
  for (const Run& run : runs) {
    for (const int axis : {x_axis, y_axis, z_axis}) {
      append(next_offset, run.first->offset[axis] + first.before[axis], sizeof(int32_t));
    }
    for (const Tap& tap : std::span(run.first, contract::run_lengths[run.kind])) {
      append(next_weight, word_of(tap.weight, weight_type), weight_size);
    }
  }
  for (const Tap& tap : taps.row) {
    append(next_offset, tap.offset[x_axis] + row.before[x_axis], sizeof(int32_t));
    append(next_weight, word_of(tap.weight, weight_type), weight_size);
  }
  return stage;
}

Plan two_pass_plan(const Window& window, int element) {
  return {element, {}, static_cast<int64_t>(window.tap_count()), contract::cpu_min_columns};
}

Plan small_plan(const Kernel* kernel, const Window& window, int element,
                std::vector<uint64_t> scalars = {}) {
  return {element,
          {{.kernel = kernel, .halo = window.halo, .scalars = std::move(scalars)}},
          static_cast<int64_t>(window.tap_count()),
          contract::cpu_vector_bytes / static_cast<int64_t>(halation_type_size(element))};
}

// The CPU has a kernel with these nine offsets built in, which needs no line.
std::optional<Plan> cross_plan(const Window& scaled) {
  constexpr Point arms{0, contract::small_halo, contract::small_halo};
  if (scaled.halo.before != arms || scaled.halo.after != arms || scaled.body.size() != 9 ||
      !is_star(scaled.body)) {
    return std::nullopt;
  }
  std::vector<uint64_t> scalars = square_weights(scaled.all_taps(), HALATION_F32);
  scalars.push_back(word_of(scaled.divisor, HALATION_F32));
  return small_plan(&stencil_f32_cross5, scaled, HALATION_F32, std::move(scalars));
}

// Twice as many lanes as f32, where a sum of u8 values fits 16 bits.
std::optional<Plan> narrow_plan(const Window& window) {
  const auto reciprocal = reciprocal_for(window, 16);
  if (!reciprocal) return std::nullopt;
  double sum = 1;
  for (const Taps* factor : window.factors()) {
    sum *= std::accumulate(factor->begin(), factor->end(), 0.0,
                           [](double so_far, const Tap& tap) { return so_far + tap.weight; });
  }
  const double negative_weights = (window.gain() - sum) / 2;
  const auto [addend, multiplier, shift, even_divisor] = *reciprocal;
  Plan plan = two_pass_plan(window, HALATION_U8);
  plan.stages.push_back(two_pass_stage(
      &stencil_u8_narrow_sum,
      {word_of(255 * negative_weights, HALATION_U16), addend, multiplier, shift, even_divisor},
      {window.body, window.row}, HALATION_U16));
  return plan;
}

Plan sum_plan(const Window& window, Types types, bool on_cuda, bool split_row) {
  const int sum = working_type(window, types);
  const bool bytes = types.input == HALATION_U8 && types.output == HALATION_U8 &&
                     sum == HALATION_F32 && is_identity(window.depth) && !split_row;
  if (!on_cuda && bytes && is_exact(window, types)) {
    if (auto plan = narrow_plan(window)) return *std::move(plan);
  }
  const Window scaled = sum == HALATION_I64 ? window : scaled_for_floats(window);
  if (!on_cuda && !bytes && sum == HALATION_F32) {
    if (auto plan = cross_plan(scaled)) return *std::move(plan);
  }
  Plan plan = two_pass_plan(window, bytes ? HALATION_U8 : sum);
  const Kernel* kernel = sum == HALATION_I64 ? &stencil_i64_sum
                                             : ByType{&stencil_u8_sum, &stencil_f32_sum,
                                                      &stencil_f64_sum}(plan.element);
  for (TapSets& taps : tap_sets_for(scaled, split_row)) {
    plan.stages.push_back(two_pass_stage(kernel, {word_of(1, sum)}, std::move(taps), sum));
  }
  plan.stages.back().scalars[0] = word_of(scaled.divisor, sum);
  return plan;
}

Plan extreme_plan(const Window& window, int element, bool split_row) {
  const ByType kernel{&stencil_u8_extreme, &stencil_f32_extreme, &stencil_f64_extreme};
  Plan plan = two_pass_plan(window, element);
  for (TapSets& taps : tap_sets_for(window, split_row)) {
    plan.stages.push_back(two_pass_stage(
        kernel(element), {window.op == WindowOp::minimum ? 1U : 0U}, std::move(taps), 0));
  }
  return plan;
}

Plan median_plan(const Window& window, int element) {
  const auto side = [&](int axis) { return static_cast<uint64_t>(window.halo.span(axis) + 1); };
  const auto is_square = [&](uint64_t size) {
    return element != HALATION_F64 && !window.skips_nan && side(z_axis) == 1 &&
           side(y_axis) == size && side(x_axis) == size;
  };
  const bool bytes = element == HALATION_U8;
  if (is_square(3)) {
    return small_plan(bytes ? &stencil_u8_median3 : &stencil_f32_median3, window, element);
  }
  if (is_square(5)) {
    return small_plan(bytes ? &stencil_u8_median5 : &stencil_f32_median5, window, element);
  }
  const uint64_t count = side(z_axis) * side(y_axis) * side(x_axis);
  // The u8 kernel counts in 16 bits.
  if (bytes && count > UINT16_MAX) element = HALATION_F32;
  const ByType kernel =
      window.skips_nan
          ? ByType{nullptr, &stencil_f32_median_of_numbers, &stencil_f64_median_of_numbers}
          : ByType{&stencil_u8_median, &stencil_f32_median, &stencil_f64_median};
  Plan plan =
      small_plan(kernel(element), window, element, {side(x_axis), side(y_axis), side(z_axis)});
  plan.cost = static_cast<int64_t>(count * 8 * halation_type_size(element));
  return plan;
}

}  // namespace

Plan make_plan(const Window& window, Types types, bool on_cuda, int64_t channels) {
  const bool split_row =
      on_cuda && halo_of(window.row).span(x_axis) * channels > contract::cuda_max_row_halo;
  if (window.op == WindowOp::sum) return sum_plan(window, types, on_cuda, split_row);
  const int element = working_type(window, types);
  if (window.op == WindowOp::median) return median_plan(window, element);
  if (window.op != WindowOp::gradient) return extreme_plan(window, element, split_row);
  return small_plan(element == HALATION_F32 ? &stencil_f32_gradient : &stencil_f64_gradient, window,
                    element);
}

}  // namespace halation::detail::stencil
