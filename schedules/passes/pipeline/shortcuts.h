// Arithmetic that CUDA does in fewer instructions than its library or Halide would take. It is for
// code that is lowered already, which nothing will simplify.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

// By its name for function_of(), or undefined. Without `by_cuda`, the call was moved to the host or
// is for OpenCL, and gets plain arithmetic.
Halide::Expr shortcut(const std::string& name, const std::vector<Halide::Expr>& arguments,
                      bool by_cuda);

}  // namespace halation::generators::pipeline
