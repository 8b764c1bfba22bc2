#include "runtime/stencil/tile_filter.h"

#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "runtime/stencil/plan.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using kernels::Difference;

// The types in which a kernel subtracts exactly, or with the one rounding of the result.
Types difference_types(Types wanted) {
  const int input = wanted.input;
  if (input == HALATION_I64 || input == HALATION_U64) {
    if (is_float(wanted.output)) return {input, HALATION_F64};
    return {input, wanted.output == HALATION_U64 ? HALATION_U64 : HALATION_I64};
  }
  const bool is_own = wanted.output == input && Difference::find({.type = input});
  return is_own ? wanted : Types{HALATION_F64, HALATION_F64};
}

void subtract(const Launcher& launcher, const View& a, const View& b, const View& result) {
  using enum Difference::Operation;
  if (is_float(a.type) || halation_type_size(a.type) < sizeof(int64_t)) {
    launcher.run(Difference::find({difference, a.type}),
                 {.input = rows_of(a), .subtracted = rows_of(b), .output = rows_of(result)});
    return;
  }
  const auto to_integer = result.type == HALATION_U64 ? difference_to_u64 : difference_to_i64;
  launcher.run(
      Difference::find({is_float(result.type) ? difference_to_f64 : to_integer, HALATION_U64}),
      {.flip = a.type == HALATION_I64 ? uint64_t{1} << 63 : 0,
       .input = rows_of(a, HALATION_U64),
       .subtracted = rows_of(b, HALATION_U64),
       .output = rows_of(result)});
}

}  // namespace

int64_t tile_channels(int64_t channels, const Halo& halo) {
  auto most = static_cast<double>(tuned::max_window_elements);
  for (const int axis : space_axes) {
    most /= static_cast<double>(halo.span(axis) + (axis == y_axis ? tuned::cuda::min_rows : 1));
  }
  return std::min(channels, std::clamp<int64_t>(static_cast<int64_t>(most), tuned::min_channels,
                                                tuned::max_channels));
}

TileFilter::TileFilter(const Window& window, Types types, const Border& border, const Point& image,
                       const Point& outputs, bool on_cuda)
    : planner_{on_cuda, outputs},
      first_op_(window.op),
      subtracts_(window.then == Then::difference) {
  const int64_t channels = outputs[channel_axis];
  const int64_t most = planner_.shape[channel_axis] = tile_channels(channels, window.reach());
  const bool wraps_row = outputs[y_axis] == 1 && window.halo.span(y_axis) == 0;
  const auto add = [&](const Window& step) {
    chains_.emplace_back(make_plan(planner_, step, types), border, image,
                         channels / ceil_div(channels, most), wraps_row);
  };
  add(window);
  if (window.then != Then::nothing) add(window.opposite());
}

double TileFilter::cost() const {
  double all = 0;
  for (const Chain& chain : chains_) {
    for (const Stage& stage : chain.stages()) all += stage.cost;
  }
  return all;
}

void TileFilter::run_step(size_t step, const PassContext& context, const View& image,
                          const Box& part, const View& output, Scratch scratch) const {
  const Chain& chain = chains_[step];
  const Excerpt excerpt = chain.excerpt(context, part);
  const int type = chain.types().input;
  if (step == 0 && !context.at_worst) {
    const View source = excerpt.of(context.launcher, image, type, scratch);
    chain.run(context, excerpt, source, output, scratch);
    return;
  }
  const View source = scratch.next(type, excerpt.shape());
  if (step > 0) {
    excerpt.fill(source, [&](const Box& from, const View& to) {
      run_step(step - 1, context, image, from, to, scratch.rest());
    });
  }
  chain.run(context, excerpt, source, output, scratch);
}

void TileFilter::run(const PassContext& context, const View& image, const Box& part,
                     const View& output, Scratch scratch) const {
  const size_t last_step = chains_.size() - 1;
  if (!subtracts_) {
    run_step(last_step, context, image, part, output, scratch);
    return;
  }
  const auto [operands, difference] = difference_types({image.type, output.type});
  const auto in_scratch = [&](const View& view, int type) {
    return !context.at_worst && suits_kernel(view, type) ? view : scratch.take(type, part.shape());
  };
  const View filtered = scratch.take(operands, part.shape());
  run_step(last_step, context, image, part, filtered, scratch.rest());
  const View given = crop(image, part);
  const View own = in_scratch(given, operands);
  const View result = in_scratch(output, difference);
  if (own.data != given.data) copy(context.launcher, given, own);
  const bool opens = first_op_ == WindowOp::minimum;
  subtract(context.launcher, opens ? own : filtered, opens ? filtered : own, result);
  if (result.data != output.data) copy(context.launcher, result, output);
}

}  // namespace halation::detail::stencil
