// The float functions of f32, in arithmetic that a CPU does on whole vectors. They are for code
// that is lowered already, which nothing will simplify.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

// By its name in C's library.
Halide::Expr by_series(const std::string& name, const std::vector<Halide::Expr>& arguments);

Halide::Expr in_all_lanes(const Halide::Expr& test);

}  // namespace halation::generators::pipeline
