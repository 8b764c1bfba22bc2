#include "compiler/planner/tiling.h"

#include <algorithm>
#include <bit>
#include <span>

#include "compiler/ir/cost.h"
#include "compiler/ir/gathers.h"
#include "compiler/ir/lanes.h"
#include "compiler/planner/layout.h"
#include "compiler/planner/steps.h"
#include "contract/pipeline.h"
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

// Of the planes, where each has so many elements.
template <class Elements>
double bytes_of(const Fused& fused, const Elements& elements) {
  double bytes = 0;
  for (const Plane& plane : fused.planes) {
    if (plane.buffer == 0) continue;
    // A position comes with its extreme.
    const bool has_position =
        fused.buffers[plane.buffer].loop != none && plane.body->operands.size() > 1;
    const size_t size = contract::type_size(plane.type()) +
                        (has_position ? contract::type_size(type_of(plane.body->operands[0])) : 0);
    bytes += elements(plane.buffer) * static_cast<double>(size);
  }
  return bytes;
}

bool has_partials(const PlannedGraph& graph, const Step& step) {
  return traits_of(graph.arrays[step.writes[0]]).has_partials;
}

TileSize cpu_tile(const PlannedGraph& graph, const Step& step) {
  const Fused& fused = step.fastest();
  if (step.domain.y == none) {
    return size_of(fused.buffers.size() > 1 ? tuned::cpu::buffered_line : tuned::cpu::line_tile);
  }
  if (step.interior && turns(graph, step)) return size_of(tuned::cpu::turned_tile);
  if (fused.buffers.size() == 1 && !has_partials(graph, step))
    return size_of(tuned::cpu::plain_tile);
  Halo all;
  for (const TileBuffer& buffer : fused.buffers) all = hull(all, buffer.halo);
  const auto for_halo = [](const Range& halo, int least, int most) {
    const auto wanted = static_cast<unsigned>((halo.size() - 1) * tuned::cpu::tile_per_halo);
    return std::clamp(static_cast<int>(std::bit_ceil(wanted)), least, most);
  };
  const bool is_whole =
      fused.buffers.size() > 1 && fused.is_whole(static_cast<int>(fused.buffers.size()) - 1);
  TileSize size = size_of(is_whole ? tuned::cpu::whole_tile : tuned::cpu::sliding_tile);
  size.rows = for_halo(all.y, size.rows, is_whole ? 2 * size.rows : tuned::cpu::max_rows);
  const double bytes = bytes_of(fused, [&](int buffer) {
    const Wide rows = fused.buffers[buffer].halo.y.size() - fused.buffers[buffer - 1].halo.y.size();
    return static_cast<double>(std::max<Wide>(rows, 0) + (fused.is_whole(buffer) ? size.rows : 1));
  });
  const int least =
      for_halo(all.x, is_whole ? tuned::cpu::min_whole_columns : tuned::cpu::min_sliding_columns,
               size.columns);
  const double most = is_whole ? tuned::cpu::max_whole_bytes : tuned::cpu::max_sliding_bytes;
  while (size.columns > least && size.columns * bytes > most) size.columns /= 2;
  return size;
}

TileSize least_interior(const PlannedGraph& graph, const Step& step) {
  int lanes = tuned::cpu::scalar_run;
  for (int buffer = 0; buffer < std::ssize(step.fastest().buffers); ++buffer)
    lanes = std::max(lanes, lanes_of(graph, step, Variant::cpu_interior, buffer,
                                     contract::pipeline::cpu_columns));
  const int channels = step.is_flat ? static_cast<int>(graph.axes[step.domain.channel].fixed) : 1;
  return {(lanes + channels - 1) / channels, turns(graph, step) ? tuned::cpu::turned_side : 1};
}

// Rows may be padded a little, so that threads meet different banks.
double shared_bytes(const Fused& fused, const TileSize& size) {
  return bytes_of(fused, [&](int buffer) {
    return area({size.columns + tuned::cuda::max_row_padding, size.rows},
                fused.buffers[buffer].halo);
  });
}

