#include "schedules/cuda/groups.h"

#include "generators/common/state.h"

namespace halation {

using namespace Halide;

JoinedTeams join_teams(const Teams& teams, const Tuple& own, const Tuple& identity,
                       const Combine& combine, const Func& output) {
  const Var& thread = teams.thread;
  const std::vector<Var> at{thread, teams.block, teams.z};
  Func shared("shared"), joined("joined"), total("total");
  shared(thread, teams.turn, teams.block, teams.z) = own;

  // Every thread joins as many neighbours as there are turns, and so as the smallest team has.
  const int per_turn = teams.threads / teams.turns;
  const auto neighbour = [&](int index) {
    return state_of(
        shared(thread % per_turn * teams.turns + index, thread / per_turn, teams.block, teams.z));
  };
  Tuple neighbours = neighbour(0);
  for (int index = 1; index < teams.turns; ++index) {
    neighbours = combine(neighbours, neighbour(index));
  }
  joined(at) = neighbours;

  const Expr parts = teams.size / teams.turns;
  RDom part(0, parts, "part");
  part.where(thread < teams.count);
  const Expr source = unsafe_promise_clamped(thread * parts + part, 0, teams.threads - 1);
  total(at) = identity;
  total(at) = combine(state_of(total(at)), state_of(joined(source, teams.block, teams.z)));

  total.compute_at(output, thread).store_in(MemoryType::Register);
  for (Func states : {shared, joined}) {
    states.compute_at(output, teams.block)
        .store_in(MemoryType::GPUShared)
        .bound(thread, 0, teams.threads)
        .gpu_threads(thread);
  }
  shared.bound(teams.turn, 0, teams.turns).reorder(teams.turn, thread).unroll(teams.turn);
  return {shared, state_of(total(at))};
}

}  // namespace halation
