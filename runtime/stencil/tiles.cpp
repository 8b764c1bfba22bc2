// Runs a stencil tile by tile. The kernels read and write the caller's memory wherever they can,
// and otherwise a part passes through scratch.
#include "contract/rounding.h"
#include "runtime/core/copy.h"
#include "runtime/platform/thread_pool.h"
#include "runtime/stencil/pass.h"
#include "runtime/stencil/source.h"
#include "runtime/stencil/tiling.h"

namespace halation::detail::stencil {
namespace {

// One row as several, of which the last reach a little into the next.
void wrap_row(View& input, View& output, int64_t rows) {
  const int64_t spacing = output.shape[x_axis] / rows;
  for (View* image : {&input, &output}) {
    image->shape[y_axis] = rows;
    image->strides[y_axis] = spacing * image->shape[channel_axis];
    image->shape[x_axis] -= (rows - 1) * spacing;
  }
}

Box source_of(const Problem& problem, const Tiling& tiling, const Box& part) {
  return tiling.enlarged(part).grown(problem.window.halo);
}

// Judged by a row, since a tile may be within reach where the image is not.
std::optional<Point> direct_strides(const Plan& plan, const Images& images) {
  const auto suits = [&](View image, int type) {
    image.shape[z_axis] = image.shape[y_axis] = 1;
    return suits_kernel(image, type);
  };
  const auto [input, output] = plan.types();
  if (plan.stages.size() > 1 || !suits(images.input, input) || !suits(images.output, output)) {
    return {};
  }
  Point strides{};
  for (const int axis : box_axes) {
    strides[axis] =
        std::max(std::abs(images.input.strides[axis]), std::abs(images.output.strides[axis]));
  }
  return strides;
}

TilePlan plan_tiles(const Problem& problem, const Images& images, bool on_cuda) {
  const Halo& halo = problem.window.halo;
  Plan plan = make_plan(problem.window, problem.types, on_cuda,
                        tile_channels(images.input.shape[channel_axis], halo));
  const Tiling tiling(box_of(images.input), problem.kept(images), halo, plan, on_cuda,
                      direct_strides(plan, images));
  const auto needs_scratch = [&](const Box& part, const Box& source) {
    return plan.stages.size() > 1 || tiling.enlarged(part) != part ||
           intersection(source, box_of(images.input)) != source ||
           !suits_kernel(crop(images.input, source), plan.types().input) ||
           !suits_kernel(crop(images.output, part, problem.origin), plan.types().output);
  };
  // The CPU's tiles are many and small, and CUDA's are few and large.
  int64_t scratch = on_cuda ? 0 : product(source_of(problem, tiling, tiling.largest()).shape());
  for (int64_t tile = 0; on_cuda && tile < tiling.count(); ++tile) {
    for (const Box& part : tiling.parts(tile)) {
      if (part.empty()) continue;
      const Box source = source_of(problem, tiling, part);
      if (needs_scratch(part, source)) scratch = std::max(scratch, product(source.shape()));
    }
  }
  return {std::move(plan), tiling, scratch};
}

class TiledPass {
 public:
  TiledPass(Call& call, const Problem& problem, const TilePlan& tiles, const Images& images)
      : problem_(&problem),
        plan_(&tiles.plan),
        tiling_(&tiles.tiling),
        images_(images),
        launcher_(call.launcher()),
        border_{problem.border, tiles.plan.types().input,
                contract::stored_bits(problem.fill, tiles.plan.types().input)} {
    const Plan& plan = tiles.plan;
    const double operations = static_cast<double>(element_count(images.output) * images.count()) *
                              static_cast<double>(plan.cost);
    const int64_t threads = std::min<int64_t>(
        launcher_.for_work(static_cast<int64_t>(std::min(operations, 1e18))).threads,
        tiling_->count() * images.count());
    launcher_.threads = 1;
    const size_t bytes = tiles.scratch_elements * plan.element_bytes();
    while (std::ssize(scratch_) < threads) {
      void* first = call.scratch(bytes);
      scratch_.emplace_back(first, call.scratch(bytes));
    }
    for (const Stage& stage : plan.stages) {
      const View tables = dense_view(stage.tables.data(), HALATION_U64, {std::ssize(stage.tables)});
      tables_.push_back(stage.tables.empty() ? tables : call.constants(tables));
    }
  }

  void operator()() const {
    const int64_t tiles = tiling_->count();
    const int threads = static_cast<int>(scratch_.size());
    parallel_for(images_.count() * tiles, threads, [&](int64_t index, int worker) {
      const Images image = images_.at(index / tiles);
      for (const Box& part : tiling_->parts(index % tiles)) {
        if (!part.empty()) run_part(image, part, scratch_[worker]);
      }
    });
  }

 private:
  void launch(const Stage& stage, const View& tables, View input, View output) const {
    if (output.shape[y_axis] == 1) wrap_row(input, output, tiling_->min_rows());
    std::visit(
        [&](auto prepared) {
          auto& arguments = prepared.arguments;
          if constexpr (requires { arguments.offsets; }) {
            arguments.offsets = Buffer(tables.data, HALATION_I32, {{stage.offsets}});
          }
          if constexpr (requires { arguments.weights; }) {
            arguments.weights = Buffer(element_at(tables, ceil_div(stage.offsets, 2)),
                                       stage.weight_type, {{stage.weights}});
          }
          arguments.pixel_stride = input.shape[channel_axis];
          arguments.input = rows_of(input);
          arguments.output = rows_of(output);
          launcher_.run(prepared.kernel, arguments);
        },
        stage.launch);
  }

  void run_part(const Images& image, const Box& part, Scratch scratch) const {
    const View output = crop(image.output, part, problem_->origin);
    Box box = source_of(*problem_, *tiling_, part);
    View result = source_for(launcher_, image.input, box, border_, scratch);
    for (size_t index = 0; index < plan_->stages.size(); ++index) {
      const Stage& stage = plan_->stages[index];
      box = box.shrunk(stage.halo);
      const int type = stage.types.output;
      const bool to_output =
          index + 1 == plan_->stages.size() && box == part && suits_kernel(output, type);
      const View input =
          std::exchange(result, to_output ? output : scratch.take(type, box.shape()));
      launch(stage, tables_[index], input, result);
      if (to_output) return;
    }
    copy(launcher_, crop(result, part, box.begin), output);
  }

  const Problem* problem_;
  const Plan* plan_;
  const Tiling* tiling_;
  Images images_;
  Launcher launcher_;
  Border border_;
  std::vector<Scratch> scratch_;  // for each thread
  std::vector<View> tables_;      // for each stage
};

}  // namespace

void fill_outputs(Call& call, const Problem& problem, const Images& images,
                  std::span<const Box> parts, double value) {
  if (std::ranges::all_of(parts, &Box::empty)) return;
  const uint64_t bits = contract::stored_bits(value, images.output.type);
  const View element = call.constants(dense_view(&bits, images.output.type, {}));
  for (int64_t index = 0; index < images.count(); ++index) {
    for (const Box& part : parts) {
      if (part.empty()) continue;
      const View target = crop(images.at(index).output, part, problem.origin);
      copy(call.launcher(), broadcast_like(target, element), target);
    }
  }
}

ReadyPass tiled_pass(Call& call, Problem& problem, const Images& images) {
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
  return TiledPass(call, problem, *tiles, images);
}

}  // namespace halation::detail::stencil
