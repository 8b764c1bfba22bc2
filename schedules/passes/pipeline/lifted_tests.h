// The base of the passes that compile a statement once for each case of a test inside it.
#pragma once

#include <Halide.h>

#include <span>

namespace halation::generators::pipeline {

class LiftedTests : public Halide::Internal::IRMutator {
 public:
  // A pass adds each where it meets it. They end up in the names that the statement starts with.
  std::vector<Halide::Expr> tests;

 protected:
  Halide::Internal::Scope<Halide::Expr> values;  // of the names around the node at hand

  using IRMutator::visit;

  Halide::Expr visit(const Halide::Internal::Let* let) override {
    return visit_let<Halide::Expr>(let);
  }
  Halide::Internal::Stmt visit(const Halide::Internal::LetStmt* let) override {
    return visit_let<Halide::Internal::Stmt>(let);
  }

 private:
  template <class Body, class Binding>
  Body visit_let(const Binding* let) {
    const Halide::Expr value = mutate(let->value);
    const size_t before = tests.size();
    const Halide::Internal::ScopedBinding<Halide::Expr> known(values, let->name, value);
    const Body body = mutate(let->body);
    for (Halide::Expr& test : std::span(tests).subspan(before)) {
      if (Halide::Internal::expr_uses_var(test, let->name))
        test = Halide::Internal::Let::make(let->name, value, test);
    }
    return Binding::make(let->name, value, body);
  }
};

}  // namespace halation::generators::pipeline
