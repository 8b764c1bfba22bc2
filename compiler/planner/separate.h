// Splits a window that is a row times a column into a stage along the rows, and a sum of those.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

void separate_windows(PlannedGraph& graph);

}  // namespace halation::compiler
