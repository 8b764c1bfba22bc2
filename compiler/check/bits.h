// The operators on bits. As in Python, an integer is exact, and a negative one has endless ones.
#pragma once

#include "compiler/check/typed.h"
#include "compiler/syntax/syntax.h"

namespace halation::compiler {

bool is_bit_operator(const std::string& sign);
Typed bit_operation(Graph& graph, const Syntax& syntax, const std::vector<Typed>& operands);

// Of an integer's magnitude.
Typed count_of_ones(Graph& graph, const Typed& integer);

}  // namespace halation::compiler
