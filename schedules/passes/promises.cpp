#include "schedules/passes/promises.h"

namespace halation::generators {
namespace {

using namespace Halide;

class Uncover : public Internal::IRMutator {
 protected:
  using IRMutator::visit;

  Expr visit(const Internal::Call* call) override {
    return call->name == opaque_function ? mutate(call->args[0]) : IRMutator::visit(call);
  }
};

}  // namespace

void keep_promises(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new Uncover);
}

}  // namespace halation::generators