// Every card gives a block 48 KiB. A reduction's states meet there too, in two rounds.
double room_for_tiles(const PlannedGraph& graph, const Step& step) {
  constexpr double state_bytes = 1.25 * tuned::cuda::block_threads * sizeof(int64_t);
  const auto states =
      static_cast<double>(has_partials(graph, step) ? step.general.results.size() : 0);
  return std::min(tuned::cuda::max_shared_bytes, (48 << 10) - (states * state_bytes));
}

// The least work for an element, where a large tile pays for the blocks that it keeps off the
// multiprocessor. Columns of 0 where none fits.
TileSize block_tile(const PlannedGraph& graph, const Step& step, const TileSize& chosen) {
  const Fused& fused = step.general;
  const double room = room_for_tiles(graph, step);
  if (step.domain.y == none) {
    const TileSize line = size_of(tuned::cuda::shared_line), least{tuned::cuda::block_threads, 1};
    return shared_bytes(fused, line) <= room    ? line
           : shared_bytes(fused, least) <= room ? least
                                                : TileSize{};
  }
  if (chosen.columns > 0 && shared_bytes(fused, chosen) <= room) return chosen;
  const TileSize last{tuned::cuda::threads_x, tuned::cuda::threads_y};
  if (is_table(graph, graph.arrays[step.writes[0]]) && shared_bytes(fused, last) <= room)
    return last;
  if (fused.buffers.size() == 1) {
    // A thread's rows would wait for each other, in a kernel of thin strips. And where there are
    // few, most threads would have none.
    const TileSize plain = size_of(tuned::cuda::plain_tile);
    const double code = cost_of(graph, fused.results).code * plain.rows / tuned::cuda::threads_y;
    const int64_t rows = graph.axes[step.domain.y].fixed;
    const bool takes_one_row =
        step.interior ? code > (has_partials(graph, step) ? tuned::cuda::max_border_code
                                                          : tuned::cuda::max_strip_code)
                      : rows > 0 && 2 * rows <= plain.rows;
    return takes_one_row ? last : plain;
  }
  std::vector<double> works;
  works.reserve(fused.buffers.size());
  for (int buffer = 0; buffer < std::ssize(fused.buffers); ++buffer)
    works.push_back(cost_of(graph, fused.formulas(buffer)).work + tuned::cuda::shared_work);
  TileSize best;
  double least = 0;
  for (const tuned::Size& candidate : tuned::cuda::shared_tiles) {
    const TileSize size = size_of(candidate);
    const double bytes = shared_bytes(fused, size);
    double work = 0;
    for (size_t buffer = 0; buffer < works.size(); ++buffer) {
      // Fewer elements would leave threads idle.
      const double least_area = tuned::cuda::block_threads * tuned::cuda::run;
      work += works[buffer] * std::max(area(size, fused.buffers[buffer].halo), least_area) /
              area(size, {});
    }
    work *= 1 + (bytes / tuned::cuda::crowding_bytes);
    if (bytes > room || (best.columns > 0 && work >= least * tuned::cuda::min_tile_gain)) continue;
    best = size;
    least = work;
    // The border's strips are thin.
    if (step.interior) break;
  }
  return best.columns == 0 && shared_bytes(fused, last) <= room ? last : best;
}

// A read along a row that data names, which a thread's other rows do not share.
bool looks_up_row(const PlannedGraph& graph, const Domain& domain, Value node) {
  const int dense = node->op == Op::read ? graph.dense_position(node->array()) : none;
  return dense > 0 && near_offsets(graph, node->operands[dense], domain.x, domain) &&
         node->operands[dense - 1]->reads &&
         moves_along(graph, node->operands[dense - 1], domain.y);
}

