// Each element is a formula of those before it:  s[y, x]: f32 along x = s[y, x - 1] / 2 + a[y, x]
//
// The body reads them from a Past, which is the same memory under another name. So the graph has
// no cycle.
#pragma once

#include <array>

#include "compiler/ir/node.h"

namespace halation::compiler {

struct Past {
  int of = none;
};

struct Recurrence {
  Value body = nullptr;
  int axis = none;
  bool is_backward = false;
  // The planner sets these. Where lines read one another, each slice across the axis waits for the
  // whole of the one before. Where they do not, a kernel may run along each line.
  bool is_coupled = false, is_by_lines = false;

  static constexpr std::array formulas{&Recurrence::body};
};

}  // namespace halation::compiler
