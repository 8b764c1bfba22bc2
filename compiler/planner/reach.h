// How much of a stage's neighbourhood along an axis goes into one of its elements.
//
// A tile of a stage that reads little of it can hold the stage's border too: the formula is simply
// taken at the index that the border gives. Its readers then need no border of their own.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

class Reach {
 public:
  Reach(const Graph& graph, std::function<bool(int)> is_stored)
      : graph_(&graph), is_stored_(std::move(is_stored)) {}

  // Whether it reads only its own place, however many stages lie beneath it.
  bool is_pointwise(int array, int axis) { return depth(array, axis) == 0; }
  // Or besides that one place in memory.
  bool is_shallow(int array, int axis) { return depth(array, axis) <= 1; }

 private:
  int depth(int array, int axis);

  const Graph* graph_;
  std::function<bool(int)> is_stored_;
  std::map<std::pair<int, int>, int> depths_;
};

}  // namespace halation::compiler
