#include "compiler/planner/bands.h"

#include <algorithm>

namespace halation::compiler {
namespace {

bool is_plain_map(const Plan& plan, const Step& step) {
  return plan.graph.arrays[step.writes[0]].is<Map>() && step.iteration == none &&
         step.domain.y != none && step.tiling.least.rows <= 1;
}

bool reaches_other_rows(const Fused& fused) {
  return std::ranges::any_of(fused.buffers,
                             [](const TileBuffer& own) { return own.halo.y != Range{}; });
}

bool reads_own_rows(const PlannedGraph& graph, const Step& reader, const Fused& fused, int array) {
  const auto is_own = [&](Value read) {
    for (size_t position = 0; const int axis : graph.arrays[array].axes) {
      const Value index = read->operands[position++];
      if ((axis == reader.domain.y || std::ranges::count(reader.domain.outer, axis) > 0) &&
          (index->op != Op::variable || !is_index_of(graph, index, axis))) {
        return false;
      }
    }
    return true;
  };
  return !reaches_other_rows(fused) &&
         std::ranges::all_of(nodes_under(fused.formulas()), [&](Value node) {
           return node->op != Op::read || node->array() != array || is_own(node);
         });
}

}  // namespace

void find_bands(Plan& plan) {
  std::set<int> taken;
  for (int own = 0; !plan.graph.on_cuda && own < std::ssize(plan.steps); ++own) {
    Step& step = plan.steps[own];
    const int id = step.writes[0];
    const Array& array = plan.graph.arrays[id];
    const auto reads_it = [&](const Step& other) { return other.reads.contains(id); };
    const auto starts_from_it = [&](const Iteration& loop) {
      return std::ranges::count(loop.states, id, &State::start) > 0;
    };
    // With a halo, each band would start a window's rows afresh.
    if (!is_plain_map(plan, step) || array.output || array.is_state || taken.contains(own) ||
        std::ranges::count_if(plan.steps, reads_it) != 1 ||
        std::ranges::any_of(plan.graph.iterations, starts_from_it) ||
        reaches_other_rows(step.fastest()) ||
        std::ranges::any_of(array.axes, [&](int axis) { return plan.graph.is_listed(axis); })) {
      continue;
    }
    const auto reader = std::ranges::find_if(plan.steps, reads_it);
    const auto place = static_cast<int>(reader - plan.steps.begin());
    if (is_plain_map(plan, *reader) && reader->domain.y == step.domain.y &&
        reader->domain.outer == step.domain.outer &&
        reads_own_rows(plan.graph, *reader, reader->general, id) &&
        reads_own_rows(plan.graph, *reader, reader->fastest(), id) && taken.insert(place).second) {
      step.band_reader = place;
    }
  }
}

}  // namespace halation::compiler
