// Each element is a formula of its own indices:  s[y, x] = a[y, x] + 1
#pragma once

#include <array>

#include "compiler/ir/node.h"

namespace halation::compiler {

struct Map {
  Value body = nullptr;

  static constexpr std::array formulas{&Map::body};
};

}  // namespace halation::compiler
