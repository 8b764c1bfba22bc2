// The checker: from a source's syntax to its typed graph, or to the first error.
//
// It takes the declarations in order, since a stage reads only those above it. For
// `gx[y, x] = a[y, x + 1] - a[y, x - 1]`, where a is u8:
//
//   stages       declares gx and its axes
//   formulas     resolves the names, and reads.cpp wraps x + 1 in a's border
//   arithmetic   promotes the operands, and makes the nodes. Their range is -255 to 255: i16
//
// Two rules of the language need more than that.
//
//   Integers are exact. integers.h writes one past 64 bits as several nodes, and growth.h and
//   products.h keep ranges narrow enough that few formulas need it.
//   Precision follows the data. precision.h spreads f64 from its causes to the stages around them.
//
// The checker runs no kernel: constants are rounded by contract/rounding.h.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// Throws a CompileError.
Graph check(std::string_view text);

}  // namespace halation::compiler
