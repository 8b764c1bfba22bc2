#include "schedules/passes/shifts.h"

namespace halation::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class Shifts : public IRMutator {
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    const bool multiplies = call->is_intrinsic(Call::mul_shift_right);
    if (!multiplies && !call->is_intrinsic(Call::shift_right)) return IRMutator::visit(call);
    const int bits = call->type.bits() * (multiplies ? 2 : 1);
    const Expr& count = call->args.back();
    if (!(constant_integer_bounds(count) >= bits)) return IRMutator::visit(call);
    if (call->type.is_uint()) return make_zero(call->type);
    std::vector<Expr> operands = mutate(call->args);
    operands.back() = make_const(count.type(), bits - 1);
    return Call::make(call->type, call->name, operands, call->call_type);
  }
};

}  // namespace

void bound_shifts(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new Shifts);
}

}  // namespace halation::generators
