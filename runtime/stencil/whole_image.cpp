// Small windows in one launch an image, and with no scratch. The CPU has only the volume's star.
#include "contract/kernels.h"
#include "contract/rounding.h"
#include "contract/stencil.h"
#include "kernels/stencil_table.h"
#include "runtime/stencil/pass.h"
#include "runtime/stencil/small_window.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using kernels::SmallImage;
using enum SmallImage::Operation;
using contract::stencil::small_halo;

using Choice = WholeImagePlan;

std::optional<Choice> choose_for_f32(const Window& window) {
  const Window scaled = scaled_for_floats(window);
  const Taps taps = scaled.all_taps();
  const bool near = window.halo.furthest() <= 1;
  const bool has_depth = window.halo.span(z_axis) > 0;
  if (has_depth && !(near && is_star(taps) && taps.size() == 7)) return std::nullopt;
  Choice choice{has_depth ? star7 : near ? box3 : is_star(taps) ? cross5 : box5};
  choice.arguments.weight = has_depth ? star_weights(taps) : square_weights(taps);
  choice.arguments.divisor = scaled.divisor;
  return choice;
}

std::optional<Choice> choose_for_u8(const Window& window, int64_t elements) {
  if (window.halo.span(z_axis) > 0) return std::nullopt;
  if (elements >= tuned::cuda::min_separable_elements && halo_of(window.body).span(x_axis) == 0 &&
      f32_reciprocal_is_exact(window)) {
    Choice choice{separable5};
    for (const auto& [offset, weight] : window.body)
      choice.arguments.column[offset[y_axis] + small_halo] = weight;
    for (const auto& [offset, weight] : window.row)
      choice.arguments.row[offset[x_axis] + small_halo] = static_cast<int64_t>(weight);
    choice.arguments.reciprocal = 1 / window.divisor;
    return choice;
  }
  const auto reciprocal = reciprocal_for(window, 32);
  if (!reciprocal) return std::nullopt;
  Choice choice{window.halo.furthest() <= 1 ? box3 : box5};
  choice.arguments.weight = square_weights(window.all_taps());
  reciprocal->fill(choice.arguments);
  return choice;
}

std::optional<Choice> choose(const Window& window, Types types, int64_t elements) {
  if (window.is_zero() || window.halo.furthest() > small_halo) return std::nullopt;
  const bool bytes = types.input == HALATION_U8;
  if (window.op == WindowOp::sum) {
    if (bytes) return is_exact(window, types) ? choose_for_u8(window, elements) : std::nullopt;
    return working_type(window, types) == HALATION_F32 ? choose_for_f32(window) : std::nullopt;
  }
  constexpr Point one{0, 1, 1};
  if (bytes && window.op == WindowOp::median && window.halo.before == one &&
      window.halo.after == one) {
    return Choice{median3};
  }
  return std::nullopt;
}

bool suits_one_launch(const Problem& problem, const Images& images) {
  const int type = images.input.type;
  const Box image = box_of(images.input);
  const bool has_depth = problem.window.halo.span(z_axis) > 0;
  return (type == HALATION_U8 || type == HALATION_F32) && suits_kernel(images.input, type) &&
         suits_kernel(images.output, type) && box_of(images.output) == image &&
         image.extent(y_axis) >= tuned::cuda::min_rows &&
         std::max(image.extent(y_axis), image.extent(z_axis)) <= max_grid_side &&
         (has_depth ? image.extent(z_axis) >= tuned::cuda::min_planes
                    : problem.frame.span(z_axis) == 0);
}

// The variant that has the most of the layout built in.
TypedKernel<SmallImage> kernel_for(const Launcher& launcher, const Choice& choice,
                                   const SmallImage& arguments) {
  using enum SmallImage::Layout;
  const int type = arguments.input.type;
  const auto find = [&](SmallImage::Layout layout) {
    return SmallImage::find({choice.operation, type, layout});
  };
  if (!launcher.on_cuda()) return find(any);
  const int64_t channels = arguments.pixel_stride;
  if ((channels != 1 && channels != 3) ||
      arguments.input.dimensions[0].extent < contract::aligned_bytes)
    return find(image);
  const int elements = contract::aligned_bytes / static_cast<int>(halation_type_size(type));
  if (has_aligned_rows(arguments.input, elements) && has_aligned_rows(arguments.output, elements)) {
    if (const auto aligned = find(channels == 1 ? aligned1 : aligned3)) return aligned;
  }
  const auto fixed = find(channels == 1 ? image1 : image3);
  return fixed ? fixed : find(image);
}

void launch(const Launcher& launcher, const Problem& problem, const Choice& choice,
            const Images& image) {
  const int64_t channels = image.input.shape[channel_axis];
  const Box kept = problem.kept(image);
  const Point size = kept.empty() ? Point{} : kept.shape();
  SmallImage arguments = choice.arguments;
  arguments.border = problem.border;
  arguments.fill_bits = contract::stored_bits(problem.fill, image.input.type);
  arguments.first_kept_x = kept.begin[x_axis] * channels;
  arguments.kept_x = size[x_axis] * channels;
  arguments.first_kept_y = kept.begin[y_axis];
  arguments.kept_y = size[y_axis];
  arguments.first_kept_z = kept.begin[z_axis];
  arguments.kept_z = size[z_axis];
  arguments.pixel_stride = channels;
  arguments.input = rows_of(image.input);
  arguments.output = rows_of(image.output);
  launcher.run(kernel_for(launcher, choice, arguments), arguments);
}

}  // namespace

ReadyPass whole_image_pass(const Call& call, Problem& problem, const Images& images) {
  const bool on_cuda = call.launcher().on_cuda();
  const bool suits_cpu = problem.types.input == HALATION_F32 &&
                         problem.window.halo.span(z_axis) > 0 &&
                         images.input.shape[x_axis] * images.input.shape[channel_axis] >=
                             contract::cpu_vector_bytes / static_cast<int>(sizeof(float));
  if (!(on_cuda || suits_cpu) || !suits_one_launch(problem, images)) return {};
  auto& plan = problem.plans.whole_image;
  if (!plan) plan = choose(problem.window, problem.types, element_count(images.input));
  if (!plan) return {};
  if (call.launcher().dry_run) return [] {};
  const auto taps = static_cast<int64_t>(problem.window.tap_count());
  return [launcher = call.launcher().for_work(element_count(images.input) * taps), images, &problem,
          &chosen = *plan] {
    for (int64_t index = 0; index < images.count(); ++index) {
      launch(launcher, problem, chosen, images.at(index));
    }
  };
}

}  // namespace halation::detail::stencil
