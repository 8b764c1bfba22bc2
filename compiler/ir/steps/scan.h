// Each element is the sum of the terms up to it:  s[y, x] = cumsum(x: a[y, x])
#pragma once

#include <array>

#include "compiler/ir/node.h"

namespace halation::compiler {

struct Scan {
  Value term;
  int axis;
  // The planner joins two scans into one, which also sums along this. It may also give the array
  // the type i32, if no term is negative, and the sums then saturate.
  int second_axis = none;

  static constexpr std::array formulas{&Scan::term};
};

}  // namespace halation::compiler
