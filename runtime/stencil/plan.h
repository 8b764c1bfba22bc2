// Chooses the kernels that filter a tile whose surroundings are at hand, and their arguments.
#pragma once

#include "runtime/stencil/arithmetic.h"

namespace halation::detail::stencil {

// A kernel's arguments are its scalars, the step from pixel to pixel, any tables, and the images.
struct Stage {
  const Kernel* kernel = nullptr;
  Halo halo{};
  std::vector<uint64_t> scalars{};
  // The offsets, then the weights, in one array so that CUDA gets them in few launches.
  std::vector<uint64_t> tables{};
  int64_t offsets = 0, weights = 0;  // how many of each
  int weight_type = 0;
};

struct Plan {
  int element;  // what the passes read and write
  std::vector<Stage> stages;
  int64_t cost;         // operations an output
  int64_t min_columns;  // elements in a row of output
};

Plan make_plan(const Window& window, Types types, bool on_cuda, int64_t channels);

}  // namespace halation::detail::stencil
