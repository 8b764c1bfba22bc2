// How the threads that share an output put their states together, for reductions and addmv alike.
#pragma once

#include <Halide.h>

#include <functional>

namespace halation {

// A block's threads form teams, and each team takes several outputs in turns.
struct Teams {
  Halide::Var thread, turn, block, z;
  int threads, turns;  // no team is smaller than `turns`
  Halide::Expr size;   // of a team
  Halide::Expr count;  // of a block's outputs
};

struct JoinedTeams {
  Halide::Func shared;  // a thread's own state is computed at its `thread`
  Halide::Tuple total;  // in the first `count` threads, one output's each
};

using Combine = std::function<Halide::Tuple(const Halide::Tuple&, const Halide::Tuple&)>;

// The states meet in shared memory, in two steps. `own` is a function of all four Vars. `output`,
// which the caller then defines, is one of all but `turn`.
JoinedTeams join_teams(const Teams& teams, const Halide::Tuple& own, const Halide::Tuple& identity,
                       const Combine& combine, const Halide::Func& output);

}  // namespace halation
