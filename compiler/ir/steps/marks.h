// A test of every element, and what the runtime makes of it:
//
//   points[n, k] = where(y, x: a[y, x] > 9) limit 1000     a Mask, a List, and a Map of indices
//   labels[y, x] = components(y, x: a[y, x] > 9)           a Mask, and Components
//   edges[y, x] = hysteresis(y, x: a[y, x] // 100)         the same, with seeds
#pragma once

#include <array>

#include "compiler/ir/node.h"

namespace halation::compiler {

// Bytes of 0 or 1, or 2 for a seed, in C order with no gaps.
struct Mask {
  Value test = nullptr;

  static constexpr std::array formulas{&Mask::test};
};

// The positions of a mask's ones, in C order. Their number is the extent of its one axis.
struct List {
  Value mask = nullptr;  // a read of it
  int64_t limit = 0;

  static constexpr std::array formulas{&List::mask};
};

// For each of a mask's ones, the number of its connected region.
struct Components {
  Value mask = nullptr;
  int connectivity = 1;    // along how many axes at once a neighbour may be a step away
  bool is_seeded = false;  // then it has a byte instead: whether that region holds a seed

  static constexpr std::array formulas{&Components::mask};
};

}  // namespace halation::compiler
