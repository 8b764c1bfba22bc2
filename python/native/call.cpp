#include "python/native/call.h"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "halation/memory.h"

namespace halation::python {
namespace {

halation_type element_type(const nb::dlpack::dtype& element) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(element.code);
  if (code == Bool) return HALATION_U8;
  if (code == Bfloat) return HALATION_BF16;
  if (code == Complex) return element.bits == 64 ? HALATION_C64 : HALATION_C128;
  if (code == Float)
    return element.bits == 16 ? HALATION_F16 : element.bits == 32 ? HALATION_F32 : HALATION_F64;
  const int doublings = std::countr_zero(element.bits) - 3;
  return static_cast<halation_type>((code == Int ? HALATION_I8 : HALATION_U8) + (2 * doublings));
}

int thread_limit(int asked) {
  const char* const text = asked == 0 ? std::getenv("HALATION_THREADS") : nullptr;
  if (text != nullptr && *text != '\0') {
    const auto [end, error] = std::from_chars(text, text + std::strlen(text), asked);
    if (error != std::errc() || *end != '\0' || asked < 1) {
      throw Error(HALATION_INVALID_ARGUMENT,
                  "HALATION_THREADS is '" + std::string(text) + "'; give a whole number from 1 up");
    }
  }
  return std::min(asked, halation_default_threads());
}

void require_one_gpu(const std::vector<const Operand*>& operands) {
  int gpu = -1;
  for (const Operand* operand : operands) {
    if (operand == nullptr || operand->gpu < 0) continue;
    if (gpu >= 0 && gpu != operand->gpu) {
      throw Error(HALATION_INVALID_ARGUMENT, "the arrays are on GPUs " + std::to_string(gpu) +
                                                 " and " + std::to_string(operand->gpu) +
                                                 "; they must be in one place");
    }
    gpu = operand->gpu;
  }
}

}  // namespace

Operand::Operand(nb::handle exported) {
  const bool is_bfloat = nb::isinstance<nb::tuple>(exported);
  if (!nb::try_cast(is_bfloat ? nb::handle(exported[0].ptr()) : exported, array_, false))
    throw nb::type_error("the array's memory cannot be shared by DLPack or as a buffer");
  if (array_.ndim() > HALATION_MAX_RANK) {
    throw Error(HALATION_UNSUPPORTED, "an array has " + std::to_string(array_.ndim()) +
                                          " axes; the limit is " +
                                          std::to_string(HALATION_MAX_RANK));
  }
  const int place = array_.device_type();
  if (place == nb::device::cuda::value || place == nb::device::cuda_managed::value) {
    gpu = array_.device_id();
  } else if (place != nb::device::cpu::value && place != nb::device::cuda_host::value) {
    throw nb::type_error("the array is neither on the CPU nor on CUDA");
  }
  data = const_cast<void*>(array_.data());
  type = is_bfloat ? HALATION_BF16 : element_type(array_.dtype());
  device = gpu < 0 ? HALATION_CPU : HALATION_CUDA;
  rank = static_cast<int32_t>(array_.ndim());
  std::copy_n(array_.shape_ptr(), rank, shape);
  // CuPy divides a negative stride's bytes as if unsigned. Multiplying gives them back.
  const size_t size = halation_type_size(type);
  for (int axis = 0; axis < rank; ++axis)
    strides[axis] = static_cast<int64_t>(array_.stride(axis) * size) / static_cast<int64_t>(size);
}

std::optional<Operand> optional_operand(nb::handle exported) {
  return exported.is_none() ? std::nullopt : std::optional(Operand(exported));
}

void WithoutGil::acquire() noexcept {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // The interpreter is ending, and has told this daemon thread to exit. Unwinding from a
    // destructor would abort the process.
    while (true) pause();
  }
}

void WithoutGil::check_signals() {
  acquire();
  std::exception_ptr raised;
  if (PyErr_CheckSignals() != 0) raised = std::make_exception_ptr(nb::python_error());
  state_ = PyEval_SaveThread();
  if (raised) std::rethrow_exception(raised);
}

namespace {

// Lets Ctrl-C stop a long run of steps. What the handler raises cannot pass through the C API.
struct Interrupts {
  static int check(void* context, int64_t /*taken*/, int64_t /*most*/) {
    auto& self = *static_cast<Interrupts*>(context);
    try {
      self.released.check_signals();
    } catch (...) {
      self.raised = std::current_exception();
    }
    return self.raised ? 1 : 0;
  }

  std::exception_ptr raised;
  WithoutGil released;
};

}  // namespace

halation_status attempt(nb::handle where, const std::vector<const Operand*>& operands,
                        const Body& body) {
  Execution execution;
  nb::object workspace;
  bool waits = false;
  if (nb::isinstance<nb::int_>(where)) {
    execution.threads = thread_limit(nb::cast<int>(where));
  } else {
    require_one_gpu(operands);
    execution.cuda_stream = std::bit_cast<void*>(nb::cast<uintptr_t>(where.attr("handle")));
    waits = nb::cast<bool>(where.attr("waits"));
    check(body(execution, &execution.workspace_bytes));
    if (execution.workspace_bytes > 0) {
      // Its library frees it in the stream's order.
      workspace = where.attr("allocate")(execution.workspace_bytes);
      execution.workspace = std::bit_cast<void*>(nb::cast<uintptr_t>(workspace[0]));
    }
  }
  Interrupts interrupts;
  execution.progress = Interrupts::check;
  execution.progress_context = &interrupts;
  const halation_status status = body(execution, nullptr);
  if (interrupts.raised) std::rethrow_exception(interrupts.raised);
  if (waits) {
    execution.device = HALATION_CUDA;
    check(halation_wait(&execution));
  }
  return status;
}

}  // namespace halation::python
