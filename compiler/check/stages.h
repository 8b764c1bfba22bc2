// From a stage's declaration to its array.
#pragma once

#include "compiler/check/axes.h"
#include "compiler/check/formulas.h"

namespace halation::compiler {

// What the kinds of stage share while one is defined.
struct Stage {
  Scope& scope;
  Axes& axes;
  const Declaration& declaration;
  const Syntax& formula;
  Formulas formulas;
  Array array;

  // So many of the declaration's axes, from the first, become the array's and have an index.
  void bind_axes(size_t count);
  // A read, at its own indices, of a new array that this stage is made from.
  Value add_part(Array part, const char* name);
};

// In bins.cpp and marks.cpp. Each gives the stage its axes, and returns an element's value.
Typed binned(Stage& stage);
Typed listed(Stage& stage);
Typed labels(Stage& stage);

// Returns the array, which has no borders yet. A scan reads itself with those that it will have.
int define_stage(Scope& scope, Axes& axes, const Declaration& declaration,
                 std::optional<halation_type> type, const std::vector<Syntax>& file_border);

}  // namespace halation::compiler
