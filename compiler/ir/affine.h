// Recognises the indices that move evenly with a kernel's x or y.
#pragma once

#include "compiler/ir/layout.h"
#include "compiler/ir/linear.h"

namespace halation::compiler {

// Whether it depends on x or y, or on that one axis, which may be `none`.
bool moves(const Graph& graph, Value value, const Domain& domain);
bool moves_along(const Graph& graph, Value value, int axis);

inline Value without_border(Value index) {
  return index->op == Op::border ? index->operands[0] : index;
}

// Of a border or its test, whose index moves evenly along just one of x and y, from any offset:
// that axis, or else `none`.
int shifted_along(const Graph& graph, Value border, const Domain& domain);

// The index is (scale * v + an offset) // divisor, where v runs along `axis`.
struct Affine {
  int axis = none;
  Wide scale = 0;
  Range offset;
  Wide divisor = 1;
};

// A border that mirrors or repeats the edge counts as an offset to either side.
std::optional<Affine> affine(const Graph& graph, Value index, const Domain& domain);

// No tile is read further from an element's own place.
inline constexpr int farthest_offset = 1 << 16;

struct Halo {
  Range x, y;

  auto operator<=>(const Halo&) const = default;
};

Halo operator+(const Halo& first, const Halo& second);
Halo hull(const Halo& first, const Halo& second);

// The offsets of an index that stays near the element's own along this axis.
std::optional<Range> near_offsets(const Graph& graph, Value index, int axis, const Domain& domain);

// An element's own index plus an offset that does not move, perhaps under a border.
struct Tap {
  Linear offset;
  std::optional<halation_border> border;
  bool is_unbounded = false;  // whether the element itself may lie past an end
};

std::optional<Tap> tap_of(const Graph& graph, Value index, int axis, const Domain& domain);

// The offsets of a read whose array has x and y, and whose other indices depend on neither.
std::optional<Halo> near_halo(const Graph& graph, Value read, const Domain& domain);

}  // namespace halation::compiler
