// How the threads that share an output put their states together, for reductions and addmv alike.
#pragma once

#include <Halide.h>

#include <functional>

namespace halation::generators {

// A block's threads form thread groups, and each thread group takes several outputs in turns.
struct Groups {
  Halide::Var thread, item, block, z;
  int threads, items;  // no thread group is smaller than `items`
  Halide::Expr size;   // of a thread group
  Halide::Expr count;  // of a block's outputs
};

struct JoinedGroups {
  Halide::Func shared;  // a thread's own state is computed at its `thread`
  Halide::Tuple total;  // in the first `count` threads, one output's each
};

using Combine = std::function<Halide::Tuple(const Halide::Tuple&, const Halide::Tuple&)>;

// The states meet in shared memory, in two steps. `own` is a function of all four Vars. `output`,
// which the caller then defines, is one of all but `item`.
JoinedGroups join_groups(const Groups& groups, const Halide::Tuple& own,
                         const Halide::Tuple& identity, const Combine& combine,
                         const Halide::Func& output);

}  // namespace halation::generators
