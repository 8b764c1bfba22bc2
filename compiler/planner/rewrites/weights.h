// Computes a window's weights once, and not for each element.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

Value with_tabulated_weights(PlannedGraph& graph, const Array& parent, Value formula);

}  // namespace halation::compiler
