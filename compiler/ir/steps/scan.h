// Each element is the sum of the terms up to it:  s[y, x] = cumsum(x: a[y, x])
#pragma once

#include <array>

#include "compiler/ir/node.h"

namespace halation::compiler {

struct Scan {
  Value term;
  int axis;

  static constexpr std::array formulas{&Scan::term};
};

}  // namespace halation::compiler
