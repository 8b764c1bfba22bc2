// Loops that a count in memory ends early.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// The test `variable < count`, where the reduction's later terms change nothing. Otherwise null.
Value guard_of(Value loop);

}  // namespace halation::compiler
