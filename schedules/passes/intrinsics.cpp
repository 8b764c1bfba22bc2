// The passes: all that Halation takes from Halide::Internal, which may change with any release.
//
// A schedule is directives, and some things that a fast kernel needs have none. For those it adds a
// lowering pass, which rewrites the statement just before code is generated:
//
//   prefetch          makes prefetches that stay in the cache
//   thread_registers  keeps a CUDA thread's sums in registers across barriers
//   device_loads      keeps the host from reading the GPU's memory
//   promises, remainder, shifts   finish what the intrinsics below begin, or mend a fault
//   pipeline/         has those that only a pipeline's lowering links
//
// For example, `prefetch_into_cache(pipeline, 1024)` after a Func's `.prefetch(input, x, x, 0)`.
// No pass may change a result. This file has the intrinsics that algorithms call.
#include "generators/common/intrinsics.h"

#include "schedules/passes/prefetch.h"
#include "schedules/passes/promises.h"

namespace halation::generators {

using namespace Halide;
using Internal::Call;

Expr constant(Type type, int64_t value) {
  return Internal::make_const(type, value);
}

Expr constant(Type type, uint64_t value) {
  return Internal::make_const(type, value);
}

Expr constant(Type type, double value) {
  return Internal::make_const(type, value);
}

Expr always() {
  return Internal::const_true();
}

std::optional<int64_t> constant_integer(const Expr& value) {
  return Internal::as_const_int(value);
}

std::optional<double> constant_float(const Expr& value) {
  return Internal::as_const_float(value);
}

Expr simplified(const Expr& value) {
  return Internal::simplify(value);
}

Expr with_name(const Expr& value, const std::function<Expr(const Expr&)>& use) {
  if (Internal::is_const(value)) return use(value);
  const std::string name = Internal::unique_name('t');
  return Internal::Let::make(name, value, use(Internal::Variable::make(value.type(), name)));
}

Expr is_no_number(const Expr& value) {
  return Call::make(Bool(), value.type() == Float(32) ? "is_nan_f32" : "is_nan_f64", {value},
                    Call::PureExtern);
}

Expr library_call(const std::string& name, const std::vector<Expr>& arguments) {
  return Call::make(arguments[0].type(), name, arguments, Call::PureExtern);
}

Expr branch(const Expr& test, const Expr& a, const Expr& b) {
  return Call::make(a.type(), Call::if_then_else, {test, a, b}, Call::PureIntrinsic);
}

Expr after_prefetch(const Expr& value, const OutputImageParam& buffer,
                    const std::vector<Expr>& at) {
  const Expr description = Internal::Variable::make(type_of<halide_buffer_t*>(),
                                                    buffer.name() + ".buffer", buffer.parameter());
  Expr address = reinterpret<uint64_t>(
      Call::make(Handle(), Call::buffer_get_host, {description}, Call::PureExtern));
  for (int axis = 0; axis < std::ssize(at); ++axis) {
    address += cast<uint64_t>(at[axis]) *
               cast<uint64_t>(axis == 0 ? 1 : buffer.dim(axis).stride()) * buffer.type().bytes();
  }
  const auto then = [](const Expr& first, const Expr& second) {
    return Call::make(second.type(), Call::return_second, {first, second}, Call::Intrinsic);
  };
  // The prefetch has no value that a vector could be filled with.
  return then(then(ask_for_line(Int(32), address), 0), value);
}

// Halide cannot name an instruction that takes a vector of halves. So two that no kernel uses stand
// in for them, and instance.cpp renames those in the PTX.
Expr smaller_halves(const Expr& a, const Expr& b) {
  return library_call("llvm.nvvm.mul24.i", {a, b});
}

Expr larger_halves(const Expr& a, const Expr& b) {
  return library_call("llvm.nvvm.mul24.ui", {a, b});
}

Expr signed_dot_product(const Expr& a, const Expr& b) {
  return library_call("llvm.nvvm.idp4a.s.s", {a, b, 0});
}

Expr opaque_between(const Expr& value, int low, int high) {
  return unsafe_promise_clamped(library_call(opaque_function, {cast<int32_t>(value)}), low, high);
}

// NVIDIA's assembler would wait for one load before it asks for the next. It cannot where the first
// use depends on them all, through a 0 that it cannot see to be one.
Expr after_loads(const Expr& value, const std::vector<Expr>& loads, const Expr& zero) {
  Expr all = cast<uint32_t>(0);
  for (const Expr& load : loads) all = all | reinterpret<uint32_t>(load);
  return value + (cast<int32_t>(all) & zero);
}

}  // namespace halation::generators
