// exp_of() and border_index(), which stay calls until the end of lowering.
#include <numbers>

#include "generators/common/intrinsics.h"
#include "generators/pipeline/intrinsics.h"
#include "schedules/passes/function_pass.h"
#include "schedules/passes/promises.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char *exp_marker = "halation_exp", *border_marker = "halation_border";

// e^a is 2^k times e^r, for a whole k and |r| up to half of ln 2. No step tests a value: NaN goes
// through the polynomial, and 2^k is applied in two halves, which overflow and vanish as e^a does.
Expr polynomial_exp(const Expr& a) {
  const Type type = a.type(), words = UInt(32, type.lanes());
  const auto number = [&](double value) { return make_const(type, value); };
  // Adding this leaves k in the low bits, with the bias of two exponents.
  constexpr double carrier = 0x1.8p23 + 254;
  // So few bits that its product with k is exact.
  constexpr double ln2_high = 0x1.62e4p-1;
  // Of the least relative error on that range, which is 1.6 roundings.
  constexpr std::array terms{0.041898232, 0.166676387, 0.499991477, 0.999999702, 1.0};
  const auto bounded = [&](const Expr& above) {
    return select(number(89) < above, number(89), above);
  };
  return with_name(
      with_name(select(a < number(-104), number(-104), a), bounded), [&](const Expr& x) {
        const Expr carried = Add::make(Mul::make(x, number(std::numbers::log2e)), number(carrier));
        return with_name(carried, [&](const Expr& sum) {
          const Expr k = Sub::make(sum, number(carrier));
          const Expr rest = Sub::make(Sub::make(x, Mul::make(k, number(ln2_high))),
                                      Mul::make(k, number(std::numbers::ln2 - ln2_high)));
          const Expr power = with_name(rest, [&](const Expr& r) {
            Expr all = number(0.00829025917);
            for (const double term : terms) all = Add::make(Mul::make(all, r), number(term));
            return all;
          });
          const Expr exponents = reinterpret(words, sum), half = exponents >> 1;
          return Mul::make(Mul::make(power, reinterpret(type, half << 23)),
                           reinterpret(type, (exponents - half) << 23));
        });
      });
}

// Takes variables. Only an index that is more than a length outside needs a division.
Expr source_of(const Expr& index, const Expr& extent, halation_border mode) {
  const Type words = UInt(32, index.type().lanes());
  const auto is_below = [&](const Expr& value) { return cast(words, value) < cast(words, extent); };
  const auto in_all_lanes = [](const Expr& test) {
    return test.type().is_vector() ? VectorReduce::make(VectorReduce::And, test, 1) : test;
  };
  const bool wraps = mode == HALATION_BORDER_WRAP;
  const int gap = mode == HALATION_BORDER_SYMMETRIC ? 1 : 0;
  const Expr mirror = 2 * extent - 2 + gap;
  const Expr once = wraps
                        ? select(index < 0, index + extent, index >= extent, index - extent, index)
                        : min(max(index, -gap - index), mirror - max(index, -gap - index));
  const Expr far = wraps ? index % extent
                         : with_name(index % max(mirror + gap, 1),
                                     [&](const Expr& phase) { return min(phase, mirror - phase); });
  return with_name(
      once, [&](const Expr& near) { return branch(in_all_lanes(is_below(near)), near, far); });
}

class Functions : public FunctionPass {
 public:
  using FunctionPass::FunctionPass;

 protected:
  using FunctionPass::visit;

  Expr visit(const Call* call) override {
    if (call->name == exp_marker) {
      const Expr a = mutate(call->args[0]);
      if (!on_gpu()) return with_name(a, polynomial_exp);
      return library_call(is_cuda() ? "__nv_expf" : "exp", {a});
    }
    if (call->name != border_marker) return FunctionPass::visit(call);
    const auto mode = static_cast<halation_border>(as_const_int(call->args[2]).value_or(0));
    return with_name(mutate(call->args[0]), [&](const Expr& index) {
      return with_name(mutate(call->args[1]),
                       [&](const Expr& extent) { return source_of(index, extent, mode); });
    });
  }
};

}  // namespace

Expr exp_of(const Expr& value) {
  return library_call(exp_marker, {value});
}

Expr border_index(const Expr& index, const Expr& extent, halation_border mode) {
  return unsafe_promise_clamped(
      library_call(border_marker, {index, extent, static_cast<int>(mode)}), 0,
      HALATION_PIPELINE_MAX_EXTENT);
}

// Halide visits a promise's argument twice, and gives a name to what is used twice.
Expr looked_up_between(const Expr& value, int low, int high) {
  const Expr index = cast<int32_t>(value);
  return unsafe_promise_clamped(library_call(opaque_function, {index, index}), low, high);
}

void expand_functions(Pipeline pipeline, const Target& target) {
  pipeline.add_custom_lowering_pass(new Functions(target));
}

}  // namespace halation::generators::pipeline
