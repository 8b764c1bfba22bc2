#include "generators/common/groups.h"

#include "generators/common/state.h"

namespace halation::generators {

using namespace Halide;

Tuple JoinedGroups::result() const {
  return state_of(total(groups.lane, groups.tile, groups.z));
}

JoinedGroups join_groups(const Groups& groups, const Tuple& own, const Tuple& identity,
                         const Combine& combine) {
  JoinedGroups j{groups};
  const Var& lane = groups.lane;
  const int items = groups.shape.items;
  const std::vector<Var> at{lane, groups.tile, groups.z};
  j.states(lane, groups.item, groups.tile, groups.z) = own;

  // Every lane joins as many neighbours as there are items, and so as the smallest group has.
  const int per_item = groups.shape.lanes / items;
  const auto neighbour = [&](int index) {
    return state_of(
        j.states(lane % per_item * items + index, lane / per_item, groups.tile, groups.z));
  };
  Tuple joined = neighbour(0);
  for (int index = 1; index < items; ++index) joined = combine(joined, neighbour(index));
  j.neighbours(at) = joined;

  const Expr parts = groups.size / items;
  RDom part(0, parts, "part");
  part.where(lane < groups.count);
  const Expr source = unsafe_promise_clamped(lane * parts + part, 0, groups.shape.lanes - 1);
  j.total(at) = identity;
  j.total(at) =
      combine(state_of(j.total(at)), state_of(j.neighbours(source, groups.tile, groups.z)));
  return j;
}

}  // namespace halation::generators
