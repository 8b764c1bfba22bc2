#include "runtime/stencil/planes.h"

#include "kernels/stencil_table.h"
#include "runtime/stencil/line_stages.h"
#include "runtime/stencil/plan.h"
#include "runtime/stencil/small_stage.h"

namespace halation::detail::stencil {
namespace {

using kernels::Join;
using kernels::Split;

class Planes {
 public:
  Planes(Scratch& scratch, int type, const View& model)
      : depth_(model.shape[z_axis]),
        both_(scratch.take(type, {2 * depth_, model.shape[y_axis], model.shape[x_axis],
                                  model.shape[channel_axis]})) {}

  [[nodiscard]] View operator[](int index) const {
    return slice(both_, z_axis, index * depth_, depth_);
  }

  [[nodiscard]] Buffer buffer() const {
    const Buffer one = rows_of((*this)[0]);
    return {one.data,
            one.type,
            {one.dimensions[0],
             one.dimensions[1],
             one.dimensions[2],
             {2, depth_ * both_.strides[z_axis]}}};
  }

 private:
  int64_t depth_;
  View both_;
};

// The kernels at its ends take both of `types` as `kernel_type`.
Stage over_planes(const Stage& filter, Types types, int kernel_type, const Split& split,
                  const Join& join) {
  Stage stage = filter;
  stage.types = types;
  stage.cost = 2 * filter.cost;
  stage.holds_tile = true;
  // The planes have no one fill value.
  stage.continues = [filter](int64_t mode, int64_t columns) {
    return mode != HALATION_BORDER_CONSTANT && filter.continues && filter.continues(mode, columns);
  };
  stage.run = [=](Launch& launch) {
    const Planes from(launch.scratch, filter.types.input, launch.input);
    const Planes to(launch.scratch, filter.types.output, launch.output);
    Split splitting = split;
    splitting.input = rows_of(launch.input, kernel_type);
    splitting.output = from.buffer();
    launch.launcher.run(Split::find({.type = kernel_type}), splitting);
    for (const int plane : {0, 1}) {
      Launch inner{launch.launcher, launch.tables, launch.border, launch.scratch.rest(),
                   from[plane],     to[plane],     launch.origin};
      filter.run(inner);
    }
    Join joining = join;
    joining.input = to.buffer();
    joining.output = rows_of(launch.output, kernel_type);
    launch.launcher.run(Join::find({.type = kernel_type}), joining);
  };
  return stage;
}

}  // namespace

Stage mean_of_numbers(Planner& planner, const Window& window, Types types) {
  // The divisor cancels, so it is one that costs nothing.
  Window plain = window;
  plain.skips_nan = false;
  plain.divisor = std::exp2(std::ceil(std::log2(window.gain())));
  const int type = working_type(plain, types);
  const double gain = window.sum() / window.divisor;

  if (auto small = small_mean_of_numbers(planner, plain, type, 1 / gain)) return *std::move(small);
  if (is_identity(window.depth) && halo_of(window.body).span(x_axis) == 0 &&
      window.halo.span(z_axis) == 0 &&
      window.halo.span(x_axis) < widest_row(planner, halation_type_size(type), 2)) {
    const Window scaled = scaled_for_floats(plain);
    const SumStep step{scaled.body, scaled.row, {type, type}, type, 1 / gain};
    const auto column = level_run(step.first, y_axis);
    const auto row = level_run(step.row, x_axis);
    if (column && row && window.elements() <= UINT16_MAX) {
      return box_sum(planner, step, *column, *row, true);
    }
    if (planner.on_cuda && window.tap_count() <= tuning::stencil::cuda::max_fused_taps) {
      return separable_sum(planner, step, true);
    }
  }
  Join join{};
  join.gain = gain;
  return over_planes(in_turn(sum_plan(planner, plain, {type, type}), {type, type}), {type, type},
                     type, {}, join);
}

Stage sum_of_halves(Planner& planner, const Window& window, Types types) {
  Window plain = window;
  plain.divisor = 1;
  // With its sign flipped, an i64 is a u64 that is larger by 2^63.
  const bool has_sign = types.input == HALATION_I64;
  Split split{};
  split.flip = has_sign ? uint64_t{1} << 63 : 0;
  Join join{};
  join.bias = has_sign ? static_cast<int64_t>(-0x1p31 * window.sum()) : 0;
  join.divisor = static_cast<int64_t>(window.divisor);
  join.is_signed = types.output != HALATION_U64;
  const Types halves{HALATION_U32, HALATION_I64};
  return over_planes(in_turn(sum_plan(planner, plain, halves), halves),
                     {types.input, join.is_signed ? HALATION_I64 : HALATION_U64}, HALATION_U64,
                     split, join);
}

}  // namespace halation::detail::stencil
