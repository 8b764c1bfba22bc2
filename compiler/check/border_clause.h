// What follows the word `border`, in a file or in a declaration.
#pragma once

#include "compiler/check/formulas.h"

namespace halation::compiler {

// Sets an array's borders and fill value, from the file's clause and then its own.
void apply_borders(Scope& scope, int array, const std::vector<Syntax>& of_file,
                   const Declaration& declaration);

struct Interior {
  Typed fill;
  Value kept;  // whether an element is clear of the margins
};

std::optional<Interior> interior_of(Scope& scope, const Region& region, const Array& stage,
                                    const std::vector<Syntax>& clause);

}  // namespace halation::compiler
