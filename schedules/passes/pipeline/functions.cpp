// function_of() and border_index(), which stay calls until the end of lowering.
#include "generators/common/intrinsics.h"
#include "generators/pipeline/intrinsics.h"
#include "schedules/passes/function_pass.h"
#include "schedules/passes/pipeline/series.h"
#include "schedules/passes/pipeline/shortcuts.h"
#include "schedules/passes/promises.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr std::string_view function_marker = "halation_function_";
constexpr const char* border_marker = "halation_border";

// Takes variables. Only an index that is more than a length outside needs a division.
Expr source_of(const Expr& index, const Expr& extent, halation_border mode) {
  const Type words = UInt(32, index.type().lanes());
  const auto is_below = [&](const Expr& value) { return cast(words, value) < cast(words, extent); };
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

// Takes variables. Whole periods are dropped from an index that 32 bits do not hold.
Expr in_32_bits(const Expr& index, const Expr& extent, halation_border mode) {
  if (index.type().bits() == 32) return index;
  const Expr count = cast(index.type(), extent);
  const Expr period = mode == HALATION_BORDER_WRAP        ? count
                      : mode == HALATION_BORDER_SYMMETRIC ? count * 2
                                                          : count * 2 - 2;
  return branch(in_all_lanes(index > -(1 << 30) && index < (1 << 30)), cast(extent.type(), index),
                cast(extent.type(), index % period));
}

class Functions : public FunctionPass {
 public:
  using FunctionPass::FunctionPass;

 protected:
  using FunctionPass::visit;

  Expr visit(const Call* call) override {
    if (call->name.starts_with(function_marker)) {
      const std::string name = call->name.substr(function_marker.size());
      const std::vector<Expr> arguments = mutate_with_changes(call->args).first;
      if (Expr own = shortcut(name, arguments, on_gpu() && is_cuda()); own.defined()) return own;
      const bool is_f32 = call->type.bits() == 32;
      if (on_gpu() && is_cuda())
        return library_call("__nv_" + name + (is_f32 ? "f" : ""), arguments);
      return is_f32 && !on_gpu() ? by_series(name, arguments) : library_call(name, arguments);
    }
    if (call->name != border_marker) return FunctionPass::visit(call);
    const auto mode = static_cast<halation_border>(as_const_int(call->args[2]).value_or(0));
    return with_name(mutate(call->args[0]), [&](const Expr& extent) {
      const Expr near = with_name(mutate(call->args[1]), [&](const Expr& index) {
        return in_32_bits(index, extent, mode);
      });
      return with_name(near, [&](const Expr& index) { return source_of(index, extent, mode); });
    });
  }
};

}  // namespace

Expr function_of(std::string_view name, const std::vector<Expr>& arguments) {
  return library_call(std::string(function_marker) + std::string(name), arguments);
}

Expr border_index(const Expr& index, const Expr& extent, halation_border mode) {
  return unsafe_promise_clamped(
      library_call(border_marker, {extent, index, static_cast<int>(mode)}), 0,
      HALATION_PIPELINE_MAX_EXTENT);
}

// Halide visits a promise's argument twice, and gives a name to what is used twice.
Expr looked_up_between(const Expr& value, int low, int high) {
  const Expr index = cast<int32_t>(value);
  return unsafe_promise_clamped(library_call(opaque_function, {index, index}), low, high);
}

// A call that is not pure cannot be moved, and one with a number of its own is given no name.
Expr skipping_nothing(const Expr& test) {
  static int count = 0;
  return Call::make(Bool(), opaque_function, {test, count++}, Call::Extern);
}

Expr element_for_bounds(const ImageParam& input, const std::vector<Expr>& at) {
  return Call::make(input.parameter(), at);
}

void expand_functions(Pipeline pipeline, const Target& target) {
  pipeline.add_custom_lowering_pass(new Functions(target));
}

}  // namespace halation::generators::pipeline
