// Reductions that share a loop.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

// The states are the results, and then the extreme of each reduction that finds a position.
class LoopStates {
 public:
  LoopStates(std::vector<compiler::Value> reductions, int min_bits);

  // What a step gives each state.
  [[nodiscard]] std::vector<compiler::Value> terms() const;
  [[nodiscard]] Halide::Tuple start() const;
  [[nodiscard]] Halide::Tuple next(const Halide::Tuple& states, const Halide::Tuple& terms,
                                   const Halide::RVar& step) const;

 private:
  std::vector<compiler::Value> reductions_;
  int min_bits_;
};

Halide::Range steps_of(const Kernel& kernel, int variable);

}  // namespace halation::generators::pipeline
