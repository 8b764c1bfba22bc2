// What follows the word `border`, in a file or in a declaration.
#pragma once

#include "compiler/check/formulas.h"

namespace halation::compiler {

// From the file's clause and then the declaration's own. `axes` are the array's, as that names
// them.
Borders borders_of(Scope& scope, const Array& array, const std::vector<int>& axes,
                   const std::vector<Syntax>& of_file, const Declaration& declaration);

struct Interior {
  Typed fill;
  Value kept;  // whether an element is clear of the margins
};

std::optional<Interior> interior_of(Scope& scope, const Region& region, const Array& stage,
                                    const std::vector<Syntax>& clause);

}  // namespace halation::compiler
