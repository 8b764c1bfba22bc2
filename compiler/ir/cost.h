// What formulas cost, in operations on one element. schedules/tuning/pipeline.h has the prices.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// The operations of the formulas as code, and those that run for each element.
struct Cost {
  double code = 0, work = 0;
};

Cost cost_of(const Graph& graph, const std::vector<Value>& roots);

// Whether so many copies of a formula are written out, and not looped over.
bool is_unrolled(double copies, const Cost& each);

// Whether it is a read at an index that differs from element to element with the data.
bool is_look_up(const Graph& graph, Value node);

}  // namespace halation::compiler
