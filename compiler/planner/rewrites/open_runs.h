// Runs of equal terms, in a window whose ends come with the call.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// A variable that stands for one of such a window's, over the widest range that a call may give.
struct OpenRange {
  int variable;
  int loop;     // the window's own
  Value value;  // of the first, in terms of that
  Value first, length;
};

// The reduction of that term, as pieces of levels. Null where it is no line or footprint of equal
// terms.
Value from_open_runs(PlannedGraph& graph, const Array& parent, Op op, Value term,
                     const std::vector<OpenRange>& ranges);

}  // namespace halation::compiler
