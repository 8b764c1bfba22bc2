// Each term is added to the bin that its key names:  h[v] = sum(y, x: w[y, x]) by a[y, x]
//
// The bins are the array's last axis. A term whose key has none is dropped.
#pragma once

#include <array>

#include "compiler/ir/node.h"

namespace halation::compiler {

struct Scatter {
  Value term = nullptr, key = nullptr;
  std::vector<int> axes = {};  // that are summed over
  Op op = Op::add;             // or the maximum, of integers that are not negative

  static constexpr std::array formulas{&Scatter::term, &Scatter::key};
};

}  // namespace halation::compiler
