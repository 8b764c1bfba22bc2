// What a Pipeline holds.
#pragma once

#include "compiler/ir/chunks.h"
#include "compiler/planner/plan.h"

namespace halation::compiler {

struct Program {
  explicit Program(const Source& text, const Source& schedule_text = {}, Pass which = {});

  // Throws a SourceError.
  [[nodiscard]] Plan plan(const Layout& layout) const;

  Source source;
  Pass pass;
  Graph graph;
  Schedule schedule;
};

}  // namespace halation::compiler
