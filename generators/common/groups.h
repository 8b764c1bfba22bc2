// Sums that are split into many partial results at once, for reductions and addmv alike.
//
// A tile has lanes, and each lane works on a few items. Neighbouring lanes form a group, which
// shares one output for each item. Their states are then joined in a fixed order, in two rounds.
#pragma once

#include <Halide.h>

#include <functional>

namespace halation::generators {

struct TileShape {
  int items, lanes;

  [[nodiscard]] constexpr int size() const { return items * lanes; }
};

struct Groups {
  Halide::Var lane, item, tile, z;
  TileShape shape;
  Halide::Expr size;   // of a group, in lanes: at least the shape's items
  Halide::Expr count;  // of a tile's outputs
};

struct JoinedGroups {
  Groups groups;
  Halide::Func states{"states"}, neighbours{"neighbours"}, total{"total"};

  // In the first `count` lanes, one output's each.
  [[nodiscard]] Halide::Tuple result() const;
};

using Combine = std::function<Halide::Tuple(const Halide::Tuple&, const Halide::Tuple&)>;

// `own` is a function of all four Vars, and the result one of all but `item`.
JoinedGroups join_groups(const Groups& groups, const Halide::Tuple& own,
                         const Halide::Tuple& identity, const Combine& combine);

}  // namespace halation::generators
