#include "compiler/planner/tiling.h"

#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "contract/pipeline.h"

namespace halation::compiler {
namespace {

constexpr struct {
  // Long rows suit the prefetchers. A sliding window starts afresh in each tile, so those are tall.
  TileSize cpu_plain{8192, 16}, cpu_sliding{4096, 64}, cpu_line{1 << 15, 1};
  int min_sliding_columns = 1024;
  double max_sliding_bytes = 64 << 10;
  TileSize shared{32, 16}, shared_line{512, 1};
  // The first that is small enough is taken. Wider tiles than four suit bytes alone.
  std::array<TileSize, 1> aligned_bytes{{{8, 8}}};
  std::array<TileSize, 4> aligned{{{4, 8}, {4, 4}, {4, 2}, {4, 1}}};
  std::array<TileSize, 5> unaligned{{{2, 8}, {2, 4}, {1, 4}, {1, 2}, {1, 1}}};
  double max_thread_code = 4000;
  double max_thread_values = 300;  // of one tile buffer, which are all in registers at once
  double max_recomputed = 3;       // times the work of an element, past which threads share tiles
  double max_shared_bytes = 44 << 10;  // for tiles
} tuning;

double area(const TileSize& size, const Halo& halo) {
  return static_cast<double>((size.columns + halo.x.size() - 1) * (size.rows + halo.y.size() - 1));
}

double shared_bytes(const Fused& fused, const TileSize& size) {
  double bytes = 0;
  for (const Plane& plane : fused.planes) {
    if (plane.buffer == 0) continue;
    bytes += area(size, fused.buffers[plane.buffer]) *
             static_cast<double>(halation_type_size(type_of(plane.body)));
  }
  return bytes;
}

// Every card gives a block 48 KiB. A fold's states meet there too, in two rounds.
double room_for_tiles(const Graph& graph, const Step& step) {
  constexpr double state_bytes = 1.25 * contract::pipeline::block_threads * sizeof(int64_t);
  const bool folds = graph.arrays[step.writes[0]].role == Array::Role::fold;
  const auto states = static_cast<double>(folds ? step.general.results.size() : 0);
  return std::min(tuning.max_shared_bytes, (48 << 10) - (states * state_bytes));
}

TileSize sliding_tile(const Fused& fused) {
  double bytes = 0;
  for (const Plane& plane : fused.planes) {
    if (plane.buffer == 0) continue;
    const Wide rows =
        fused.buffers[plane.buffer].y.size() - fused.buffers[plane.buffer - 1].y.size() + 1;
    bytes += static_cast<double>(std::max<Wide>(rows, 1) * halation_type_size(type_of(plane.body)));
  }
  TileSize size = tuning.cpu_sliding;
  while (size.columns > tuning.min_sliding_columns &&
         size.columns * bytes > tuning.max_sliding_bytes)
    size.columns /= 2;
  return size;
}

template <class Sizes>
TileSize thread_tile(const Graph& graph, const Step& step, const Sizes& sizes, bool is_chosen) {
  const Fused& interior = step.interior;
  for (TileSize size : sizes) {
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
    if (is_chosen ? code <= 8 * tuning.max_thread_code
                  : code <= tuning.max_thread_code && values <= tuning.max_thread_values &&
                        code <= least * tuning.max_recomputed) {
      return size;
    }
  }
  return {};
}

}  // namespace

std::optional<Tiling> choose_tiling(const Graph& graph, const Step& step,
                                    const Schedule& schedule) {
  const bool is_line = step.domain.y == none;
  const auto or_chosen = [&](TileSize size, const TileSize& chosen) {
    return chosen.columns > 0 && !is_line ? chosen : size;
  };
  const bool slides =
      step.interior.buffers.size() > 1 || graph.arrays[step.writes[0]].role == Array::Role::fold;
  Tiling tiling;
  tiling.cpu = or_chosen(is_line  ? tuning.cpu_line
                         : slides ? sliding_tile(step.interior)
                                  : tuning.cpu_plain,
                         schedule.cpu);
  tiling.shared = or_chosen(is_line ? tuning.shared_line : tuning.shared, schedule.shared);
  if (shared_bytes(step.general, tiling.shared) > room_for_tiles(graph, step)) {
    tiling.shared = is_line
                        ? TileSize{contract::pipeline::block_threads, 1}
                        : TileSize{contract::pipeline::threads_x, contract::pipeline::threads_y};
  }
  if (shared_bytes(step.general, tiling.shared) > room_for_tiles(graph, step)) return std::nullopt;

  // Registers cannot be indexed by a loop, or by a param.
  const bool loops = std::ranges::any_of(nodes_under(step.interior.formulas()), [&](Value node) {
    return node->op == Op::reduce ||
           (node->op == Op::tile && std::ranges::any_of(node->operands, [&](Value place) {
              return affine(graph, place, step.domain).value_or(Affine{}).offset.size() > 1;
            }));
  });
  const bool is_chosen = schedule.registers.columns > 0;
  if (step.domain.x == none || loops || (schedule.shared.columns > 0 && !is_chosen)) return tiling;
  tiling.aligned = is_chosen ? thread_tile(graph, step, std::array{schedule.registers}, true)
                             : thread_tile(graph, step, tuning.aligned, false);
  const auto has_bytes = [&](int array) {
    return halation_type_size(graph.arrays[array].type) == 1;
  };
  if (!is_chosen && step.interior.buffers.size() > 1 &&
      std::ranges::all_of(step.streamed, has_bytes)) {
    const TileSize wide = thread_tile(graph, step, tuning.aligned_bytes, false);
    if (wide.columns > 0) tiling.aligned = wide;
  }
  tiling.unaligned = thread_tile(graph, step, tuning.unaligned, false);
  return tiling;
}

}  // namespace halation::compiler
