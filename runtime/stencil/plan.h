// Chooses the kernels that filter a tile whose surroundings are at hand, and their arguments.
#pragma once

#include <variant>

#include "kernels/stencil_table.h"
#include "runtime/stencil/arithmetic.h"

namespace halation::detail::stencil {

// A kernel, with the arguments that every tile shares.
template <class Arguments>
struct Prepared {
  TypedKernel<Arguments> kernel;
  Arguments arguments{};
};

struct Stage {
  std::variant<Prepared<kernels::Sum>, Prepared<kernels::Extreme>, Prepared<kernels::Median>,
               Prepared<kernels::SmallTile>>
      launch;
  Types types;  // what it reads and writes
  Halo halo{};
  // The offsets, then the weights, in one array so that CUDA gets them in few launches.
  std::vector<uint64_t> tables{};
  int64_t offsets = 0, weights = 0;  // how many of each
  int weight_type = 0;
};

struct Plan {
  std::vector<Stage> stages;
  int64_t cost;         // operations an output
  int64_t min_columns;  // elements in a row of output

  [[nodiscard]] Types types() const {
    return {stages.front().types.input, stages.back().types.output};
  }
  // Of the widest type that a stage reads or writes.
  [[nodiscard]] int64_t element_bytes() const;
};

Plan make_plan(const Window& window, Types types, bool on_cuda, int64_t channels);

}  // namespace halation::detail::stencil
