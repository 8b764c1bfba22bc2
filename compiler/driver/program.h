// What a Pipeline holds.
#pragma once

#include "compiler/ir/chunks.h"
#include "compiler/planner/plan.h"

namespace halation::compiler {

struct Program {
  explicit Program(const Source& text, const Source& schedule_text = {},
                   const Context& context = {}, Pass which = {});

  // All its texts as one, from which sources_in() takes them again.
  [[nodiscard]] std::string texts() const;
  // Throws a SourceError.
  [[nodiscard]] Plan plan(const Layout& layout) const;

  Sources sources;
  Pass pass;
  Graph graph;
  Schedule schedule;
};

Sources sources_in(const std::string& texts);

}  // namespace halation::compiler
