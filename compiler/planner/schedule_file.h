// A .schedule file: the parts of a plan that its user has chosen.
#pragma once

#include <array>

#include "compiler/ir/graph.h"

namespace halation::compiler {

// Where a stage's readers find it: in their own formulas, in a tile, or in memory.
enum class Placement { inlined, tiled, stored };

inline constexpr std::array placement_names{"inline", "tile", "store"};

struct TileSize {
  int columns = 0, rows = 0;  // 0 leaves the choice to the planner

  bool operator==(const TileSize&) const = default;
};

struct Schedule {
  std::map<std::string, Placement> stages;
  TileSize cpu;
  TileSize registers;  // a CUDA thread's elements
  TileSize shared;     // a CUDA block's, where tiles are in shared memory
};

// Throws a Mistake. The graph has the stages that may be named.
Schedule parse_schedule(std::string_view text, const Graph& graph);

// The comments and blank lines of an `earlier` text are kept, each beside the choice that it was
// on.
std::string schedule_text(const Schedule& schedule, std::string_view earlier = "");

}  // namespace halation::compiler
