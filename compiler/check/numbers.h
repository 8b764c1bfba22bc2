// The declarations of params and consts, and the types that declarations name.
#pragma once

#include "compiler/check/scope.h"

namespace halation::compiler {

std::optional<halation_type> declared_type(const Scope& scope, const Declaration& declaration);

// A number that a caller gives.
struct Given {
  Typed value;
  Span span;
};

// Of the pipeline's own file.
void declare_param(Scope& scope, const Declaration& declaration);
// Of a callee, whose param is its argument or else its default.
void bind_param(Scope& scope, const Declaration& declaration, const std::optional<Given>& given);

// Returns the array of a table, which has no borders yet, or none.
int declare_constant(Scope& scope, const Declaration& declaration,
                     const std::optional<Given>& given);

// Where the value is a param, each call is refused that gives it one outside that range, and the
// result is known to be inside. Any other value stays as it is.
Typed refusing_outside(Graph& graph, const Typed& value, const Range& allowed);

}  // namespace halation::compiler
