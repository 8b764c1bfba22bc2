#include "runtime/stencil/chain.h"

#include <utility>

#include "runtime/core/copy.h"

namespace halation::detail::stencil {

Chain::Chain(Plan plan, const Border& border, const Point& image, int64_t channels, bool wraps_row)
    : plan_(std::move(plan)), border_(border), image_(image) {
  for (const Stage& stage : plan_) {
    halo_ += stage.halo;
    least_[z_axis] = std::max(least_[z_axis], stage.min_planes);
    least_[y_axis] = std::max(least_[y_axis], stage.min_rows);
    least_[x_axis] = std::max(least_[x_axis], ceil_div(stage.min_columns, channels));
  }
  if (wraps_row) least_[x_axis] *= wrapped_rows_ = std::exchange(least_[y_axis], 1);
}

// With more outputs after its own, where it has too few. Wrapped rows then share none.
Box Chain::enlarged(Box part) const {
  for (const int axis : space_axes) {
    const int64_t extent = std::max(part.extent(axis), least_[axis]);
    part.end[axis] = part.begin[axis] + round_up(extent, axis == x_axis ? wrapped_rows_ : 1);
  }
  return part;
}

bool Chain::continues(const Stage& stage, int axis, const Point& shape, int64_t overshoot) const {
  return axis != z_axis && stage.continues && wrapped_rows_ == 1 && overshoot < shape[axis] &&
         shape[axis] >= least_[axis] &&
         stage.continues(border_.modes[axis], shape[x_axis] * shape[channel_axis]);
}

Halo Chain::padded_halo(const Point& parts) const {
  Halo halo = halo_;
  for (const int axis : space_axes) {
    // The far edge of a wrapped image lies in another part, and has to be gathered.
    if (border_.modes[axis] == HALATION_BORDER_WRAP && parts[axis] > 1) continue;
    const bool waits =
        plan_.front().halo.span(axis) == 0 && border_.modes[axis] != HALATION_BORDER_CONSTANT;
    if (waits || continues(plan_.front(), axis, image_, halo_.span(axis))) {
      halo.before[axis] = halo.after[axis] = 0;
    }
  }
  return halo;
}

Excerpt Chain::excerpt(const PassContext& context, const Box& part) const {
  const Box wanted = enlarged(part).grown(halo_);
  Excerpt found(image_, wanted, border_, least_);
  if (!context.at_worst) return found;
  for (const int axis : space_axes) {
    found.head.begin[axis] = 0;
    found.head.end[axis] = std::min(wanted.extent(axis), image_[axis]);
    found.tail[axis] = 0;
    found.origin[axis] = -1;
  }
  return found;
}

// The last of the wrapped rows reach a little into the next where a later stage needs a halo.
void Chain::launch(const Stage& stage, Launch launch) const {
  const int64_t spacing = launch.output.shape[x_axis] / wrapped_rows_;
  for (View* image : {&launch.input, &launch.output}) {
    if (wrapped_rows_ == 1) break;
    image->shape[y_axis] = wrapped_rows_;
    image->strides[y_axis] = spacing * image->shape[channel_axis];
    image->shape[x_axis] -= (wrapped_rows_ - 1) * spacing;
  }
  stage.run(launch);
}

void Chain::run(const PassContext& context, const Excerpt& excerpt, View source, const View& output,
                Scratch& scratch) const {
  const Point outputs = enlarged(box_of(output)).shape();
  // What is still wanted of `source`, and where in it that starts.
  Point wanted = Box{{}, outputs}.grown(halo_).shape();
  Point origin = excerpt.origin;
  for (const Stage& stage : plan_) {
    Point pad_origin{}, pad_shape = box_of(source).end, result = pad_shape, first_output{};
    for (const int axis : space_axes) {
      const int64_t span = stage.halo.span(axis);
      if (span == 0 && wanted[axis] > outputs[axis] && image_[axis] >= least_[axis] &&
          border_.modes[axis] != HALATION_BORDER_CONSTANT) {
        continue;
      }
      const int64_t overshoot =
          std::max(-origin[axis], origin[axis] + wanted[axis] - source.shape[axis]);
      if (context.at_worst || !continues(stage, axis, box_of(source).end, overshoot)) {
        pad_origin[axis] = std::exchange(origin[axis], 0);
        pad_shape[axis] = wanted[axis];
      }
      first_output[axis] = std::exchange(origin[axis], 0) + stage.halo.before[axis];
      result[axis] = wanted[axis] -= span;
    }
    const View input = padded(context.launcher, source, pad_origin, pad_shape, border_, scratch);
    const bool to_output = &stage == &plan_.back() && !context.at_worst &&
                           result == box_of(output).end && suits_kernel(output, stage.types.output);
    scratch.keep_last();
    source = to_output ? output : scratch.next(stage.types.output, result);
    launch(stage, {context.launcher, context.tables, border_, scratch.rest(), input, source,
                   first_output});
    if (to_output) return;
  }
  copy(context.launcher, crop(source, box_of(output)), output);
}

}  // namespace halation::detail::stencil
