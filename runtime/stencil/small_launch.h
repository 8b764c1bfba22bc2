// Runs a small window by the kernels that suit how its images lie in memory.
#pragma once

#include "kernels/stencil_table.h"
#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

struct Candidate {
  kernels::Small::Operation operation;
  int halo;
  kernels::Small arguments{};
};

// All read and write the same types. The fastest comes first.
struct Candidates {
  Types types;
  int as_type = 0;  // that of rows_of()
  std::vector<Candidate> all{};
  Point centre{};  // of the kernels' window, from the output

  [[nodiscard]] TypedKernel<kernels::Small> kernel(const Candidate& candidate,
                                                   kernels::Small::Layout layout) const {
    return kernels::Small::find(
        {candidate.operation, as_type != 0 ? as_type : types.input, layout});
  }
};

// The fewest columns of this type that the CPU takes in vectors.
int64_t narrowest_vector(int type);

// One of them has a kernel for any layout.
void run_small(const Candidates& candidates, const Launch& launch);

}  // namespace halation::detail::stencil
