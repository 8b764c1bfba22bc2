#include "schedules/passes/pipeline/whole_vectors.h"

#include "generators/pipeline/intrinsics.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char* marker = "halation_all_lanes_inside";

class WholeVectors : public IRMutator {
 protected:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    const int lanes = call->type.lanes();
    const auto lane = [&](const Expr& vector, int which) {
      return lanes == 1 ? vector : simplify(Shuffle::make_extract_element(vector, which));
    };
    // The test may have been given a name, and only one that is seen to be a scalar branches.
    if (call->is_intrinsic(Call::if_then_else) && is_test(call->args[0])) {
      return Call::make(call->type, Call::if_then_else,
                        {lane(mutate(call->args[0]), 0), arm(call->args[1]), arm(call->args[2])},
                        call->call_type);
    }
    if (call->name != marker) return IRMutator::visit(call);
    const auto is_inside = [&](int which) {
      return cast<uint32_t>(lane(mutate(call->args[0]), which)) <
             cast<uint32_t>(lane(call->args[1], 0));
    };
    const Expr test = is_inside(0) && is_inside(lanes - 1);
    return lanes == 1 ? test : Broadcast::make(test, lanes);
  }

  Expr visit(const Let* let) override { return visit_let<Expr>(let); }
  Stmt visit(const LetStmt* let) override { return visit_let<Stmt>(let); }

 private:
  template <class Body, class Binding>
  Body visit_let(const Binding* let) {
    const ScopedBinding<Expr> known(values_, let->name, let->value);
    Body body = mutate(let->body);
    if (moved_.erase(let->name) > 0 && !stmt_or_expr_uses_var(body, let->name)) return body;
    return Binding::make(let->name, mutate(let->value), body);
  }

  [[nodiscard]] Expr value_of(const Expr& value) const {
    const auto* const variable = value.as<Variable>();
    return variable != nullptr && values_.contains(variable->name) ? values_.get(variable->name)
                                                                   : value;
  }

  [[nodiscard]] bool is_test(const Expr& value) const {
    const Expr own = value_of(value);
    return own.as<Call>() != nullptr && own.as<Call>()->name == marker;
  }

  // Halide names the arms of a branch that is used twice, and would then load both, whichever is
  // outside its array.
  Expr arm(const Expr& value) {
    if (const auto* const variable = value.as<Variable>()) moved_.insert(variable->name);
    return mutate(value_of(value));
  }

  Scope<Expr> values_;
  std::set<std::string> moved_;
};

}  // namespace

Expr all_lanes_inside(const Expr& index, const Expr& extent) {
  return Call::make(Bool(), marker, {index, extent}, Call::PureExtern);
}

void test_whole_vectors(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new WholeVectors);
}

}  // namespace halation::generators::pipeline
