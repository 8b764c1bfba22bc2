// Tile by tile, one kernel makes planes of the weighted values and of the cover, a plain filter
// runs over those, and a second kernel makes pixels of the result.
#include <memory>

#include "kernels/stencil_table.h"
#include "runtime/core/copy.h"
#include "runtime/platform/thread_pool.h"
#include "runtime/stencil/pass.h"
#include "runtime/stencil/source.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace kernels;
using enum contract::stencil::CoverRule;

// Whole weights up to this are left whole, so that their sums are exact.
constexpr double max_whole_gain = 1 << 24;

struct Ends {
  int pixel, plane;
  TypedKernel<Weigh> weigh;
  TypedKernel<Unweigh> unweigh;
};

Ends ends_of(int pixel, bool keeps_bytes = false) {
  const auto weigh =
      Weigh::find({keeps_bytes ? Weigh::Operation::hide : Weigh::Operation::weigh, pixel});
  return {pixel, weigh.kernel->outputs[0], weigh,
          Unweigh::find(
              {keeps_bytes ? Unweigh::Operation::unhide : Unweigh::Operation::unweigh, pixel})};
}

Ends ends_for(const Problem& problem) {
  const auto [input, output] = problem.types;
  const Window& window = problem.window;
  const bool sums = window.op == WindowOp::sum || window.op == WindowOp::gradient ||
                    window.then == Then::difference;
  if (input == HALATION_U8 && output == HALATION_U8) return ends_of(HALATION_U8, !sums);
  const bool is_short = halation_type_size(input) == 1 || is_float(input) || !sums;
  const bool is_wide = halation_type_size(output) > 2 && output != HALATION_F32;
  return ends_of(is_short && fits_in(input, HALATION_F32) && !is_wide ? HALATION_F32
                                                                      : HALATION_F64);
}

// A side is at least twice the window's, so that little is filtered twice.
Point tile_for(const Point& shape, const Halo& halo, bool on_cuda) {
  const int64_t pixels = std::max<int64_t>(
      on_cuda ? tuned::cuda::cover_elements / shape[channel_axis] : tuned::cpu::cover_pixels, 1);
  Point tile = shape;
  const auto limit = [&](int axis, int64_t wanted) {
    tile[axis] = std::min({shape[axis], std::max({wanted, 2 * halo.span(axis), int64_t{1}}),
                           axis == x_axis ? shape[axis] : max_grid_side - halo.span(axis)});
  };
  limit(x_axis, std::max(on_cuda ? tuned::cuda::cover_columns : tuned::cpu::cover_columns,
                         pixels / shape[y_axis]));
  limit(y_axis, pixels / tile[x_axis]);
  limit(z_axis, pixels / (tile[x_axis] * tile[y_axis]));
  return tile;
}

Buffer pixels_of(const View& image) {
  const auto along = [&](int axis) -> Buffer::Dimension {
    return {image.shape[axis], image.shape[axis] > 1 ? image.strides[axis] : 0};
  };
  return {
      image.data, image.type, {along(channel_axis), along(x_axis), along(y_axis), along(z_axis)}};
}

// An image whose channels are planes.
Buffer planes_of(const View& image) {
  const auto along = [&](int axis) -> Buffer::Dimension {
    return {image.shape[axis], image.strides[axis]};
  };
  return {
      image.data, image.type, {along(x_axis), along(y_axis), along(z_axis), along(channel_axis)}};
}

View make_planes(Call& call, int type, const Point& shape, int64_t planes) {
  View image = dense_view(nullptr, type, {shape[z_axis], shape[y_axis], shape[x_axis], 1});
  image.strides[channel_axis] = element_count(image);
  image.shape[channel_axis] = planes;
  image.data = call.scratch(element_count(image) * halation_type_size(type));
  return image;
}

Images as_stack(View input, View output) {
  const Axis planes{input.shape[channel_axis],
                    {input.strides[channel_axis], output.strides[channel_axis]}};
  for (View* image : {&input, &output})
    image->shape[channel_axis] = image->strides[channel_axis] = 1;
  return {input, output, {planes}};
}

class CoverPass {
 public:
  CoverPass(Call& call, const Problem& problem, const Cover& cover, const Images& images)
      : problem_(&problem), cover_(&cover), images_(images), launcher_(call.launcher()) {
    const Halo halo = problem.window.reach();
    tile_ = tile_for(kept_.shape(), halo, launcher_.on_cuda());
    for (const int axis : space_axes) tiles_ *= ceil_div(kept_.extent(axis), tile_[axis]);
    for (Window window :
         cover.derivatives.empty() ? std::vector{problem.window} : cover.derivatives) {
      if (window.op == WindowOp::sum && !window.is_zero()) {
        const bool is_whole = window.has_whole_numbers() && window.gain() <= max_whole_gain;
        const double divisor = std::exchange(window.divisor, is_whole ? 1 : window.gain());
        sum_ = window.sum() / window.divisor;
        gain_ = cover.rule == difference ? divisor / window.divisor : window.sum() / divisor;
      }
      if (window.is_zero() || window.then == Then::difference) sum_ = 0;
      plain_.push_back({window, {ends_.plane, ends_.plane}, {}, halo.before, {}});
    }

    const Point source = Box{{}, tile_}.grown(halo).shape();
    const int64_t planes = tile_[channel_axis];
    size_t bytes = 0;
    Scratch measured(bytes);
    for (int area = 0; area < 2; ++area) measured.next(ends_.pixel, source);
    const int64_t work =
        element_count(images.output) * images.count() * std::ssize(problem.window.body);
    const int64_t threads = std::min<int64_t>(
        launcher_.for_work(tuned::cover_operations * work).threads, tiles_ * images.count());
    launcher_.threads = 1;
    call.with_one_thread([&] {
      while (std::ssize(workers_) < threads) {
        Worker worker{{call.scratch(bytes), bytes}, make_planes(call, ends_.plane, source, planes)};
        for (Problem& plain : plain_) {
          worker.filtered.push_back(make_planes(call, ends_.plane, tile_, planes));
          worker.filters.push_back(
              tiled_pass(call, plain, as_stack(worker.weighed, worker.filtered.back())));
        }
        workers_.push_back(std::move(worker));
      }
    });
  }

