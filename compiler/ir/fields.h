// The reads of fields, in the formulas of a pass that takes several steps.
#pragma once

#include "compiler/ir/plan.h"

namespace halation::compiler {

struct FieldTap {
  size_t field;
  // Along each side.
  std::array<int, 3> offsets = {};
  std::array<halation_border, 3> borders = {};
};

// The number of sides, for an axis that is none of them.
size_t side_of(const DeepPass& pass, int axis);

// Nothing for any other node.
std::optional<FieldTap> tap_in(const Graph& graph, const DeepPass& pass, Value node);

// Of an index that is its axis's own plus a small constant, perhaps under a border.
std::optional<int> cell_offset(const Graph& graph, Value index, int axis);

}  // namespace halation::compiler
