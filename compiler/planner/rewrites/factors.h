// Writes a sum's term as a product of two: one that has a variable, and one that does not.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

struct Factor {
  Value value;
  bool divides = false;
};

// The weights of `inner` have that variable of the window and no other.
struct Factors {
  std::vector<Factor> inner, outer;
};

std::optional<Factors> factors_of(PlannedGraph& graph, const Array& parent, Value term,
                                  int variable, const std::vector<int>& others);

Value product_of(PlannedGraph& graph, const std::vector<Factor>& factors);

}  // namespace halation::compiler
