#include "runtime/stencil/plan.h"

#include <cstring>
#include <numeric>
#include <tuple>

#include "contract/kernels.h"
#include "contract/stencil.h"
#include "runtime/stencil/small_window.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace kernels;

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
  size_t kind;  // an index into tuned::run_lengths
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
    const auto* length = std::ranges::find_if(tuned::run_lengths, fits);
    runs.push_back({static_cast<size_t>(length - std::begin(tuned::run_lengths)), &taps[index]});
    index += *length;
  }
  std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.kind, run.first); });
  return runs;
}

// A weight_type of 0 leaves the weights out.
template <class Arguments>
Stage two_pass_stage(Prepared<Arguments> launch, TapSets taps, int weight_type) {
  const std::vector<Run> runs = runs_of(taps.first);
  const Halo first = halo_of(taps.first);
  const Halo row = halo_of(taps.row);
  for (size_t kind = 0; kind < std::size(tuned::run_lengths); ++kind) {
    launch.arguments.runs[kind] = std::ranges::count(runs, kind, &Run::kind);
  }
  launch.arguments.row_taps = std::ssize(taps.row);
  launch.arguments.row_halo = row.span(x_axis);
  Stage stage{.launch = launch, .halo = first};
  stage.halo.before[x_axis] += row.before[x_axis];
  stage.halo.after[x_axis] += row.after[x_axis];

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
    for (const Tap& tap : std::span(run.first, tuned::run_lengths[run.kind])) {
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
  return {element, {}, static_cast<int64_t>(window.tap_count()), tuned::cpu::max_columns};
}

template <class Arguments>
Plan small_plan(const Prepared<Arguments>& launch, const Window& window, int element) {
  return {element,
          {{.launch = launch, .halo = window.halo}},
          static_cast<int64_t>(window.tap_count()),
          contract::cpu_vector_bytes / static_cast<int64_t>(halation_type_size(element))};
}

Prepared<SmallTile> small_tile(SmallTile::Operation operation, int element) {
  return {SmallTile::find({operation, element})};
}

// The CPU has a kernel with these nine offsets built in, which needs no line.
std::optional<Plan> cross_plan(const Window& scaled) {
  constexpr Point arms{0, contract::stencil::small_halo, contract::stencil::small_halo};
  if (scaled.halo.before != arms || scaled.halo.after != arms || scaled.body.size() != 9 ||
      !is_star(scaled.body)) {
    return std::nullopt;
  }
  Prepared<SmallTile> cross = small_tile(SmallTile::Operation::cross5, HALATION_F32);
  cross.arguments.weight = square_weights(scaled.all_taps());
  cross.arguments.divisor = scaled.divisor;
  return small_plan(cross, scaled, HALATION_F32);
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
  Prepared<Sum> narrow{Sum::find({Sum::Operation::narrow_sum, HALATION_U8})};
  narrow.arguments.bias = static_cast<uint64_t>(255 * negative_weights);
  reciprocal->fill(narrow.arguments);
  Plan plan = two_pass_plan(window, HALATION_U8);
  plan.stages.push_back(two_pass_stage(narrow, {window.body, window.row}, HALATION_U16));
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
  Prepared<Sum> launch{Sum::find({.type = plan.element})};
  std::vector<TapSets> all = tap_sets_for(scaled, split_row);
  for (TapSets& taps : all) {
    launch.arguments.divisor = &taps == &all.back() ? scaled.divisor : 1;
    plan.stages.push_back(two_pass_stage(launch, std::move(taps), sum));
  }
  return plan;
}

Plan extreme_plan(const Window& window, int element, bool split_row) {
  Prepared<Extreme> launch{Extreme::find({.type = element})};
  launch.arguments.smallest = window.op == WindowOp::minimum;
  Plan plan = two_pass_plan(window, element);
  for (TapSets& taps : tap_sets_for(window, split_row)) {
    plan.stages.push_back(two_pass_stage(launch, std::move(taps), 0));
  }
  return plan;
}

Plan median_plan(const Window& window, int element) {
  const auto side = [&](int axis) { return window.halo.span(axis) + 1; };
  const bool is_square = !window.skips_nan && side(z_axis) == 1 && side(y_axis) == side(x_axis);
  if (is_square && (side(x_axis) == 3 || side(x_axis) == 5)) {
    using enum SmallTile::Operation;
    const Prepared<SmallTile> network = small_tile(side(x_axis) == 3 ? median3 : median5, element);
    if (network.kernel) return small_plan(network, window, element);
  }

  const int64_t count = side(z_axis) * side(y_axis) * side(x_axis);
  // The u8 kernel counts in 16 bits.
  if (element == HALATION_U8 && count > UINT16_MAX) element = HALATION_F32;
  using enum Median::Operation;
  Prepared<Median> launch{Median::find({window.skips_nan ? median_of_numbers : median, element})};
  launch.arguments.width = side(x_axis);
  launch.arguments.height = side(y_axis);
  launch.arguments.depth = side(z_axis);
  Plan plan = small_plan(launch, window, element);
  plan.cost = count * 8 * static_cast<int64_t>(halation_type_size(element));
  return plan;
}

}  // namespace

Plan make_plan(const Window& window, Types types, bool on_cuda, int64_t channels) {
  const bool split_row =
      on_cuda && halo_of(window.row).span(x_axis) * channels > tuned::cuda::max_row_halo;
  if (window.op == WindowOp::sum) return sum_plan(window, types, on_cuda, split_row);
  const int element = working_type(window, types);
  if (window.op == WindowOp::median) return median_plan(window, element);
  if (window.op != WindowOp::gradient) return extreme_plan(window, element, split_row);
  return small_plan(small_tile(SmallTile::Operation::gradient, element), window, element);
}

}  // namespace halation::detail::stencil
