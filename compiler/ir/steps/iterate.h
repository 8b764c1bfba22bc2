// Stages that are computed again and again:
//
//   iterate n from u = start { after[x] = u[x - 1] + u[x + 1]; next u = after }
//
// A step reads a state from a Carried array, and what follows reads it from a Last one. Neither has
// a formula, so the graph has no cycle. An array is computed in each step if it depends on a
// Carried.
#pragma once

#include "compiler/ir/node.h"

namespace halation::compiler {

struct Carried {};

struct Last {
  int iteration = none;
};

// These are arrays. One with no `next` is an earlier time level: it takes the value, and so the
// memory, that the state before it in the list had.
struct State {
  int start = none, carried = none, next = none, last = none;
};

struct Iteration {
  Value count = nullptr;  // of params and extents
  std::vector<State> states = {};
  // The runtime starts it at 0, and gives its `last` the steps that were taken. It has a `next`
  // only where something reads it. A test that holds makes that the negative of their number, for
  // good.
  State counter = {};
  bool has_test = false;
  bool undoes_last = false;  // whether the step in which the test holds is left untaken
};

}  // namespace halation::compiler
