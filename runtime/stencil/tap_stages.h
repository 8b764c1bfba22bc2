// The stages that take any taps, by a table.
#pragma once

#include "runtime/stencil/keys.h"
#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

// Taps in runs along one axis, with the longest kind first.
struct TapRuns {
  // The lengths fall, and end with 1.
  TapRuns(Taps taps, int axis, std::span<const int> lengths);

  std::vector<int64_t> counts;  // of each length
  Taps starts;                  // of each run
  std::vector<double> weights;
};

// A step of a weighted sum. Its stage reads and writes `types` where a kernel does, and otherwise
// the type that it adds up in.
struct SumStep {
  Taps first, row;  // taps that lie anywhere, and then taps along x
  Types types;
  int sum;
  double divisor;
};

// On CUDA, the step has no row.
Stage tap_sum(Planner& planner, const SumStep& step);
// In 16 bits, on the CPU.
Stage tap_sum(Planner& planner, const Window& window, const NarrowSum& narrow);

// `plane_step` of the input's planes lie between two of the output's.
Stage tap_largest(Planner& planner, const Taps& taps, const Keys& keys, int64_t plane_step = 1);

}  // namespace halation::detail::stencil
