// A Func's value as a Tuple, which Halide itself makes only of several fields.
#pragma once

#include <Halide.h>

namespace halation::generators {

inline Halide::Tuple state_of(const Halide::FuncRef& words) {
  return words.size() == 1 ? Halide::Tuple(Halide::Expr(words)) : Halide::Tuple(words);
}

}  // namespace halation::generators
