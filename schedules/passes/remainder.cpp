#include "schedules/passes/remainder.h"

#include "schedules/passes/function_pass.h"

namespace halation::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

// With a quotient below this, and a divisor of 26 or 27 bits, each step is exact in f64.
constexpr double largest_quotient = 0x1p24;
constexpr uint64_t low_half = (uint64_t{1} << 27) - 1;

// Takes variables, since each is used several times.
Expr in_lanes(const Call* call, const Expr& a, const Expr& b) {
  const Type wide = Float(64, a.type().lanes());
  const auto number = [&](double value) { return make_const(wide, value); };
  const Expr dividend = cast(wide, abs(a));
  const Expr divisor = cast(wide, abs(b));
  const Expr quotient = Variable::make(wide, unique_name('q'));
  // Adding 2^52 rounds to a whole number, on any instruction set.
  const Expr nearest = (dividend / divisor + number(0x1p52)) - number(0x1p52);
  Expr rest = dividend - quotient * divisor;
  if (a.type().bits() == 64) {
    const Type words = UInt(64, wide.lanes());
    const Expr high = reinterpret(wide, reinterpret(words, divisor) & make_const(words, ~low_half));
    rest = (dividend - quotient * high) - quotient * (divisor - high);
  }
  const Expr size =
      cast(a.type(), select(dividend < divisor, dividend, rest < number(0), rest + divisor, rest));
  // An infinity fails this test, and so does a dividend that the products might round up to one.
  Expr is_hard = number(largest_quotient) < quotient || number(0x1p1022) < dividend;
  if (wide.is_vector()) is_hard = VectorReduce::make(VectorReduce::Or, strict_float(is_hard), 1);
  const Expr easy = strict_float(select(a < make_zero(a.type()), -size, size));
  return Let::make(
      quotient.as<Variable>()->name, strict_float(nearest),
      Call::make(a.type(), Call::if_then_else,
                 {is_hard, Call::make(a.type(), call->name, {a, b}, call->call_type), easy},
                 Call::PureIntrinsic));
}

class Remainders : public FunctionPass {
 public:
  using FunctionPass::FunctionPass;

 protected:
  using FunctionPass::visit;

  Expr visit(const Call* call) override {
    if (call->name != "fmod" && call->name != "fmodf") return FunctionPass::visit(call);
    const std::vector<Expr> operands = mutate(call->args);
    if (on_gpu()) {
      const std::string name = is_cuda() ? "__nv_" + call->name : "fmod";
      return Call::make(call->type, name, operands, call->call_type);
    }
    const std::string a = unique_name('a');
    const std::string b = unique_name('b');
    const Expr body = in_lanes(call, Variable::make(call->type, a), Variable::make(call->type, b));
    return Let::make(a, operands[0], Let::make(b, operands[1], body));
  }
};

}  // namespace

void lower_remainders(Pipeline pipeline, const Target& target) {
  pipeline.add_custom_lowering_pass(new Remainders(target));
}

}  // namespace halation::generators
