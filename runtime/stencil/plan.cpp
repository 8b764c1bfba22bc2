#include "runtime/stencil/plan.h"

#include <cstring>
#include <numeric>
#include <tuple>

#include "contract/kernels.h"
#include "contract/stencil.h"
#include "runtime/stencil/small_window.h"
#include "runtime/stencil/tap_sets.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace kernels;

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
Stage two_pass_stage(Prepared<Arguments> launch, Types types, TapSets taps, int weight_type) {
  const std::vector<Run> runs = runs_of(taps.first);
  const Halo first = halo_of(taps.first);
  const Halo row = halo_of(taps.row);
  for (size_t kind = 0; kind < std::size(tuned::run_lengths); ++kind) {
    launch.arguments.runs[kind] = std::ranges::count(runs, kind, &Run::kind);
  }
  launch.arguments.row_taps = std::ssize(taps.row);
  launch.arguments.row_halo = row.span(x_axis);
  Stage stage{.launch = launch, .types = types, .halo = first};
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

Plan two_pass_plan(const Window& window) {
  return {{}, static_cast<int64_t>(window.tap_count()), tuned::cpu::max_columns};
}

template <class Arguments>
Plan small_plan(const Prepared<Arguments>& launch, const Window& window, int element) {
  return {{{.launch = launch, .types = {element, element}, .halo = window.halo}},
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

// Twice as many lanes as f32, where an exact sum of u8 values fits 16 bits.
std::optional<Plan> narrow_plan(const Window& window, Types types) {
  Prepared<Sum> narrow;
  if (types.output == HALATION_I16) {
    if (window.divisor != 1 || 255 * window.gain() > INT16_MAX) return std::nullopt;
    narrow.kernel = Sum::find({Sum::Operation::narrow_sum_to_i16, HALATION_U8});
  } else {
    const auto reciprocal = reciprocal_for(window, 16);
    if (types.output != HALATION_U8 || !reciprocal) return std::nullopt;
    double sum = 1;
    for (const Taps* factor : window.factors()) {
      sum *= std::accumulate(factor->begin(), factor->end(), 0.0,
                             [](double so_far, const Tap& tap) { return so_far + tap.weight; });
    }
    const double negative_weights = (window.gain() - sum) / 2;
    narrow.kernel = Sum::find({Sum::Operation::narrow_sum, HALATION_U8});
    narrow.arguments.bias = static_cast<uint64_t>(255 * negative_weights);
    reciprocal->fill(narrow.arguments);
  }
  Plan plan = two_pass_plan(window);
  plan.stages.push_back(two_pass_stage(narrow, types, {window.body, window.row}, HALATION_U16));
  return plan;
}

// The kernel that adds up in `working` and converts in its own loads and stores, if there is one.
TypedKernel<Sum> sum_kernel(Types types, int working) {
  using enum Sum::Operation;
  const bool in_f32 = working == HALATION_F32;
  if (types.output == types.input) {
    // Only i64 itself is added up in i64.
    if (working == HALATION_I64 && types.input != working) return {};
    return Sum::find({in_f32 ? sum : wide_sum, types.input});
  }
  if (in_f32 && types.output == HALATION_F32) return Sum::find({sum_to_f32, types.input});
  if (in_f32 && types.output == HALATION_I16) return Sum::find({sum_to_i16, types.input});
  return {};
}

// What no kernel converts is copied to or from the sum's type.
Types kernel_types(Types wanted, int sum) {
  for (const Types types : {wanted, Types{wanted.input, sum}}) {
    if (sum_kernel(types, sum)) return types;
  }
  return {sum, sum};
}

Plan sum_plan(const Window& window, Types types, bool on_cuda, bool split_row) {
  const int sum = working_type(window, types);
  if (!on_cuda && types.input == HALATION_U8 && sum == HALATION_F32 && is_identity(window.depth) &&
      is_exact(window, types)) {
    if (auto plan = narrow_plan(window, types)) return *std::move(plan);
  }
  const Window scaled = sum == HALATION_I64 ? window : scaled_for_floats(window);
  if (!on_cuda && kernel_types(types, sum).input == HALATION_F32) {
    if (auto plan = cross_plan(scaled)) return *std::move(plan);
  }
  Plan plan = two_pass_plan(window);
  std::vector<TapSets> all = tap_sets_for(scaled, split_row);
  for (TapSets& taps : all) {
    const bool is_last = &taps == &all.back();
    const Types ends =
        kernel_types({plan.stages.empty() ? types.input : sum, is_last ? types.output : sum}, sum);
    Prepared<Sum> launch{sum_kernel(ends, sum)};
    launch.arguments.divisor = is_last ? scaled.divisor : 1;
    plan.stages.push_back(two_pass_stage(launch, ends, std::move(taps), sum));
  }
  return plan;
}

Plan extreme_plan(const Window& window, Types types, bool on_cuda, bool split_row) {
  const int element =
      Extreme::find({.type = types.input}) ? types.input : working_type(window, types);
  Prepared<Extreme> launch{Extreme::find({.type = element})};
  launch.arguments.smallest = window.op == WindowOp::minimum;
  Plan plan = two_pass_plan(window);
  for (TapSets& taps : extreme_tap_sets(window, split_row, on_cuda)) {
    plan.stages.push_back(two_pass_stage(launch, {element, element}, std::move(taps), 0));
  }
  return plan;
}

Plan median_plan(const Window& window, Types types) {
  const auto side = [&](int axis) { return window.halo.span(axis) + 1; };
  const int wide = working_type(window, types);
  const bool is_square = !window.skips_nan && side(z_axis) == 1 && side(y_axis) == side(x_axis);
  if (is_square && (side(x_axis) == 3 || side(x_axis) == 5)) {
    using enum SmallTile::Operation;
    const auto operation = side(x_axis) == 3 ? median3 : median5;
    const int element = small_tile(operation, types.input).kernel ? types.input : wide;
    return small_plan(small_tile(operation, element), window, element);
  }

  const int64_t count = side(z_axis) * side(y_axis) * side(x_axis);
  using enum Median::Operation;
  const auto operation = window.skips_nan ? median_of_numbers : median;
  // The integers' kernels count in 16 bits.
  const int element =
      count <= UINT16_MAX && Median::find({operation, types.input}) ? types.input : wide;
  Prepared<Median> launch{Median::find({operation, element})};
  launch.arguments.width = side(x_axis);
  launch.arguments.height = side(y_axis);
  launch.arguments.depth = side(z_axis);
  Plan plan = small_plan(launch, window, element);
  plan.cost = count * 8 * static_cast<int64_t>(halation_type_size(element));
  return plan;
}

}  // namespace

int64_t Plan::element_bytes() const {
  size_t bytes = 0;
  for (const Stage& stage : stages) {
    bytes = std::max(
        {bytes, halation_type_size(stage.types.input), halation_type_size(stage.types.output)});
  }
  return static_cast<int64_t>(bytes);
}

Plan make_plan(const Window& window, Types types, bool on_cuda, int64_t channels) {
  const bool split_row =
      on_cuda && halo_of(window.row).span(x_axis) * channels > tuned::cuda::max_row_halo;
  if (window.op == WindowOp::sum) return sum_plan(window, types, on_cuda, split_row);
  if (window.op == WindowOp::median) return median_plan(window, types);
  if (window.op != WindowOp::gradient) return extreme_plan(window, types, on_cuda, split_row);
  const int element = working_type(window, types);
  return small_plan(small_tile(SmallTile::Operation::gradient, element), window, element);
}

}  // namespace halation::detail::stencil
