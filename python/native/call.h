// halation._native: the C API, for the package beside it, which alone calls it.
//
//   call         an array's view, and how a call runs: with no GIL, in the caller's stream
//   operations   stencils, copies, reductions, products and counts
//   pipeline     the compiler
//
// The package allocates every result and all scratch on a GPU, so nothing here knows a library of
// arrays. halation/_native.pyi has the signatures.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <functional>
#include <optional>

#include "halation/core.hpp"

namespace halation::python {

namespace nb = nanobind;

// The memory of an object with the buffer protocol, or of a DLPack capsule, which it keeps alive.
// NumPy has no bfloat16, so that comes as a tuple of one array of u16.
class Operand : public View {
 public:
  explicit Operand(nb::handle exported);

  int gpu = -1;

 private:
  nb::ndarray<nb::ro> array_;
};

// Of None, nothing.
std::optional<Operand> optional_operand(nb::handle exported);

template <class T>
const T* pointer_to(const std::optional<T>& value) {
  return value ? &*value : nullptr;
}

// Other threads may run Python while this lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  ~WithoutGil() { acquire(); }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  // Runs Python's signal handlers, and throws what they raise.
  void check_signals();

 private:
  void acquire() noexcept;

  PyThreadState* state_;
};

// Runs the call, or with `bytes` asks for its workspace.
using Body = std::function<halation_status(const Execution&, size_t* bytes)>;

// `where` is halation._arrays.Where. Null operands are left out.
halation_status attempt(nb::handle where, const std::vector<const Operand*>& operands,
                        const Body& body);

void bind_operations(nb::module_& module);
void bind_pipeline(nb::module_& module);

}  // namespace halation::python
