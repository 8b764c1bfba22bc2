// The Funcs of several steps: the fields are loaded once, go through each round of each step in the
// threads' registers, and are stored once.
#pragma once

#include "generators/cells/cells.h"

namespace halation::generators {

struct DeepTiles {
  // A Func for the caller to define over the cells.
  Halide::Func add_round();
  // Defines `stored` and `at`, and gives the place in the field that `at` names. There is an
  // element for each array, in which `channel` goes up to `channels`.
  std::array<Halide::Expr, 3> store(const std::vector<Halide::Expr>& elements, int channels);
  // What the output gets there.
  [[nodiscard]] Halide::Tuple stored_value() const;

  Cells cells;
  Halide::Func loaded{"loaded"};
  std::vector<Halide::Func> rounds = {};
  Halide::Var channel{"channel"};
  Halide::Func stored{"stored"}, output = {};
  Halide::RDom at = {};  // lane, run, channel, row and plane, and then thread and block
};

// In schedules/cuda/cells.cpp. `pipeline` is that of the output.
void schedule_cuda(DeepTiles& d, const Halide::Pipeline& pipeline, const Halide::Target& target);

}  // namespace halation::generators
