// Small windows in one launch an image, and with no scratch. The CPU has only the volume's star.
#include "contract/kernels.h"
#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "runtime/stencil/pass.h"
#include "runtime/stencil/small_window.h"

namespace halation::detail::stencil {
namespace {

using namespace kernels;

// Below this, a launch takes as long as one thread does, so each should have little to do.
constexpr int64_t few_elements = 1 << 16;

using Choice = WholeImagePlan;

std::optional<Choice> choose_for_f32(const Window& window, bool on_cuda) {
  const Window scaled = scaled_for_floats(window);
  const Taps taps = scaled.all_taps();
  const bool near = window.halo.furthest() <= 1;
  const bool has_depth = window.halo.span(z_axis) > 0;
  if (has_depth && !(near && is_star(taps) && taps.size() == 7)) return std::nullopt;
  std::vector<uint64_t> scalars = (has_depth ? star_weights : square_weights)(taps, HALATION_F32);
  scalars.push_back(word_of(scaled.divisor, HALATION_F32));
  const auto with = [&](const Kernel& aligned, const Kernel& any) {
    return Choice{std::move(scalars), {{&aligned, 1, true}, {&any}}};
  };
  if (!on_cuda) return Choice{std::move(scalars), {{&stencil_f32_star7}}};
  if (has_depth) return with(stencil_f32_star7_aligned1, stencil_f32_star7_image);
  if (near) return with(stencil_f32_box3_aligned1, stencil_f32_box3_image);
  if (is_star(taps)) return with(stencil_f32_cross5_aligned1, stencil_f32_cross5_image);
  return with(stencil_f32_box5_aligned1, stencil_f32_box5_image);
}

std::optional<Choice> choose_for_u8(const Window& window, int64_t elements) {
  if (window.halo.span(z_axis) > 0) return std::nullopt;
  if (elements >= few_elements && halo_of(window.body).span(x_axis) == 0 &&
      f32_reciprocal_is_exact(window)) {
    std::vector<uint64_t> scalars = separable_weights(window.body, window.row);
    scalars.push_back(word_of(1 / window.divisor, HALATION_F32));
    return Choice{std::move(scalars),
                  {{&stencil_u8_separable5_aligned1, 1, true},
                   {&stencil_u8_separable5_aligned3, 3, true},
                   {&stencil_u8_separable5_image1, 1},
                   {&stencil_u8_separable5_image3, 3},
                   {&stencil_u8_separable5_image}}};
  }
  const auto reciprocal = reciprocal_for(window, 32);
  if (!reciprocal) return std::nullopt;
  std::vector<uint64_t> scalars = square_weights(window.all_taps(), HALATION_I32);
  scalars.insert(scalars.end(), reciprocal->begin(), reciprocal->end());
  return Choice{std::move(scalars),
                {{window.halo.furthest() <= 1 ? &stencil_u8_box3_image : &stencil_u8_box5_image}}};
}

std::optional<Choice> choose(const Window& window, Types types, int64_t elements, bool on_cuda) {
  if (window.is_zero() || window.halo.furthest() > contract::small_halo) return std::nullopt;
  const bool bytes = types.input == HALATION_U8;
  if (window.op == WindowOp::sum) {
    if (bytes) return is_exact(window, types) ? choose_for_u8(window, elements) : std::nullopt;
    return working_type(window, types) == HALATION_F32 ? choose_for_f32(window, on_cuda)
                                                       : std::nullopt;
  }
  constexpr Point one{0, 1, 1};
  if (bytes && window.op == WindowOp::median && window.halo.before == one &&
      window.halo.after == one) {
    return Choice{{},
                  {{&stencil_u8_median3_aligned1, 1, true},
                   {&stencil_u8_median3_image1, 1},
                   {&stencil_u8_median3_image}}};
  }
  return std::nullopt;
}

bool suits_one_launch(const Problem& problem, const Images& images) {
  const int type = images.input.type;
  const Box image = box_of(images.input);
  const bool has_depth = problem.window.halo.span(z_axis) > 0;
  return (type == HALATION_U8 || type == HALATION_F32) && suits_kernel(images.input, type) &&
         suits_kernel(images.output, type) && box_of(images.output) == image &&
         image.extent(y_axis) >= contract::cuda_min_rows &&
         std::max(image.extent(y_axis), image.extent(z_axis)) <= max_grid_side &&
         (has_depth ? image.extent(z_axis) >= contract::cuda_min_planes
                    : problem.frame.span(z_axis) == 0);
}

void launch(const Launcher& launcher, const Problem& problem, const Choice& choice,
            const Images& image) {
  const int64_t channels = image.input.shape[channel_axis];
  const Buffer input = rows_of(image.input);
  const Buffer output = rows_of(image.output);
  const int word = contract::aligned_bytes / static_cast<int>(halation_type_size(input.type));
  const bool aligned = has_aligned_rows(input, word) && has_aligned_rows(output, word);
  const auto fits = [&](const Choice::Variant& variant) {
    return variant.channels == 0 ||
           (variant.channels == channels && (aligned || !variant.aligned) &&
            input.dimensions[0].extent >= contract::aligned_bytes);
  };

  const uint64_t fill_bits = stored_bits(problem.fill, input.type);
  const Box kept = problem.kept(image);
  const Point size = kept.empty() ? Point{} : kept.shape();
  const std::array ranges{kept.begin[x_axis] * channels,
                          size[x_axis] * channels,
                          kept.begin[y_axis],
                          size[y_axis],
                          kept.begin[z_axis],
                          size[z_axis]};
  std::array<Argument, contract::small_weights + 16> arguments{problem.border, fill_bits};
  Argument* next = std::ranges::copy(ranges, &arguments[2]).out;
  next = std::ranges::copy(choice.scalars, next).out;
  next = std::ranges::copy(std::initializer_list<Argument>{channels, input, output}, next).out;
  launcher.run(*std::ranges::find_if(choice.variants, fits)->kernel,
               std::span(arguments.data(), next));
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
  if (!plan) plan = choose(problem.window, problem.types, element_count(images.input), on_cuda);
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
