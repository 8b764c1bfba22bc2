#include "runtime/stencil/tap_stages.h"

#include "contract/kernels.h"
#include "kernels/stencil_table.h"
#include "runtime/stencil/footprint.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using kernels::Largest;
using kernels::Sum;

// `weight_type` is 0 for a kernel that takes none, and `as_type` is that of rows_of().
template <class Arguments>
Stage tap_stage(Planner& planner, TypedKernel<Arguments> kernel, Arguments arguments, Types types,
                const Taps& first, const Taps& row, int weight_type, int as_type = 0) {
  TapRuns runs(first, y_axis, tuned::run_lengths);
  const Halo first_halo = halo_of(first);
  const Halo row_halo = halo_of(row);
  std::ranges::copy(runs.counts, arguments.runs.begin());
  std::vector<int64_t> offsets = offsets_from_corner(runs.starts, first_halo);
  for (const Tap& tap : row) {
    offsets.push_back(tap.offset[x_axis] + row_halo.before[x_axis]);
    runs.weights.push_back(tap.weight);
  }
  const Table offset_table = planner.add(offsets);
  const Table weights = weight_type != 0 ? planner.add(runs.weights, weight_type) : Table{};

  const tuned::Costs& costs = planner.costs();
  Stage stage{.types = types,
              .halo = Halo(first_halo) += row_halo,
              .cost = costs.pass + static_cast<double>(first.size()) +
                      (costs.row_tap * static_cast<double>(row.size())),
              .min_rows = planner.on_cuda ? tuned::cuda::min_rows : tuned::cpu::rows,
              .min_columns = planner.on_cuda ? tuned::cuda::taps.columns : tuned::cpu::max_columns};
  stage.holds_tile = !planner.on_cuda && first.size() > tuned::cpu::max_taps_in_place;
  if constexpr (requires { arguments.row_taps; }) {
    arguments.row_taps = std::ssize(row);
    arguments.row_halo = row_halo.span(x_axis);
  }
  stage.run = [=](Launch& launch) {
    Arguments given = arguments;
    given.offsets = launch.table(offset_table);
    if constexpr (requires { given.weights; }) given.weights = launch.table(weights);
    given.pixel_stride = launch.channels();
    given.input = rows_of(launch.input, as_type);
    given.output = rows_of(launch.output, as_type);
    launch.launcher.run(kernel, given);
  };
  return stage;
}

// The kernel that adds up in `sum` and converts in its own loads and stores, if there is one.
TypedKernel<Sum> sum_kernel(Types types, int sum) {
  using Operation = Sum::Operation;
  const bool in_f32 = sum == HALATION_F32;
  if (types.output == types.input) {
    // Only i64 itself is added up in i64.
    if ((sum == HALATION_I64) != (types.input == HALATION_I64)) return {};
    return Sum::find({in_f32 ? Operation::sum : Operation::wide_sum, types.input});
  }
  if (!in_f32 || (types.output != HALATION_F32 && types.output != HALATION_I16)) return {};
  return Sum::find(
      {types.output == HALATION_F32 ? Operation::sum_to_f32 : Operation::sum_to_i16, types.input});
}

}  // namespace

TapRuns::TapRuns(Taps taps, int axis, std::span<const int> lengths) : counts(lengths.size()) {
  std::ranges::sort(taps, {}, [axis](Tap tap) {
    const int along = std::exchange(tap.offset[axis], 0);
    return std::pair(tap.offset, along);
  });
  std::vector<std::pair<size_t, size_t>> kinds_and_starts;
  for (size_t index = 0; index < taps.size();) {
    const auto length = std::ranges::find_if(lengths, [&](int candidate) {
      auto last = taps[index].offset;
      last[axis] += candidate - 1;
      return index + candidate <= taps.size() && taps[index + candidate - 1].offset == last;
    });
    kinds_and_starts.emplace_back(length - lengths.begin(), index);
    index += *length;
  }
  std::ranges::sort(kinds_and_starts);
  for (const auto& [kind, start] : kinds_and_starts) {
    ++counts[kind];
    starts.push_back(taps[start]);
    for (const Tap& tap : std::span(taps).subspan(start, lengths[kind])) {
      weights.push_back(tap.weight);
    }
  }
}

Stage tap_sum(Planner& planner, const SumStep& step) {
  const Types types = kernel_types(
      step.types, step.sum, [&](Types ends) { return planner.has(sum_kernel(ends, step.sum)); });
  Sum arguments{};
  give_divisor(arguments, step.divisor, step.sum);
  return tap_stage(planner, sum_kernel(types, step.sum), arguments, types, step.first, step.row,
                   step.sum);
}

Stage tap_sum(Planner& planner, const Window& window, const NarrowSum& narrow) {
  using enum Sum::Operation;
  Sum arguments{};
  narrow.give_to(arguments);
  const auto operation = narrow.result == HALATION_U8 ? narrow_sum : narrow_sum_to_i16;
  return tap_stage(planner, Sum::find({operation, HALATION_U8}), arguments,
                   {HALATION_U8, narrow.result}, window.body, window.row, HALATION_U16);
}

Stage tap_largest(Planner& planner, const Taps& taps, const Keys& keys, int64_t plane_step) {
  Largest arguments{};
  keys.give_to(arguments);
  arguments.plane_step = plane_step;
  return tap_stage(planner, Largest::find({.type = keys.kernel_type}), arguments,
                   {keys.type, keys.type}, taps, {}, 0, keys.kernel_type);
}

}  // namespace halation::detail::stencil