// Whether what a thread would load for such a tile leaves room in its registers.
bool loads_fit(const PlannedGraph& graph, const Step& step, const TileSize& size) {
  const Fused& interior = step.fastest();
  std::map<std::pair<int, std::vector<Value>>, Halo> parts;
  double words = 0;
  for (int buffer = 0; buffer < std::ssize(interior.buffers); ++buffer) {
    for (const Value node : nodes_under(interior.formulas(buffer))) {
      if (looks_up_row(graph, step.domain, node))
        words += area(size, {}) *
                 static_cast<double>(contract::type_size(graph.arrays[node->array()].type)) / 4;
      const std::optional<Halo> own =
          node->op == Op::read ? near_halo(graph, node, step.domain) : std::nullopt;
      if (!own) continue;
      std::vector<Value> part = node->operands;
      std::erase_if(part, [&](Value index) { return moves(graph, index, step.domain); });
      const Halo halo = interior.buffers[buffer].halo + *own;
      Halo& all = parts.try_emplace({node->array(), part}, halo).first->second;
      all = hull(all, halo);
    }
  }
  bool rows_share = false;
  for (const auto& [part, halo] : parts) {
    const auto bytes = static_cast<double>(contract::type_size(graph.arrays[part.first].type));
    if (bytes >= 4 && halo.y.size() > tuned::cuda::max_word_rows) return false;
    words += area(size, halo) * bytes / 4;
    rows_share |= halo.y.size() > 1;
  }
  return words <= (rows_share || size.rows == 1 ? tuned::cuda::max_loaded_words
                                                : tuned::cuda::max_unshared_words);
}

template <class Sizes>
TileSize thread_tile(const PlannedGraph& graph, const Step& step, const Sizes& sizes,
                     bool is_chosen) {
  const Fused& interior = step.fastest();
  for (const auto& candidate : sizes) {
    TileSize size = size_of(candidate);
    if (step.domain.y == none) size.rows = 1;
    double code = 0;
    double least = 0;
    double values = 0;
    for (int buffer = 0; buffer < std::ssize(interior.buffers); ++buffer) {
      const std::vector<Value> formulas = interior.formulas(buffer);
      const double each = std::max(1.0, cost_of(graph, formulas).code);
      const double elements = area(size, interior.buffers[buffer].halo);
      code += each * elements;
      least += each * area(size, {});
      values = std::max(values, elements * static_cast<double>(formulas.size()));
    }
    if (is_chosen
            ? code <= tuned::cuda::max_chosen_code
            : code <= tuned::cuda::max_thread_code && values <= tuned::cuda::max_thread_values &&
                  code <= least * tuned::cuda::max_recomputed && loads_fit(graph, step, size)) {
      return size;
    }
  }
  return {};
}

// Registers cannot be indexed by a loop, or by a param. A long window is better off in shared
// memory, where neighbouring threads load it once.
bool suits_registers(const PlannedGraph& graph, const Step& step, bool is_chosen) {
  return step.interior &&
         std::ranges::none_of(nodes_under(step.interior->formulas()), [&](Value node) {
           if (node->op == Op::temporary)
             return !node->operands[0]->is_constant() || !node->operands[1]->is_constant();
           const std::optional<Halo> halo =
               node->op == Op::read ? near_halo(graph, node, step.domain) : std::nullopt;
           return node->op == Op::reduce ||
                  (!is_chosen && halo && step.interior->buffers.size() > 1 &&
                   magnitudes(hull(halo->x, halo->y)).high > tuned::cuda::max_register_halo);
         });
}

// Threads that lay several columns apart would each meet cache lines of their own. Empty where they
// may.
std::span<const tuned::Size> single_columns(const PlannedGraph& graph, const Step& step) {
  const std::vector<Value>& results = step.fastest().results;
  bool gathers = !windows_in(graph, step.domain, results).empty();
  for (const Value node : nodes_under(results)) {
    if (crosses_rows(graph, step.domain, node)) return tuned::cuda::warping_tiles;
    const int dense = node->op == Op::read ? graph.dense_position(node->array()) : none;
    if (dense == none) continue;
    const Wide slope = slope_along(graph, node->operands[dense], step.domain.x);
    gathers |= slope > 1 &&
               slope * static_cast<int>(contract::type_size(graph.arrays[node->array()].type)) >=
                   tuned::cuda::min_gathered_step;
  }
  return gathers ? tuned::cuda::gathering_tiles : std::span<const tuned::Size>();
}

