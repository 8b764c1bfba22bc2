// A volume's seven-point star, in one launch a volume and with no scratch.
#include "contract/kernels.h"
#include "kernels/stencil_table.h"
#include "runtime/stencil/pass.h"
#include "runtime/stencil/small_stage.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using kernels::Star;

bool suits_star(const Problem& problem, const Images& images) {
  const Window& window = problem.window;
  const Box image = box_of(images.input);
  constexpr int64_t lanes = contract::cpu_vector_bytes / sizeof(float);
  return window.halo.span(z_axis) == 2 && window.halo.furthest() == 1 &&
         window.op == WindowOp::sum && !window.skips_nan && window.elements() == 7 &&
         suits_kernel(images.input, HALATION_F32) && suits_kernel(images.output, HALATION_F32) &&
         box_of(images.output) == image &&
         image.extent(x_axis) * image.extent(channel_axis) >= lanes &&
         image.extent(y_axis) >= std::max(tuned::cuda::star.rows, tuned::cuda::aligned_star.rows) &&
         image.extent(z_axis) >=
             std::max(tuned::cuda::star.planes, tuned::cuda::aligned_star.planes) &&
         std::max(image.extent(y_axis), image.extent(z_axis)) <= max_grid_side &&
         is_star(window.all_taps()) && working_type(window, problem.types) == HALATION_F32;
}

Star arguments_for(const Problem& problem, const Images& images) {
  Star arguments{};
  const Window scaled = scaled_for_floats(problem.window);
  for (const auto& [offset, weight] : scaled.all_taps()) {
    arguments.weight[3 + (3 * offset[z_axis]) + (2 * offset[y_axis]) + offset[x_axis]] = weight;
  }
  give_divisor(arguments, scaled.divisor, HALATION_F32);
  problem.border.give_to(arguments, HALATION_F32);
  const int64_t channels = arguments.pixel_stride = images.input.shape[channel_axis];
  const Box kept = problem.kept(images);
  const Point size = kept.empty() ? Point{} : kept.shape();
  arguments.first_kept_x = kept.begin[x_axis] * channels;
  arguments.kept_x = size[x_axis] * channels;
  arguments.first_kept_y = kept.begin[y_axis];
  arguments.kept_y = size[y_axis];
  arguments.first_kept_z = kept.begin[z_axis];
  arguments.kept_z = size[z_axis];
  return arguments;
}

void launch(const Launcher& launcher, Star arguments, const Images& image) {
  arguments.input = rows_of(image.input);
  arguments.output = rows_of(image.output);
  const bool is_aligned = launcher.on_cuda() && arguments.pixel_stride == 1 &&
                          has_aligned_rows(arguments.input, contract::vec4) &&
                          has_aligned_rows(arguments.output, contract::vec4);
  const auto layout = is_aligned ? Star::Layout::aligned : Star::Layout::any;
  launcher.run(Star::find({.type = HALATION_F32, .layout = layout}), arguments);
}

}  // namespace

std::optional<DeepSteps> deep_star(const Problem& problem, const Images& images) {
  if (!suits_star(problem, images)) return std::nullopt;
  return deep_steps(kernels::Steps::Operation::star, HALATION_F32, 1,
                    arguments_for(problem, images));
}

ReadyPass star_pass(const Call& call, const Problem& problem, const Images& images) {
  if (!suits_star(problem, images)) return {};
  if (call.launcher().dry_run) return [] {};
  return [launcher = call.launcher().for_work(element_count(images.input) * 7), images,
          arguments = arguments_for(problem, images)] {
    for (int64_t index = 0; index < images.count(); ++index) {
      launch(launcher, arguments, images.at(index));
    }
  };
}

}  // namespace halation::detail::stencil
