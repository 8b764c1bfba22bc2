// Works out the formulas that depend on no input and no param.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// Whether it is such a formula of variables with known counts, and holds no reduction.
bool is_known_formula(const Graph& graph, Value value);

// Its constants at the points of these variables, in C order. None where it is no such formula of
// them, or they are too many.
std::vector<Value> values_of(Graph& graph, Value value, const std::vector<int>& variables);

// The constant that a reduction of such a formula is, or null.
Value folded_reduction(Graph& graph, Value node);

// A window's term at each point, in C order, with its weights as constants. Its indices are left as
// they are, so that points with equal weights have one term. None where it has no such weights.
std::vector<Value> weighed_terms(Graph& graph, Value window);

}  // namespace halation::compiler
