// Runs a stencil tile by tile. The kernels read and write the caller's memory wherever they can,
// and otherwise a part passes through scratch.
#include "runtime/core/copy.h"
#include "runtime/core/kernel_contract.h"
#include "runtime/core/thread_pool.h"
#include "runtime/stencil/source.h"
#include "runtime/stencil/sweep.h"
#include "runtime/stencil/tiling.h"

namespace halation::detail {
namespace {

// One row as several, of which the last reach a little into the next.
void fold_row(View& input, View& output, int64_t rows) {
  const int64_t step = output.shape[x_axis] / rows;
  for (View* image : {&input, &output}) {
    image->shape[y_axis] = rows;
    image->strides[y_axis] = step * image->shape[channel_axis];
    image->shape[x_axis] -= (rows - 1) * step;
  }
}

class TileSweep {
 public:
  TileSweep(Call& call, const StencilProblem& problem, const Plan& plan, const Images& images)
      : problem_(&problem),
        plan_(&plan),
        images_(images),
        launcher_(call.launcher()),
        border_{problem.border, stored_bits(problem.fill, plan.element)},
        tiling_(box_of(images.input), problem.kept(images), problem.window.reach, plan,
                launcher_.on_cuda(), direct_strides()) {
    const double operations = static_cast<double>(element_count(images.output) * images.count()) *
                              static_cast<double>(plan.cost);
    const int64_t threads = std::min<int64_t>(
        launcher_.for_work(static_cast<int64_t>(std::min(operations, 1e18))).threads,
        tiling_.count() * images.count());
    launcher_.threads = 1;
    const size_t bytes = spare_elements() * halation_type_size(plan.element);
    while (std::ssize(spares_) < threads) {
      spares_.push_back({call.scratch(bytes), call.scratch(bytes), plan.element});
    }
    for (const Pass& pass : plan.passes) {
      const View tables = dense_view(pass.tables.data(), HALATION_U64, {std::ssize(pass.tables)});
      tables_.push_back(pass.tables.empty() ? tables : call.constants(tables));
    }
  }

  void operator()() const {
    const int64_t tiles = tiling_.count();
    const int threads = static_cast<int>(spares_.size());
    parallel_for(images_.count() * tiles, threads, [&](int64_t index, int worker) {
      const Images image = images_.at(index / tiles);
      for (const Box& part : tiling_.parts(index % tiles)) {
        if (!part.empty()) run_part(image, part, spares_[worker]);
      }
    });
  }

 private:
  // Judged by a row, since a tile may be within reach where the image is not.
  [[nodiscard]] std::optional<Point> direct_strides() const {
    const auto suits = [&](View image) {
      image.shape[z_axis] = image.shape[y_axis] = 1;
      return suits_kernel(image, plan_->element);
    };
    if (plan_->passes.size() > 1 || !suits(images_.input) || !suits(images_.output)) return {};
    Point strides{};
    for (const int axis : box_axes) {
      strides[axis] =
          std::max(std::abs(images_.input.strides[axis]), std::abs(images_.output.strides[axis]));
    }
    return strides;
  }

  [[nodiscard]] Box source_of(const Box& part) const {
    return tiling_.enlarged(part).grown(problem_->window.reach);
  }

  [[nodiscard]] bool needs_spares(const Box& part) const {
    const Box source = source_of(part);
    return plan_->passes.size() > 1 || tiling_.enlarged(part) != part ||
           intersection(source, box_of(images_.input)) != source ||
           !suits_kernel(crop(images_.input, source), plan_->element) ||
           !suits_kernel(crop(images_.output, part, problem_->origin), plan_->element);
  }

  // The CPU's tiles are many and small, and CUDA's are few and large.
  [[nodiscard]] int64_t spare_elements() const {
    if (!launcher_.on_cuda()) return product(source_of(tiling_.largest()).shape());
    int64_t elements = 0;
    for (int64_t tile = 0; tile < tiling_.count(); ++tile) {
      for (const Box& part : tiling_.parts(tile)) {
        if (part.empty() || !needs_spares(part)) continue;
        elements = std::max(elements, product(source_of(part).shape()));
      }
    }
    return elements;
  }

  void launch(const Pass& pass, const View& tables, View input, View output) const {
    if (output.shape[y_axis] == 1) fold_row(input, output, tiling_.min_rows());
    const Buffer offsets(tables.data, HALATION_I32, {{pass.offsets}});
    const Buffer weights(element_at(tables, ceil_div(pass.offsets, 2)), pass.weight_type,
                         {{pass.weights}});
    const Buffer from = rows_of(input);
    const Buffer to = rows_of(output);

    std::array<Argument, contract::small_weights + 8> arguments;
    Argument* next = std::ranges::copy(pass.scalars, arguments.begin()).out;
    *next++ = input.shape[channel_axis];
    if (pass.offsets > 0) *next++ = offsets;
    if (pass.weights > 0) *next++ = weights;
    *next++ = from;
    *next++ = to;
    launcher_.run(*pass.kernel, std::span(arguments.data(), next));
  }

  void run_part(const Images& image, const Box& part, Spares spares) const {
    const View output = crop(image.output, part, problem_->origin);
    Box box = source_of(part);
    View result = source_for(launcher_, image.input, box, border_, spares);
    for (size_t index = 0; index < plan_->passes.size(); ++index) {
      const Pass& pass = plan_->passes[index];
      box = box.shrunk(pass.reach);
      const bool to_output =
          index + 1 == plan_->passes.size() && box == part && suits_kernel(output, plan_->element);
      const View input = std::exchange(result, to_output ? output : spares.take(box.shape()));
      launch(pass, tables_[index], input, result);
      if (to_output) return;
    }
    copy(launcher_, crop(result, part, box.begin), output);
  }

  const StencilProblem* problem_;
  const Plan* plan_;
  Images images_;
  Launcher launcher_;
  Border border_;
  Tiling tiling_;
  std::vector<Spares> spares_;  // for each thread
  std::vector<View> tables_;    // for each pass
};

void fill_outputs(Call& call, const StencilProblem& problem, const Images& images,
                  std::span<const Box> parts, double value) {
  if (std::ranges::all_of(parts, &Box::empty)) return;
  const uint64_t bits = stored_bits(value, images.output.type);
  const View element = call.constants(dense_view(&bits, images.output.type, {}));
  for (int64_t index = 0; index < images.count(); ++index) {
    for (const Box& part : parts) {
      if (part.empty()) continue;
      const View target = crop(images.at(index).output, part, problem.origin);
      copy(call.launcher(), broadcast_like(target, element), target);
    }
  }
}

}  // namespace

Sweep tile_sweep(Call& call, StencilProblem& problem, const Images& images) {
  const std::array parts =
      split_around(box_of(images.output, problem.origin), problem.kept(images));
  fill_outputs(call, problem, images, std::span(parts).subspan(1), problem.fill);
  if (problem.window.is_zero()) fill_outputs(call, problem, images, std::span(parts).first(1), 0);
  if (problem.window.is_zero() || parts[0].empty()) return [] {};

  if (!problem.plan) {
    problem.plan = make_plan(problem.window, problem.types, call.launcher().on_cuda(),
                             tile_channels(images.input.shape[channel_axis], problem.window.reach));
  }
  return TileSweep(call, problem, *problem.plan, images);
}

}  // namespace halation::detail
