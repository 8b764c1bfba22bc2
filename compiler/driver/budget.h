// Keeps compiling under a minute, by an estimate that depends on the program alone.
#pragma once

#include "compiler/driver/kernels.h"
#include "compiler/driver/program.h"

namespace halation::compiler {

struct Plans {
  std::vector<Plan> all;
  // A program that would take too long has the last layout alone, and only general kernels.
  bool is_frugal = false;

  [[nodiscard]] std::vector<KernelJob> jobs(const std::string& name,
                                            const std::vector<Isa>& isas) const;
};

// For each device among the instruction sets. The last layout must take any input. Throws a
// SourceError, which names the costliest stage, where even so few kernels would take too long.
Plans plans_within_budget(const Program& program, const std::vector<Layout>& layouts,
                          const std::vector<Isa>& isas);

// Those of a library's layouts. Where params size windows, plans for their likeliest values come
// first, as many as a part of the budget allows.
Plans library_plans(const Program& program, const std::vector<Isa>& isas);

}  // namespace halation::compiler
