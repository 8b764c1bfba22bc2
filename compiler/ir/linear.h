// An integer formula as a sum of multiples:  2 * (x + i) - d + 1  is  2x + 2i - d + 1.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

struct Linear {
  struct Term {
    Value part;
    Wide factor;
  };

  std::vector<Term> terms;  // in the order that the formula has them
  Wide constant = 0;

  void add(Value part, Wide factor);
  [[nodiscard]] Wide factor_of(Value part) const;
  [[nodiscard]] Range range() const;
  // No sum of some of its terms, in any order, is further from 0.
  [[nodiscard]] Wide largest_part() const;
};

Linear linear(Value value);
Value value_of(Graph& graph, const Linear& sum);

// Whether it is that axis's own index, inside the axis or unbounded.
bool is_index_of(const Graph& graph, Value value, int axis);

// The factor of that index, or 0 where the value depends on it in another way, or not at all.
Wide slope_along(const Graph& graph, Value value, int axis);

}  // namespace halation::compiler
