#include "compiler/planner/tiling.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/steps.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline;

template <class Size>
TileSize size_of(const Size& size) {
  return {size.columns, size.rows};
}

double area(const TileSize& size, const Halo& halo) {
  return static_cast<double>((size.columns + halo.x.size() - 1) * (size.rows + halo.y.size() - 1));
}

double shared_bytes(const Fused& fused, const TileSize& size) {
  double bytes = 0;
  for (const Plane& plane : fused.planes) {
    if (plane.buffer == 0) continue;
    bytes += area(size, fused.buffers[plane.buffer]) *
             static_cast<double>(contract::type_size(type_of(plane.body)));
  }
  return bytes;
}

// Every card gives a block 48 KiB. A reduction's states meet there too, in two rounds.
double room_for_tiles(const PlannedGraph& graph, const Step& step) {
  constexpr double state_bytes = 1.25 * tuned::cuda::block_threads * sizeof(int64_t);
  const bool reduces = traits_of(graph.arrays[step.writes[0]]).has_partials;
  const auto states = static_cast<double>(reduces ? step.general.results.size() : 0);
  return std::min(tuned::cuda::max_shared_bytes, (48 << 10) - (states * state_bytes));
}

TileSize sliding_tile(const Fused& fused) {
  double bytes = 0;
  for (const Plane& plane : fused.planes) {
    if (plane.buffer == 0) continue;
    const Wide rows =
        fused.buffers[plane.buffer].y.size() - fused.buffers[plane.buffer - 1].y.size() + 1;
    bytes +=
        static_cast<double>(std::max<Wide>(rows, 1) * contract::type_size(type_of(plane.body)));
  }
  TileSize size = size_of(tuned::cpu::sliding_tile);
  while (size.columns > tuned::cpu::min_sliding_columns &&
         size.columns * bytes > tuned::cpu::max_sliding_bytes)
    size.columns /= 2;
  return size;
}

template <class Sizes>
TileSize thread_tile(const PlannedGraph& graph, const Step& step, const Sizes& sizes,
                     bool is_chosen) {
  const Fused& interior = step.interior;
  for (const auto& candidate : sizes) {
    TileSize size = size_of(candidate);
    if (step.domain.y == none) size.rows = 1;
    double code = 0;
    double least = 0;
    double values = 0;
    for (int buffer = 0; buffer < std::ssize(interior.buffers); ++buffer) {
      const std::vector<Value> formulas = interior.formulas(buffer);
      const double each = std::max(1.0, cost_of(graph, formulas).code);
      code += each * area(size, interior.buffers[buffer]);
      least += each * area(size, {});
      values = std::max(
          values, area(size, interior.buffers[buffer]) * static_cast<double>(formulas.size()));
    }
    if (is_chosen
            ? code <= tuned::cuda::max_chosen_code
            : code <= tuned::cuda::max_thread_code && values <= tuned::cuda::max_thread_values &&
                  code <= least * tuned::cuda::max_recomputed) {
      return size;
    }
  }
  return {};
}

}  // namespace

std::optional<Tiling> choose_tiling(const PlannedGraph& graph, const Step& step,
                                    const Schedule& schedule) {
  const bool is_line = step.domain.y == none;
  const auto or_chosen = [&](TileSize size, const TileSize& chosen) {
    return chosen.columns > 0 && !is_line ? chosen : size;
  };
  const bool slides =
      step.interior.buffers.size() > 1 || traits_of(graph.arrays[step.writes[0]]).has_partials;
  Tiling tiling;
  tiling.cpu = or_chosen(is_line  ? size_of(tuned::cpu::line_tile)
                         : slides ? sliding_tile(step.interior)
                                  : size_of(tuned::cpu::plain_tile),
                         schedule.cpu);
  tiling.shared =
      or_chosen(is_line ? size_of(tuned::cuda::shared_line) : size_of(tuned::cuda::shared_tile),
                schedule.shared);
  if (shared_bytes(step.general, tiling.shared) > room_for_tiles(graph, step)) {
    tiling.shared = is_line ? TileSize{tuned::cuda::block_threads, 1}
                            : TileSize{tuned::cuda::threads_x, tuned::cuda::threads_y};
  }
  if (shared_bytes(step.general, tiling.shared) > room_for_tiles(graph, step)) return std::nullopt;

  // Registers cannot be indexed by a loop, or by a param.
  const bool loops = std::ranges::any_of(nodes_under(step.interior.formulas()), [&](Value node) {
    return node->op == Op::reduce ||
           (node->op == Op::temporary && std::ranges::any_of(node->operands, [&](Value place) {
              return affine(graph, place, step.domain).value_or(Affine{}).offset.size() > 1;
            }));
  });
  const bool is_chosen = schedule.registers.columns > 0;
  if (step.domain.x == none || loops || (schedule.shared.columns > 0 && !is_chosen)) return tiling;
  tiling.aligned = is_chosen ? thread_tile(graph, step, std::array{schedule.registers}, true)
                             : thread_tile(graph, step, tuned::cuda::aligned_tiles, false);
  const auto has_bytes = [&](int array) {
    return contract::type_size(graph.arrays[array].type) == 1;
  };
  if (!is_chosen && step.interior.buffers.size() > 1 &&
      std::ranges::all_of(step.streamed, has_bytes)) {
    const TileSize wide = thread_tile(graph, step, tuned::cuda::aligned_byte_tiles, false);
    if (wide.columns > 0) tiling.aligned = wide;
  }
  tiling.unaligned = thread_tile(graph, step, tuned::cuda::unaligned_tiles, false);
  return tiling;
}

}  // namespace halation::compiler
