#include "compiler/ir/fields.h"

#include <algorithm>

#include "schedules/tuning/pipeline.h"

namespace halation::compiler {

std::optional<int> cell_offset(const Graph& graph, Value index, int axis) {
  const std::optional<Tap> tap = tap_of(graph, index, axis, {.x = axis, .outer = {}});
  if (!tap || !tap->offset.terms.empty() || tap->is_unbounded ||
      magnitudes(tap->offset.range()).high > tuning::pipeline::steps::max_cuda_offset) {
    return std::nullopt;
  }
  return static_cast<int>(tap->offset.constant);
}

size_t side_of(const DeepPass& pass, int axis) {
  return std::ranges::find(pass.sides, axis, &Side::axis) - pass.sides.begin();
}

std::optional<FieldTap> tap_in(const Graph& graph, const DeepPass& pass, Value node) {
  if (node->op != Op::read) return std::nullopt;
  FieldTap tap{};
  std::vector<Value> own = node->operands;
  for (size_t position = 0; const int axis : graph.arrays[node->array()].axes) {
    Value& index = own[position++];
    const size_t side = side_of(pass, axis);
    if (side == pass.sides.size()) continue;
    const std::optional<int> offset = cell_offset(graph, index, axis);
    if (!offset) return std::nullopt;
    tap.offsets[side] = *offset;
    if (index->op == Op::border) tap.borders[side] = index->mode();
    index = nullptr;
  }
  const auto is_same = [](Value index, Value other) { return index == nullptr || index == other; };
  for (const Field& field : pass.fields) {
    if (field.place->array() == node->array() &&
        std::ranges::equal(own, field.place->operands, is_same))
      return tap;
    ++tap.field;
  }
  return std::nullopt;
}

}  // namespace halation::compiler
