// Windows up to 5x5 on CUDA, in one launch an image and with no scratch.
#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "runtime/core/kernel_contract.h"
#include "runtime/stencil/problem.h"

namespace halation::detail {
namespace {

using contract::quad;
using contract::small_reach;

constexpr int64_t max_grid_rows = 65535;

struct ShapeKernels {
  const Kernel *u8, *f32, *f32_aligned;
};

ShapeKernels kernels_for(const Window& window) {
  using namespace kernels;
  if (window.reach() <= 1) {
    return {&stencil_u8_box3, &stencil_f32_box3, &stencil_f32_box3_aligned};
  }
  if (window.is_cross()) {
    return {&stencil_u8_cross5, &stencil_f32_cross5, &stencil_f32_cross5_aligned};
  }
  return {&stencil_u8_box5, &stencil_f32_box5, &stencil_f32_box5_aligned};
}

bool is_small(const StencilProblem& problem, const Images& images) {
  const Window& window = problem.window;
  const int element = problem.arithmetic.element;
  const auto suits = [&](const View& image) {
    return image.type == element && has_dense_rows(image);
  };
  return (element == HALATION_U8 || element == HALATION_F32) && suits(images.input) &&
         suits(images.output) && problem.region == problem.image &&
         problem.image.height() >= contract::small_window_min_rows &&
         problem.image.height() <= max_grid_rows && window.reach() <= small_reach;
}

bool allows_quads(const View& image) {
  return image.type == HALATION_F32 && image.shape[2] == 1 && image.shape[1] % quad == 0 &&
         image.strides[0] % quad == 0 && is_aligned(image.data, quad * sizeof(float));
}

const Kernel& kernel_for(const Window& window, const Images& image) {
  const ShapeKernels shape = kernels_for(window);
  if (image.input.type == HALATION_U8) return *shape.u8;
  return allows_quads(image.input) && allows_quads(image.output) ? *shape.f32_aligned : *shape.f32;
}

}  // namespace

SmallWindowScalars::SmallWindowScalars(const StencilProblem& problem, int64_t channels)
    : divisor_(problem.arithmetic.divisor), channels_(static_cast<int32_t>(channels)) {
  for (size_t index = 0; const Tap& tap : problem.window.taps) {
    weights_[((tap.dy + small_reach) * contract::small_window) + tap.dx + small_reach] =
        problem.arithmetic.weights[index++];
  }
}

std::vector<Argument> SmallWindowScalars::arguments() const {
  std::vector<Argument> list(weights_.begin(), weights_.end());
  list.emplace_back(divisor_);
  list.emplace_back(channels_);
  return list;
}

bool try_small_window(const Call& call, const StencilProblem& problem, const Images& images) {
  if (!call.launcher().on_cuda() || !is_small(problem, images)) return false;
  if (call.launcher().measuring) return true;

  const int64_t channels = images.input.shape[2];
  const SmallWindowScalars scalars(problem, channels);
  const uint64_t fill_bits = stored_bits(problem.fill, problem.arithmetic.element);
  const Rect kept = problem.kept.empty() ? Rect{} : problem.kept;
  const std::array kept_ranges{static_cast<int32_t>(kept.left * channels),
                               static_cast<int32_t>(kept.width() * channels),
                               static_cast<int32_t>(kept.top), static_cast<int32_t>(kept.height())};
  std::vector<Argument> arguments{problem.border, fill_bits};
  arguments.insert(arguments.end(), kept_ranges.begin(), kept_ranges.end());
  std::ranges::copy(scalars.arguments(), std::back_inserter(arguments));

  for (int64_t index = 0; index < images.count(); ++index) {
    const Images image = images.at(index);
    const Buffer input = rows_of(image.input);
    const Buffer output = rows_of(image.output);
    arguments.insert(arguments.end(), {input, output});
    call.launcher().run(kernel_for(problem.window, image), arguments);
    arguments.resize(arguments.size() - 2);
  }
  return true;
}

}  // namespace halation::detail
