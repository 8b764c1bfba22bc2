// Each element combines a term over whole axes:  s[y] = max(x: a[y, x])
//
// The checker leaves reductions inside formulas. The planner makes a step of one that threads
// share.
#pragma once

#include <array>

#include "compiler/ir/node.h"

namespace halation::compiler {

struct Reduce {
  Value term;
  Op op;
  std::vector<int> axes;

  static constexpr std::array formulas{&Reduce::term};
};

}  // namespace halation::compiler
