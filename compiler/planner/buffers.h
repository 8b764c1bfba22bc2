// Puts a kernel's planes into tile buffers, and finds what each must cover.
#pragma once

#include "compiler/ir/plan.h"

namespace halation::compiler {

// What the fuser knows of a plane.
struct PlaneFacts {
  TileBuffer kind = {};  // with no halo yet
  std::vector<Limit> limits = {};
};

// Each plane reads only earlier ones. One that nothing reads in the end stays in tile buffer 0, and
// is no formula of it. `fused` comes with the limits of its results.
void arrange_buffers(Fused& fused, std::vector<PlaneFacts> facts, const Domain& domain,
                     bool on_cuda);

}  // namespace halation::compiler
