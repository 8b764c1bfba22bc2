// Runs a stencil tile by tile. The kernels read and write the caller's memory wherever they can,
// and otherwise a part passes through scratch.
#include "contract/kernels.h"
#include "runtime/core/copy.h"
#include "runtime/platform/thread_pool.h"
#include "runtime/stencil/pass.h"
#include "runtime/stencil/source.h"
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

Box source_of(const StencilProblem& problem, const Tiling& tiling, const Box& part) {
  return tiling.enlarged(part).grown(problem.window.reach);
}

// Judged by a row, since a tile may be within reach where the image is not.
std::optional<Point> direct_strides(const Plan& plan, const Images& images) {
  const auto suits = [&](View image) {
    image.shape[z_axis] = image.shape[y_axis] = 1;
    return suits_kernel(image, plan.element);
  };
  if (plan.passes.size() > 1 || !suits(images.input) || !suits(images.output)) return {};
  Point strides{};
  for (const int axis : box_axes) {
    strides[axis] =
        std::max(std::abs(images.input.strides[axis]), std::abs(images.output.strides[axis]));
  }
  return strides;
}

TilePlan plan_tiles(const StencilProblem& problem, const Images& images, bool on_cuda) {
  const Reach& reach = problem.window.reach;
  Plan plan = make_plan(problem.window, problem.types, on_cuda,
                        tile_channels(images.input.shape[channel_axis], reach));
  const Tiling tiling(box_of(images.input), problem.kept(images), reach, plan, on_cuda,
                      direct_strides(plan, images));
  const auto needs_spares = [&](const Box& part, const Box& source) {
    return plan.passes.size() > 1 || tiling.enlarged(part) != part ||
           intersection(source, box_of(images.input)) != source ||
           !suits_kernel(crop(images.input, source), plan.element) ||
           !suits_kernel(crop(images.output, part, problem.origin), plan.element);
  };
  // The CPU's tiles are many and small, and CUDA's are few and large.
  int64_t spare = on_cuda ? 0 : product(source_of(problem, tiling, tiling.largest()).shape());
  for (int64_t tile = 0; on_cuda && tile < tiling.count(); ++tile) {
    for (const Box& part : tiling.parts(tile)) {
      if (part.empty()) continue;
      const Box source = source_of(problem, tiling, part);
      if (needs_spares(part, source)) spare = std::max(spare, product(source.shape()));
    }
  }
  return {std::move(plan), tiling, spare};
}

class TileSweep {
 public:
  TileSweep(Call& call, const StencilProblem& problem, const TilePlan& tiles, const Images& images)
      : problem_(&problem),
        plan_(&tiles.plan),
        tiling_(&tiles.tiling),
        images_(images),
        launcher_(call.launcher()),
        border_{problem.border, stored_bits(problem.fill, tiles.plan.element)} {
    const Plan& plan = tiles.plan;
    const double operations = static_cast<double>(element_count(images.output) * images.count()) *
                              static_cast<double>(plan.cost);
    const int64_t threads = std::min<int64_t>(
        launcher_.for_work(static_cast<int64_t>(std::min(operations, 1e18))).threads,
        tiling_->count() * images.count());
    launcher_.threads = 1;
    const size_t bytes = tiles.spare_elements * halation_type_size(plan.element);
    while (std::ssize(spares_) < threads) {
      spares_.push_back({call.scratch(bytes), call.scratch(bytes), plan.element});
    }
    for (const FilterPass& pass : plan.passes) {
      const View tables = dense_view(pass.tables.data(), HALATION_U64, {std::ssize(pass.tables)});
      tables_.push_back(pass.tables.empty() ? tables : call.constants(tables));
    }
  }

  void operator()() const {
    const int64_t tiles = tiling_->count();
    const int threads = static_cast<int>(spares_.size());
    parallel_for(images_.count() * tiles, threads, [&](int64_t index, int worker) {
      const Images image = images_.at(index / tiles);
      for (const Box& part : tiling_->parts(index % tiles)) {
        if (!part.empty()) run_part(image, part, spares_[worker]);
      }
    });
  }

 private:
  void launch(const FilterPass& pass, const View& tables, View input, View output) const {
    if (output.shape[y_axis] == 1) fold_row(input, output, tiling_->min_rows());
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
    Box box = source_of(*problem_, *tiling_, part);
    View result = source_for(launcher_, image.input, box, border_, spares);
    for (size_t index = 0; index < plan_->passes.size(); ++index) {
      const FilterPass& pass = plan_->passes[index];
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
  const Tiling* tiling_;
  Images images_;
  Launcher launcher_;
  Border border_;
  std::vector<Spares> spares_;  // for each thread
  std::vector<View> tables_;    // for each pass
};

}  // namespace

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

ReadySweep tile_sweep(Call& call, StencilProblem& problem, const Images& images) {
  const Box outputs = box_of(images.output, problem.origin);
  const Box kept = problem.kept(images);
  if (kept != outputs) {
    const std::array parts = split_around(outputs, kept);
    fill_outputs(call, problem, images, std::span(parts).subspan(1), problem.fill);
  }
  if (problem.window.is_zero()) fill_outputs(call, problem, images, {&kept, 1}, 0);
  if (problem.window.is_zero() || kept.empty()) return [] {};

  auto& tiles = problem.plans.tiles;
  if (!tiles) tiles = plan_tiles(problem, images, call.launcher().on_cuda());
  return TileSweep(call, problem, *tiles, images);
}

}  // namespace halation::detail
