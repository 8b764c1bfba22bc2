// Finds the stored stages that need only a band of rows, as the first pass of a resize does.
#pragma once

#include "compiler/ir/plan.h"

namespace halation::compiler {

void find_bands(Plan& plan);

}  // namespace halation::compiler
