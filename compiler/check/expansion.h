// Writes out what is only shorthand: a repeat, the counts in braces, and `...`.
#pragma once

#include "compiler/check/scope.h"

namespace halation::compiler {

// Of the axes that `...` stands for.
std::string rest_name(size_t position, size_t count);

// `take` is given each declaration in turn, so that a later one can count by an earlier's const.
// `rest` is how many axes `...` stands for, if any input has it.
void expand(Scope& scope, const std::vector<Declaration>& declarations, std::optional<size_t> rest,
            const std::function<void(Declaration)>& take);

}  // namespace halation::compiler
