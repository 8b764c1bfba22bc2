// Runs a checked pipeline stage by stage, one element at a time. It knows nothing of the planner.
#pragma once

#include "generators/language/graph.h"
#include "tests/reference/tensor.h"

namespace halation::reference {

// A right result is within `error` of the value. That is 0 in integer arithmetic, and infinite
// where rounding decides, as when floats that are almost equal choose between two formulas.
struct Bounded {
  Tensor value, error;
};

// The outputs, in order.
std::vector<Bounded> interpret(const language::Graph& graph, const std::vector<Tensor>& inputs,
                               const Numbers& params);

}  // namespace halation::reference
