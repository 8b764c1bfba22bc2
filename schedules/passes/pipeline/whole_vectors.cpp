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
    if (call->is_intrinsic(Call::if_then_else) && tests_.contains(name_of(call->args[0]))) {
      return Call::make(call->type, Call::if_then_else,
                        {lane(call->args[0], 0), mutate(call->args[1]), mutate(call->args[2])},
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

  Expr visit(const Let* let) override {
    remember(let->name, let->value);
    return IRMutator::visit(let);
  }

  Stmt visit(const LetStmt* let) override {
    remember(let->name, let->value);
    return IRMutator::visit(let);
  }

 private:
  static std::string name_of(const Expr& value) {
    const auto* const variable = value.as<Variable>();
    return variable != nullptr ? variable->name : "";
  }

  void remember(const std::string& name, const Expr& value) {
    if (const Call* const call = value.as<Call>(); call != nullptr && call->name == marker)
      tests_.insert(name);
  }

  std::set<std::string> tests_;
};

}  // namespace

Expr all_lanes_inside(const Expr& index, const Expr& extent) {
  return Call::make(Bool(), marker, {index, extent}, Call::PureExtern);
}

void test_whole_vectors(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new WholeVectors);
}

}  // namespace halation::generators::pipeline
