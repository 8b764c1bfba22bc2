// Runs a stencil tile by tile. The kernels read and write the caller's memory wherever they can,
// and otherwise a part passes through scratch.
#include "runtime/core/copy.h"
#include "runtime/platform/thread_pool.h"
#include "runtime/stencil/pass.h"

namespace halation::detail::stencil {
namespace {

// Judged by a row, since a tile may be within reach where the image is not.
std::optional<Point> direct_strides(const TileFilter& filter, const Images& images) {
  const auto suits = [&](View image, int type) {
    image.shape[z_axis] = image.shape[y_axis] = 1;
    return suits_kernel(image, type);
  };
  const Plan& plan = filter.last().stages();
  const auto [input, output] = filter.last().types();
  if (!filter.has_one_step() || plan.size() > 1 || plan[0].holds_tile ||
      !suits(images.input, input) || !suits(images.output, output)) {
    return {};
  }
  Point strides{};
  for (const int axis : box_axes) {
    strides[axis] =
        std::max(std::abs(images.input.strides[axis]), std::abs(images.output.strides[axis]));
  }
  return strides;
}

void run_tile(const TilePlan& tiles, const PassContext& context, const Images& image,
              const Point& origin, int64_t tile, const Scratch& scratch) {
  for (const Box& part : tiles.tiling.parts(tile)) {
    if (part.empty()) continue;
    tiles.filter.run(context, image.input, part, crop(image.output, part, origin), scratch);
  }
}

// The scratch is what a dry run takes: of every tile where they are few, and else of the worst.
TilePlan plan_tiles(const Problem& problem, const Images& images, Launcher launcher) {
  const Box image = box_of(images.input);
  const Box kept = problem.kept(images);
  TileFilter filter(problem.window, problem.types, problem.border, image.end, kept.shape(),
                    launcher.on_cuda());
  const std::optional<Point> strides = direct_strides(filter, images);
  const Tiling tiling(image, kept, problem.window.reach(), filter, launcher.on_cuda(), strides);
  TilePlan tiles{std::move(filter), tiling};

  launcher.dry_run = true;
  const View tables = dense_view(nullptr, HALATION_U64, {});
  const Scratch scratch(tiles.scratch_bytes);
  if (tiling.count() == 1 || (launcher.on_cuda() && strides)) {
    for (int64_t tile = 0; tile < tiling.count(); ++tile) {
      run_tile(tiles, {launcher, tables}, images, problem.origin, tile, scratch);
    }
  } else {
    const Box part = tiling.largest();
    tiles.filter.run({launcher, tables, true}, images.input, part, crop(images.output, part),
                     scratch);
  }
  return tiles;
}

}  // namespace

TiledPass::TiledPass(Call& call, const Problem& problem, const TilePlan& tiles,
                     const Images& images)
    : origin_(problem.origin), tiles_(&tiles), images_(images), launcher_(call.launcher()) {
  const double operations =
      static_cast<double>(element_count(images.output) * images.count()) * tiles.filter.cost();
  threads_ = static_cast<int>(std::min<int64_t>(
      launcher_.for_work(static_cast<int64_t>(std::min(operations, 1e18))).threads,
      tiles.tiling.count() * images.count()));
  launcher_.threads = 1;
  scratch_ = dense_view(call.scratch(threads_ * tiles.scratch_bytes), HALATION_U8, {});
  const std::vector<uint64_t>& words = tiles.filter.tables();
  tables_ = dense_view(words.data(), HALATION_U64, {std::ssize(words)});
  if (!words.empty()) tables_ = call.constants(tables_);
}

void TiledPass::operator()() const {
  const int64_t tiles = tiles_->tiling.count();
  parallel_for(images_.count() * tiles, threads_,
               [&](int64_t index, int worker) { run(index / tiles, index % tiles, worker); });
}

void TiledPass::run(int64_t image, int64_t tile, int worker) const {
  const size_t bytes = tiles_->scratch_bytes;
  run_tile(*tiles_, {launcher_, tables_}, images_.at(image), origin_, tile,
           {element_at(scratch_, worker * static_cast<int64_t>(bytes)), bytes});
}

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
    fill_outputs(call, problem, images, std::span(parts).subspan(1), problem.border.fill);
  }
  if (problem.window.is_zero()) fill_outputs(call, problem, images, {&kept, 1}, 0);
  if (problem.window.is_zero() || kept.empty()) return [] {};

  auto& tiles = problem.plans.tiles;
  if (!tiles) tiles = plan_tiles(problem, images, call.launcher());
  return TiledPass(call, problem, *tiles, images);
}

}  // namespace halation::detail::stencil
