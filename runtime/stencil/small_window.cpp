// Windows up to 5x5 on CUDA, in two launches and with no scratch: a kernel that knows no border
// fills the middle, and a slower one that does fills the rim around it.
#include <cstdlib>

#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "runtime/core/kernel_contract.h"
#include "runtime/stencil/problem.h"

namespace halation::detail {
namespace {

using contract::quad;
using contract::small_reach;

// Below this many elements, the rim's kernel does them all sooner than a second launch would.
constexpr int64_t smallest_middle = 1 << 13;
constexpr int64_t max_grid_rows = 65535;
// The middle starts at a 32-byte sector of f32, so that no two warps write to one.
constexpr int64_t sector = 8;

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
         problem.image.height() <= max_grid_rows && window.reach() <= small_reach;
}

bool allows_quads(const View& image) {
  return image.type == HALATION_F32 && image.shape[2] == 1 && image.strides[0] % quad == 0 &&
         is_aligned(image.data, quad * sizeof(float));
}

// Here a Rect's columns count elements, not pixels. `corner` is the coordinate given to the first.
Buffer elements_of(const View& image, const Rect& rect, std::array<int64_t, 2> corner = {}) {
  return {element_at(image, (rect.top * image.strides[0]) + rect.left),
          image.type,
          {{rect.width(), 1, corner[0]}, {rect.height(), image.strides[0], corner[1]}}};
}

std::array<int32_t, 4> ranges_of(const Rect& rect) {
  if (rect.empty()) return {};
  return {static_cast<int32_t>(rect.left), static_cast<int32_t>(rect.width()),
          static_cast<int32_t>(rect.top), static_cast<int32_t>(rect.height())};
}

// `shared` is the weights, the divisor and the channels.
void run_image(const Launcher& launcher, const StencilProblem& problem, const Images& image,
               const std::vector<Argument>& shared, const uint64_t& fill_bits) {
  const int64_t channels = image.input.shape[2];
  const Rect whole{0, 0, problem.image.right * channels, problem.image.bottom};
  const Rect kept{problem.kept.left * channels, problem.kept.top, problem.kept.right * channels,
                  problem.kept.bottom};
  const bool is_f32 = problem.arithmetic.element == HALATION_F32;
  const bool aligned = allows_quads(image.input) && allows_quads(image.output);
  const int64_t halo = aligned ? quad : small_reach * channels;

  Rect middle =
      intersection(kept, {halo, small_reach, whole.right - halo, whole.bottom - small_reach});
  middle.left = round_up(middle.left, sector);
  if (aligned) middle.right = middle.right / quad * quad;
  if (middle.height() < contract::small_window_min_rows ||
      middle.width() * middle.height() < smallest_middle) {
    middle = {};
  } else {
    const Rect source{middle.left - halo, middle.top - small_reach, middle.right + halo,
                      middle.bottom + small_reach};
    const Buffer input = elements_of(image.input, source, {-halo, -small_reach});
    const Buffer output = elements_of(image.output, middle);
    std::vector<Argument> arguments = shared;
    arguments.insert(arguments.end(), {input, output});
    const ShapeKernels shape = kernels_for(problem.window);
    const Kernel* unaligned = is_f32 ? shape.f32 : shape.u8;
    launcher.run(aligned ? *shape.f32_aligned : *unaligned, arguments);
  }

  const std::array hole_ranges = ranges_of(middle);
  const std::array kept_ranges = ranges_of(kept);
  const Buffer input = elements_of(image.input, whole);
  const Buffer output = elements_of(image.output, whole);
  std::vector<Argument> arguments{problem.border, fill_bits};
  arguments.insert(arguments.end(), hole_ranges.begin(), hole_ranges.end());
  arguments.insert(arguments.end(), kept_ranges.begin(), kept_ranges.end());
  arguments.insert(arguments.end(), shared.begin(), shared.end());
  arguments.insert(arguments.end(), {input, output});
  launcher.run(is_f32 ? kernels::stencil_f32_rim : kernels::stencil_u8_rim, arguments);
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

  const SmallWindowScalars scalars(problem, images.input.shape[2]);
  const std::vector<Argument> shared = scalars.arguments();
  const uint64_t fill_bits = stored_bits(problem.fill, problem.arithmetic.element);
  for (int64_t index = 0; index < images.count(); ++index) {
    run_image(call.launcher(), problem, images.at(index), shared, fill_bits);
  }
  return true;
}

}  // namespace halation::detail
