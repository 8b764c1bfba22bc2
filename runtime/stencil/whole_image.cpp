// Small windows on CUDA, in one launch an image and with no scratch.
#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "runtime/core/kernel_contract.h"
#include "runtime/stencil/small_window.h"
#include "runtime/stencil/sweep.h"

namespace halation::detail {
namespace {

using namespace kernels;

constexpr int64_t max_grid_side = 65535;

struct Choice {
  std::vector<uint64_t> scalars;
  const Kernel* any;
  // For aligned images of one channel, and of three.
  const Kernel* grey = nullptr;
  const Kernel* colour = nullptr;
};

std::optional<Choice> choose_for_f32(const Window& window) {
  const Window scaled = scaled_for_floats(window);
  const Taps taps = scaled.all_taps();
  const bool near = window.reach.furthest() <= 1;
  const bool has_depth = window.reach.span(z_axis) > 0;
  if (has_depth && !(near && is_star(taps))) return std::nullopt;
  std::vector<uint64_t> scalars = (has_depth ? star_weights : square_weights)(taps, HALATION_F32);
  scalars.push_back(word_of(scaled.divisor, HALATION_F32));
  if (has_depth) return Choice{scalars, &stencil_f32_star7_image, &stencil_f32_star7_aligned1};
  if (near) return Choice{scalars, &stencil_f32_box3_image, &stencil_f32_box3_aligned1};
  if (is_star(taps))
    return Choice{scalars, &stencil_f32_cross5_image, &stencil_f32_cross5_aligned1};
  return Choice{scalars, &stencil_f32_box5_image, &stencil_f32_box5_aligned1};
}

std::optional<Choice> choose_for_u8(const Window& window) {
  const auto reciprocal = reciprocal_for(window, 32);
  if (!reciprocal || window.reach.span(z_axis) > 0) return std::nullopt;
  const Taps column = combined(window.depth, window.body);
  Choice choice =
      reach_of(column).span(x_axis) == 0
          ? Choice{separable_weights(column, window.row, HALATION_I32),
                   &stencil_u8_separable5_image, &stencil_u8_separable5_aligned1,
                   &stencil_u8_separable5_aligned3}
          : Choice{square_weights(window.all_taps(), HALATION_I32),
                   window.reach.furthest() <= 1 ? &stencil_u8_box3_image : &stencil_u8_box5_image};
  choice.scalars.insert(choice.scalars.end(), reciprocal->begin(), reciprocal->end());
  return choice;
}

std::optional<Choice> choose(const Window& window, Types types) {
  if (window.is_zero() || window.reach.furthest() > contract::small_reach) return std::nullopt;
  const bool bytes = types.input == HALATION_U8;
  if (window.fold == Fold::sum) {
    if (bytes) return is_exact(window, types) ? choose_for_u8(window) : std::nullopt;
    return working_type(window, types) == HALATION_F32 ? choose_for_f32(window) : std::nullopt;
  }
  constexpr Point one{0, 1, 1};
  if (bytes && window.fold == Fold::median && window.reach.before == one &&
      window.reach.after == one) {
    return Choice{{}, &stencil_u8_median3_image, &stencil_u8_median3_aligned1};
  }
  return std::nullopt;
}

bool suits_one_launch(const StencilProblem& problem, const Images& images) {
  const int type = images.input.type;
  const Box image = box_of(images.input);
  const bool has_depth = problem.window.reach.span(z_axis) > 0;
  return (type == HALATION_U8 || type == HALATION_F32) && suits_kernel(images.input, type) &&
         suits_kernel(images.output, type) && box_of(images.output) == image &&
         image.extent(y_axis) >= contract::cuda_min_rows &&
         std::max(image.extent(y_axis), image.extent(z_axis)) <= max_grid_side &&
         (has_depth ? image.extent(z_axis) >= contract::cuda_min_planes
                    : problem.frame.span(z_axis) == 0);
}

bool is_aligned_image(const Buffer& image) {
  const auto multiple =
      contract::aligned_bytes / static_cast<int64_t>(halation_type_size(image.type));
  return is_aligned(image.data, contract::aligned_bytes) &&
         image.dimensions[0].extent % multiple == 0 && image.dimensions[1].stride % multiple == 0 &&
         image.dimensions[2].stride % multiple == 0;
}

}  // namespace

Sweep whole_image_sweep(const Call& call, const StencilProblem& problem, const Images& images) {
  if (!call.launcher().on_cuda() || !suits_one_launch(problem, images)) return {};
  const std::optional<Choice> choice = choose(problem.window, problem.types);
  if (!choice) return {};

  const int64_t channels = images.input.shape[channel_axis];
  const Box kept = problem.kept(images).empty() ? Box{} : problem.kept(images);
  std::vector<uint64_t> scalars{static_cast<uint64_t>(problem.border),
                                stored_bits(problem.fill, images.input.type)};
  for (const int axis : {x_axis, y_axis, z_axis}) {
    const int64_t step = axis == x_axis ? channels : 1;
    scalars.push_back(kept.begin[axis] * step);
    scalars.push_back(kept.extent(axis) * step);
  }
  scalars.insert(scalars.end(), choice->scalars.begin(), choice->scalars.end());
  scalars.push_back(channels);

  const Kernel* aligned = channels == 3 ? choice->colour : nullptr;
  if (channels == 1) aligned = choice->grey;
  return [launcher = call.launcher(), images, scalars, aligned, any = choice->any] {
    for (int64_t index = 0; index < images.count(); ++index) {
      const Images image = images.at(index);
      const Buffer input = rows_of(image.input);
      const Buffer output = rows_of(image.output);
      std::vector<Argument> arguments(scalars.begin(), scalars.end());
      arguments.insert(arguments.end(), {input, output});
      const bool fits = aligned != nullptr && is_aligned_image(input) && is_aligned_image(output);
      launcher.run(fits ? *aligned : *any, arguments);
    }
  };
}

}  // namespace halation::detail
