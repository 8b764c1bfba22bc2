// Many steps of one filter. The CPU takes several in a pass over memory, as a wavefront of the very
// tiles that a single step has. So no bit changes, whatever the method. CUDA has deep_steps.h.
#include <optional>

#include "runtime/core/wavefront.h"
#include "runtime/stencil/pass.h"
#include "schedules/tuning/wavefront.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::wavefront;

// Its cells are tiles, and the images of a stack lie end to end along z.
Wavefront wavefront_for(const Problem& problem, const TiledPass& pass) {
  const Tiling& tiling = pass.tiling();
  const Halo halo = problem.window.reach();
  Wavefront::Sides sides;
  for (size_t place = 0; const int axis : {x_axis, y_axis, z_axis}) {
    const int64_t count = tiling.counts()[axis],
                  images = axis == z_axis ? pass.images().count() : 1;
    // A mirror turns either side of the window to the other.
    const int64_t reach = count == 1 ? 0 : ceil_div(halo.span(axis), tiling.shortest(axis));
    const bool wraps = reach > 0 && problem.border.modes[axis] == HALATION_BORDER_WRAP;
    const bool is_whole = wraps && images > 1;
    sides[place++] = {count * images, is_whole ? -1 : reach, wraps,
                      is_whole || axis == x_axis ? count * images : tuned::filter_piece};
  }
  const int64_t cells = element_count(pass.images().output) * pass.images().count();
  return {sides, pass.threads(), 1,
          Wavefront::most_steps(cells, pass.threads(), tuned::filter_depth)};
}

void run_piece(const TiledPass& pass, const Wavefront::Piece& piece, int worker) {
  const Point& counts = pass.tiling().counts();
  const auto& [columns, rows, planes] = piece;
  for (int64_t z = planes.begin; z < planes.end; ++z) {
    for (int64_t y = rows.begin; y < rows.end; ++y) {
      for (int64_t x = columns.begin; x < columns.end; ++x) {
        for (int64_t channel = 0; channel < counts[channel_axis]; ++channel)
          pass.run(z / counts[z_axis], pass.tiling().number_of({z % counts[z_axis], y, x, channel}),
                   worker);
      }
    }
  }
}

ReadyPass prepare(Call& call, Problem& problem, const Images& images) {
  if (problem.cover) return cover_pass(call, problem, *problem.cover, images);
  const auto strides_of = [](const View& view) {
    return Point{view.strides[0], view.strides[1], view.strides[2], view.strides[3]};
  };
  const Plans fresh{call.launcher().on_cuda(),
                    {box_of(images.input).end, strides_of(images.input), box_of(images.output).end,
                     strides_of(images.output)}};
  if (problem.plans.on_cuda != fresh.on_cuda ||
      problem.plans.shapes_and_strides != fresh.shapes_and_strides) {
    problem.plans = fresh;
  }
  ReadyPass pass = star_pass(call, problem, images);
  return pass ? pass : tiled_pass(call, problem, images);
}

// The last `left` steps, of which the very last writes the first target.
void take_steps(Call& call, const Problem& problem, const std::array<ReadyPass, 2>& passes,
                int64_t left, int64_t steps) {
  const std::array tiled{passes[0].target<TiledPass>(), passes[1].target<TiledPass>()};
  std::optional<Wavefront> wavefront;
  if (!call.launcher().on_cuda() && tiled[0] != nullptr && tiled[1] != nullptr &&
      tiled[0]->tiling() == tiled[1]->tiling() && tiled[0]->threads() == tiled[1]->threads()) {
    wavefront = wavefront_for(problem, *tiled[0]);
  }
  while (left > 0) {
    call.progress().report(steps - left, steps);
    const int depth = wavefront ? wavefront->next_pass(left) : 1;
    if (wavefront && depth > 1) {
      wavefront->run(depth, [&](int turn, const Wavefront::Piece& piece, int worker) {
        run_piece(*tiled[(left - 1 - turn) % 2], piece, worker);
      });
    } else {
      passes[(left - 1) % 2]();
    }
    left -= depth;
  }
}

// For a problem that has been prepared.
std::optional<DeepSteps> deep_form(const Problem& problem, const Images& images) {
  if (problem.cover || problem.kept(images) != box_of(images.input)) return std::nullopt;
  if (!problem.plans.tiles) return deep_star(problem, images);
  const TileFilter& filter = problem.plans.tiles->filter;
  const Plan& stages = filter.last().stages();
  const bool is_alone = filter.has_one_step() && stages.size() == 1;
  return is_alone ? stages[0].deep : std::nullopt;
}

}  // namespace

void run_steps(Call& call, const View& input, const View& output, const ImageLayout& layout,
               int64_t steps, Problem& first, std::span<Problem> later) {
  const std::array targets{output, steps > 1 ? call.scratch_like(output, output.type) : output};
  const auto into = [&](int64_t target) {
    return layout.images(targets[1 - target], targets[target]);
  };
  const Images start = layout.images(input, targets[(steps - 1) % 2]);
  const ReadyPass first_pass = prepare(call, first, start);
  std::array<ReadyPass, 2> passes;
  for (int target = 0; target < std::ssize(later); ++target)
    passes[target] = prepare(call, later[target], into(target));
  if (call.launcher().dry_run) return;

  const auto deep =
      call.launcher().on_cuda() && steps > 2 ? deep_form(later[0], into(0)) : std::nullopt;
  if (!deep || !deep->suits(into(0))) {
    first_pass();
    return take_steps(call, first, passes, steps - 1, steps);
  }
  // An input of another type or layout takes its one step. Each pass then turns to the other
  // target, as a step does, so the count of passes has to leave the last one writing the output.
  const int depth = deep->tile.depth;
  const bool reads_input = !first.cover && deep->suits(start) && steps >= depth;
  int64_t left = steps - (reads_input ? 0 : 1), count = left / depth;
  if (!reads_input) {
    first_pass();
    count -= count * (depth - 1) % 2;
  }
  for (; count > 0; --count, left -= depth) {
    call.progress().report(steps - left, steps);
    const int64_t target = (left - (count * (depth - 1)) - 1) % 2;
    deep->run(call.launcher(), later[0].border,
              left == steps ? layout.images(input, targets[target]) : into(target));
  }
  take_steps(call, first, passes, left, steps);
}

}  // namespace halation::detail::stencil
