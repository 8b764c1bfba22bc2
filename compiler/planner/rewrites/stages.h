// The arrays that rewrites add. Each is named after the stage that it came from, and one that the
// graph has already is used again.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

void note(PlannedGraph& graph, const Array& parent, const std::string& text);

// Whether all its extents are known, as those of weights are and those of an image are not.
bool is_small(const PlannedGraph& graph, const Array& array);
// Whether it is the same all over an image: it has no index of an open axis, and reads only small
// arrays.
bool is_weight(const PlannedGraph& graph, Value value);
// Whether it runs over ranges alone, and is no position.
bool is_window(const Graph& graph, Value node);

// An axis of so many, which no array of the source has. `nth` tells apart those of one array.
int added_axis(PlannedGraph& graph, int64_t extent, int nth = 0);

// A read of a new stage, which has this body and an axis for each of its variables. It is read at
// `indices` along the axes that those name, and else at the variables themselves. Null where it
// would have too many axes.
Value staged(PlannedGraph& graph, const Array& parent, const std::string& name, Value body,
             const std::map<int, Value>& indices = {});

// A read of a new table, whose entries are for the points of these variables in C order.
Value tabled(PlannedGraph& graph, const Array& parent, const std::vector<Value>& entries,
             const std::vector<int>& variables);

}  // namespace halation::compiler
