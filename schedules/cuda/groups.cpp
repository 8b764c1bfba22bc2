#include "schedules/cuda/groups.h"

#include "generators/common/state.h"

namespace halation::generators {

using namespace Halide;

JoinedGroups join_groups(const Groups& groups, const Tuple& own, const Tuple& identity,
                         const Combine& combine, const Func& output) {
  const Var& thread = groups.thread;
  const std::vector<Var> at{thread, groups.block, groups.z};
  Func shared("shared"), joined("joined"), total("total");
  shared(thread, groups.item, groups.block, groups.z) = own;

  // Every thread joins as many neighbours as there are turns, and so as the smallest thread group
  // has.
  const int per_item = groups.threads / groups.items;
  const auto neighbour = [&](int index) {
    return state_of(shared(thread % per_item * groups.items + index, thread / per_item,
                           groups.block, groups.z));
  };
  Tuple neighbours = neighbour(0);
  for (int index = 1; index < groups.items; ++index) {
    neighbours = combine(neighbours, neighbour(index));
  }
  joined(at) = neighbours;

  const Expr parts = groups.size / groups.items;
  RDom part(0, parts, "part");
  part.where(thread < groups.count);
  const Expr source = unsafe_promise_clamped(thread * parts + part, 0, groups.threads - 1);
  total(at) = identity;
  total(at) = combine(state_of(total(at)), state_of(joined(source, groups.block, groups.z)));

  total.compute_at(output, thread).store_in(MemoryType::Register);
  for (Func states : {shared, joined}) {
    states.compute_at(output, groups.block)
        .store_in(MemoryType::GPUShared)
        .bound(thread, 0, groups.threads)
        .gpu_threads(thread);
  }
  shared.bound(groups.item, 0, groups.items).reorder(groups.item, thread).unroll(groups.item);
  return {shared, state_of(total(at))};
}

}  // namespace halation::generators