  void run() const {
    parallel_for(images_.count() * tiles_, static_cast<int>(workers_.size()),
                 [&](int64_t index, int worker) {
                   Box part = kept_;
                   for (int64_t rest = index % tiles_; const int axis : {x_axis, y_axis, z_axis}) {
                     const int64_t count = ceil_div(kept_.extent(axis), tile_[axis]);
                     part.begin[axis] += rest % count * tile_[axis];
                     part.end[axis] = std::min(part.end[axis], part.begin[axis] + tile_[axis]);
                     rest /= count;
                   }
                   run_part(images_.at(index / tiles_), part, workers_[worker]);
                 });
  }

 private:
  struct Worker {
    Scratch scratch;
    View weighed;
    std::vector<View> filtered = {};
    std::vector<ReadyPass> filters = {};
  };

  void run_part(const Images& image, const Box& part, const Worker& worker) const {
    // A last tile moves inwards, so that every tile has the shape that the filters were made for.
    Box tile = part;
    for (const int axis : space_axes) tile.begin[axis] = part.end[axis] - tile_[axis];
    const Box wanted = tile.grown(problem_->window.reach());
    Scratch scratch = worker.scratch;
    const Border& border = problem_->border;
    const Excerpt excerpt(box_of(image.input).end, wanted, border);
    const View source = padded(launcher_, excerpt.of(launcher_, image.input, ends_.pixel, scratch),
                               excerpt.origin, wanted.shape(), border, scratch);
    Box inside = intersection(wanted, box_of(image.input));
    for (const int axis : space_axes) {
      if (border.modes[axis] == HALATION_BORDER_CONSTANT) continue;
      inside.begin[axis] = wanted.begin[axis];
      inside.end[axis] = wanted.end[axis];
    }
    const auto start = [&](int axis) { return inside.begin[axis] - wanted.begin[axis]; };
    launcher_.run(ends_.weigh,
                  {.rule = rule_,
                   .opaque = cover_->opaque,
                   .inside = {start(x_axis), inside.extent(x_axis), start(y_axis),
                              inside.extent(y_axis), start(z_axis), inside.extent(z_axis)},
                   .pixels = pixels_of(source),
                   .output = planes_of(worker.weighed)});
    for (const ReadyPass& filter : worker.filters) filter();

    const View output = crop(image.output, part, problem_->origin);
    const bool is_direct = suits_kernel(output, ends_.pixel);
    const View result = is_direct ? output : scratch.next(ends_.pixel, part.shape());
    launcher_.run(ends_.unweigh,
                  {.rule = rule_,
                   .sum = sum_,
                   .gain = gain_,
                   .alpha_gain = cover_->output_opaque / cover_->opaque,
                   .first = planes_of(crop(worker.filtered.front(), part, tile.begin)),
                   .second = planes_of(crop(worker.filtered.back(), part, tile.begin)),
                   .own = pixels_of(crop(source, part, wanted.begin)),
                   .output = pixels_of(result)});
    if (!is_direct) copy(launcher_, result, output);
  }

  const Problem* problem_;
  const Cover* cover_;
  Images images_;
  Launcher launcher_;
  Ends ends_ = ends_for(*problem_);
  int32_t rule_ = static_cast<int32_t>(cover_->rule);
  Box kept_ = problem_->kept(images_);
  Point tile_{};
  int64_t tiles_ = 1;
  double sum_ = 1, gain_ = 1;
  std::vector<Problem> plain_;
  std::vector<Worker> workers_;
};

}  // namespace

ReadyPass cover_pass(Call& call, const Problem& problem, const Cover& cover, const Images& images) {
  const Box kept = problem.kept(images);
  std::array frame = split_around(box_of(images.output, problem.origin), kept);
  fill_outputs(call, problem, images, std::span(frame).subspan(1), problem.border.fill);
  for (Box& part : frame) part.begin[channel_axis] = part.end[channel_axis] - 1;
  fill_outputs(call, problem, images, std::span(frame).subspan(1), cover.output_opaque);
  if (kept.empty()) return [] {};
  return [pass = std::make_shared<CoverPass>(call, problem, cover, images)] { pass->run(); };
}

}  // namespace halation::detail::stencil