// Where rows share nothing, a block is best one long run of memory, of which a thread stores a few
// elements. Of single bytes, those would be too few.
std::span<const tuned::Size> unaligned_tiles(const PlannedGraph& graph, const Step& step) {
  const Fused& interior = step.fastest();
  const auto is_apart = [&](Value node) {
    const auto is_along_x = [&](Value index) { return moves_along(graph, index, step.domain.x); };
    return node->op == Op::read && std::ranges::any_of(node->operands, is_along_x) &&
           near_halo(graph, node, step.domain) != Halo{};
  };
  size_t bytes = 0;
  for (const int array : step.writes) bytes += contract::type_size(graph.arrays[array].type);
  const bool is_single = interior.results.size() == 1;
  if ((is_single && bytes == 1) || step.domain.y == none || has_partials(graph, step) ||
      interior.buffers.size() > 1 || std::ranges::any_of(nodes_under(interior.results), is_apart)) {
    return tuned::cuda::unaligned_tiles;
  }
  const bool is_wide = graph.interleaved.contains(step.writes[0]) &&
                       bytes * graph.axes[graph.arrays[step.writes[0]].axes.back()].fixed > 8;
  return std::span(tuned::cuda::pointwise_tiles)
      .subspan(is_wide                   ? 2
               : is_single && bytes <= 4 ? 0
                                         : 1);
}

bool crosses_planes(const PlannedGraph& graph, const Step& step) {
  const Domain& domain = step.domain;
  return graph.arrays[step.writes[0]].is<Map>() && domain.y != none && !domain.outer.empty() &&
         std::ranges::any_of(nodes_under(step.fastest().formulas()), [&](Value node) {
           return node->op == Op::border && node->axis() == domain.outer.back();
         });
}

}  // namespace

void choose_thread_tiles(const PlannedGraph& graph, Step& step, const Schedule& schedule) {
  Tiling& tiling = step.tiling;
  const bool is_chosen = schedule.registers.columns > 0;
  if (!suits_registers(graph, step, is_chosen) || (schedule.shared.columns > 0 && !is_chosen))
    return;
  tiling.crosses_planes = crosses_planes(graph, step);
  if (const auto tiles = single_columns(graph, step); !is_chosen && !tiles.empty()) {
    tiling.unaligned = thread_tile(graph, step, tiles, false);
    return;
  }
  const auto is_wide = [](Value result) { return contract::type_size(type_of(result)) == 8; };
  if (!is_chosen && !has_partials(graph, step) && !graph.interleaved.contains(step.writes[0]) &&
      std::ranges::count_if(step.fastest().results, is_wide) >= tuned::cuda::many_wide_results) {
    tiling.unaligned = thread_tile(graph, step, std::array{TileSize{1, 1}}, false);
    return;
  }
  tiling.aligned = is_chosen ? thread_tile(graph, step, std::array{schedule.registers}, true)
                             : thread_tile(graph, step, tuned::cuda::aligned_tiles, false);
  const auto has_bytes = [&](int array) {
    return contract::type_size(graph.arrays[array].type) == 1;
  };
  if (!is_chosen && step.fastest().buffers.size() > 1 &&
      std::ranges::all_of(step.streamed, has_bytes)) {
    const TileSize wide = thread_tile(graph, step, tuned::cuda::aligned_byte_tiles, false);
    if (wide.columns > 0) tiling.aligned = wide;
  }
  tiling.unaligned = thread_tile(graph, step, unaligned_tiles(graph, step), false);
}

bool choose_block_tile(const PlannedGraph& graph, Step& step, const Schedule& schedule) {
  step.tiling.shared = block_tile(graph, step, schedule.shared);
  return step.tiling.shared.columns > 0;
}

bool is_mostly_halo(const PlannedGraph& graph, const Step& step) {
  double work = 0, least = 0;
  for (int buffer = 0; buffer < std::ssize(step.general.buffers); ++buffer) {
    const double own =
        cost_of(graph, step.general.formulas(buffer)).work + tuned::cuda::shared_work;
    work += own * area(step.tiling.shared, step.general.buffers[buffer].halo);
    least += own * area(step.tiling.shared, {});
  }
  return work > least * tuned::cuda::max_halo_work;
}

void choose_cpu_tile(const PlannedGraph& graph, Step& step, const Schedule& schedule) {
  const bool is_chosen = schedule.cpu.columns > 0 && step.domain.y != none;
  step.tiling.cpu = is_chosen ? schedule.cpu : cpu_tile(graph, step);
  if (step.interior) step.tiling.least = least_interior(graph, step);
}

}  // namespace halation::compiler
