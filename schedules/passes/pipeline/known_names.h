// The base of the passes that look through the names that Halide has given to values.
#pragma once

#include <Halide.h>

namespace halation::generators::pipeline {

class KnownNames : public Halide::Internal::IRMutator {
 protected:
  Halide::Internal::Scope<Halide::Expr> values;  // of the names around the node at hand, unchanged

  using IRMutator::visit;

  Halide::Expr visit(const Halide::Internal::Let* let) override {
    const Halide::Internal::ScopedBinding<Halide::Expr> known(values, let->name, let->value);
    return IRMutator::visit(let);
  }
  Halide::Internal::Stmt visit(const Halide::Internal::LetStmt* let) override {
    const Halide::Internal::ScopedBinding<Halide::Expr> known(values, let->name, let->value);
    return IRMutator::visit(let);
  }
};

}  // namespace halation::generators::pipeline
