// A .schedule file: the parts of a plan that its user has chosen.
#pragma once

#include <array>

#include "compiler/ir/plan.h"

namespace halation::compiler {

struct Schedule {
  std::map<std::string, Placement> stages;
  TileSize cpu;
  TileSize registers;  // a CUDA thread's elements
  TileSize shared;     // a CUDA block's, where tiles are in shared memory
  bool rewrites = true;
  int depth = 0;  // the most steps of an iteration in one pass, or 0 for the planner's choice
};

// Throws a CompileError. The graph has the stages that may be named, and the text adds to
// `schedule`.
Schedule parse_schedule(std::string_view text, const Graph& graph, Schedule schedule = {});

// The comments and blank lines of an `earlier` text are kept, each beside the choice that it was
// on.
std::string schedule_text(const Schedule& schedule, std::string_view earlier = "");

}  // namespace halation::compiler
