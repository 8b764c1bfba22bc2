// A few taps are sorted by a network, the CPU counts a modest box of bytes, and any other window's
// elements are sorted in patches.
#include "contract/kernels.h"
#include "kernels/stencil_table.h"
#include "runtime/stencil/footprint.h"
#include "runtime/stencil/patches.h"
#include "runtime/stencil/plan.h"
#include "runtime/stencil/small_stage.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using kernels::CountedRank;
using kernels::SortedRank;

template <class Arguments>
Stage direct_stage(const Planner& planner, const Window& window, const Keys& keys, double cost,
                   TypedKernel<Arguments> kernel, Arguments arguments, Table offsets = {}) {
  keys.give_to(arguments);
  const auto lanes =
      contract::cpu_vector_bytes / static_cast<int64_t>(halation_type_size(keys.type));
  return {.types = {keys.type, keys.type},
          .halo = window.halo,
          .cost = cost,
          .min_rows = planner.on_cuda ? tuned::cuda::rank.threads_y : tuned::cpu::rows,
          .min_columns = planner.on_cuda ? 1 : lanes,
          .run = [=](Launch& launch) {
            Arguments given = arguments;
            if constexpr (requires { given.offsets; }) given.offsets = launch.table(offsets);
            given.pixel_stride = launch.channels();
            given.input = rows_of(launch.input, keys.kernel_type);
            given.output = rows_of(launch.output, keys.kernel_type);
            launch.launcher.run(kernel, given);
          }};
}

Stage by_network(Planner& planner, const Window& window, const Keys& keys, const RankRule& rule) {
  using enum SortedRank::Operation;
  const bool is_small = rule.count <= tuned::small_network;
  const int size = is_small ? tuned::small_network : tuned::large_network;
  std::vector<int64_t> offsets = offsets_from_corner(window.all_taps(), window.halo);
  offsets.resize(size_t{3} * size);
  SortedRank arguments{};
  rule.give_to(arguments);
  return direct_stage(
      planner, window, keys, static_cast<double>(size * size) / 4,
      SortedRank::find({is_small ? small_network : large_network, keys.kernel_type}), arguments,
      planner.add(offsets));
}

}  // namespace

Plan rank_plan(Planner& planner, const Window& window, int type) {
  const Keys keys(type, window);
  const int64_t count = window.elements();
  const std::vector<Box> boxes = boxes_in(window);
  const bool is_box = boxes.size() == 1 && boxes[0] == Box{{}, {1, 1, 1, 1}}.grown(window.halo);
  if (count <= tuned::large_network) {
    const RankRule rule(window, count, type);
    if (is_box && rule.fewest == count && rule.offset == count / 2) {
      if (auto small = small_median(planner, window.halo, keys)) return {*std::move(small)};
    }
    return {by_network(planner, window, keys, rule)};
  }
  const Patches patches(planner, window, boxes, type);
  const RankRule rule(window, count, type);
  const double counting = static_cast<double>(count) * tuned::cpu::counted_tap;
  if (!planner.on_cuda && is_box && halation_type_size(type) == 1 && counting < patches.cost() &&
      boxes[0].extent(x_axis) <= UINT8_MAX && count <= UINT16_MAX) {
    CountedRank arguments{};
    arguments.rank = rule.offset;
    arguments.size = {boxes[0].extent(x_axis), boxes[0].extent(y_axis), boxes[0].extent(z_axis)};
    return {direct_stage(planner, window, keys, counting, CountedRank::find({.type = HALATION_U8}),
                         arguments)};
  }
  return {patches.stage(planner, window, rule)};
}

}  // namespace halation::detail::stencil
