// How a window's term moves with one of its variables.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// The variable and an axis's index appear only together, as x + i or x - i, in these indices. So a
// step of the variable is a step along the axis.
struct Slide {
  int variable, axis;
  int sign;
  std::vector<Value> indices;
};

std::optional<Slide> slide_of(const PlannedGraph& graph, Value term, int variable);

// The term at this offset from an element that may lie anywhere along the axis.
Value slid(Graph& graph, Value term, const Slide& slide, Wide offset);

// The same value, read from a new stage that depends on none of these variables. Null where it does
// not move with them.
Value from_stage(PlannedGraph& graph, const Array& parent, const std::string& name, Value value,
                 const std::vector<int>& variables);

}  // namespace halation::compiler
