// The checker: from a source's syntax to its typed graph, or to the first error.
//
// It takes the declarations in order, since a stage reads only those above it. For
// `gx[y, x] = a[y, x + 1] - a[y, x - 1]`, where a is u8:
//
//   file_checker takes each declaration, once expansion.h has written out its shorthand
//   stages       declares gx and its axes
//   formulas     resolves the names, and reads.cpp wraps x + 1 in a's border
//   arithmetic   promotes the operands, and makes the nodes. Their range is -255 to 255: i16
//
// A function's formula is checked again at each call (functions.cpp), and so is a pipeline that is
// called (calls.cpp). Neither leaves a trace in the graph.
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
#include "compiler/syntax/syntax.h"

namespace halation::compiler {

// The files are in the order of the Sources. Throws a CompileError.
Graph check(const std::vector<File>& files);

}  // namespace halation::compiler
