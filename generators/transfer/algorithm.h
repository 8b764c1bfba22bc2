// Moving data: between types and layouts, and from kernel arguments into device memory.
#pragma once

#include <Halide.h>

#include <vector>

namespace halation::generators::transfer {

// output(x, y, z) = sources[source](x, y, z), stored as the output's type. The sources are one
// array under every type, so that a single kernel serves them all.
struct Convert {
  Halide::Var x{"x"}, y{"y"}, z{"z"};
  std::vector<Halide::ImageParam> sources;
  Halide::Expr source;
  Halide::Func output{"converted"};
};

Convert convert(const std::vector<Halide::ImageParam>& sources, const Halide::Expr& source,
                Halide::Type type);

// output(i) = words[i]. Unlike a copy from the host, this can be captured in a CUDA graph: the
// graph keeps a launch's arguments, but only the address of a copy's source.
struct Constants {
  Halide::Var i{"i"};
  Halide::Func output{"constants"};
};

Constants constants(const std::vector<Halide::Expr>& words);

}  // namespace halation::generators::transfer
