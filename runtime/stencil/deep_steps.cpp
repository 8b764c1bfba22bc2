#include "runtime/stencil/deep_steps.h"

#include "contract/kernels.h"
#include "contract/pipeline.h"

namespace halation::detail::stencil {
namespace {

using kernels::Steps;

Buffer channel_of(const View& image, int64_t channel) {
  Buffer rows = rows_of(image);
  rows.data = element_at(image, channel);
  rows.dimensions[0] = {image.shape[x_axis], image.shape[channel_axis]};
  return rows;
}

}  // namespace

bool DeepSteps::suits(const Images& images) const {
  const Point shape = box_of(images.input).end;
  for (size_t side = 0; const int axis : {x_axis, y_axis, z_axis}) {
    if (shape[axis] < contract::pipeline::least_extent(tile.cells[side], tile.halo[side]) ||
        shape[axis] > HALATION_PIPELINE_MAX_EXTENT) {
      return false;
    }
    ++side;
  }
  // Each channel's launch moves all of them.
  return Steps::find({operation, type, Steps::Layout::deep}).runs_on(Isa::cuda) &&
         2 * shape[channel_axis] <= tile.depth && suits_kernel(images.input, type) &&
         suits_kernel(images.output, type);
}

void DeepSteps::run(const Launcher& launcher, const Border& border, const Images& images) const {
  Steps given = arguments;
  border.give_to(given, type);
  const auto aligned = Steps::find({operation, type, Steps::Layout::deep_aligned});
  for (int64_t index = 0; index < images.count(); ++index) {
    const Images image = images.at(index);
    for (int64_t channel = 0; channel < image.input.shape[channel_axis]; ++channel) {
      given.input = channel_of(image.input, channel);
      given.output = channel_of(image.output, channel);
      const bool is_aligned = aligned && has_aligned_rows(given.input, contract::vec4) &&
                              has_aligned_rows(given.output, contract::vec4);
      launcher.run(is_aligned ? aligned : Steps::find({operation, type, Steps::Layout::deep}),
                   given);
    }
  }
}

}  // namespace halation::detail::stencil
