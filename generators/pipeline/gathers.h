// The windows of compiler/ir/gathers.h, in the CPU's vectors or a CUDA thread.
#pragma once

#include "compiler/ir/gathers.h"
#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

class Gathers {
 public:
  // `value` translates a part of an index.
  Gathers(const Kernel& kernel, const std::vector<compiler::Value>& formulas,
          const std::function<Halide::Expr(compiler::Value)>& value);

  // Their elements come in 32 bits.
  [[nodiscard]] bool has_any() const { return !elements_.empty(); }
  // A read, or the test of its border, which is `otherwise` unless every window lies inside.
  [[nodiscard]] Halide::Expr either(compiler::Value node, const Halide::Expr& otherwise) const;
  [[nodiscard]] Halide::Expr or_constant(compiler::Value choice, const Halide::Expr& constant,
                                         const Halide::Expr& otherwise) const;

 private:
  void add(const compiler::Window& window,
           const std::function<Halide::Expr(compiler::Value)>& value);

  const Kernel& kernel_;
  Halide::Expr are_inside_;
  std::map<compiler::Value, Halide::Expr> elements_, are_outside_;  // by read
  std::set<std::pair<int, compiler::Value>> inside_;                // an axis, and an index on it
};

}  // namespace halation::generators::pipeline
