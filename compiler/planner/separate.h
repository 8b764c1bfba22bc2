// Splits a window that is a row times a column into a stage along the rows, and a sum of those.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

void separate_windows(Graph& graph);

}  // namespace halation::compiler
