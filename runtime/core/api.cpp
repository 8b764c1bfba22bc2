// The functions of core.h that belong to no other file.
#include "halation/core.h"
#include "runtime/core/call.h"
#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/cuda_device.h"
#include "runtime/platform/thread_pool.h"

namespace halation::detail {
namespace {

void checked_copy(const halation_view* input, const halation_view* output,
                  const halation_execution* execution, size_t* workspace_query) {
  const View from = checked_input(input, "input", Numbers::complex);
  const View to = checked_output(output, "output", Numbers::complex);
  if (is_complex(from.type) && !is_complex(to.type)) {
    refuse("input is ", halation_type_name(from.type), " and output is ",
           halation_type_name(to.type), ", which would lose the imaginary parts");
  }
  require_same_shape(to, "output", from, "input");
  run_call(execution, {{"input", from}, {"output", to}}, workspace_query, [&](Call& call) {
    const View source = call.input(from);
    copy(call.launcher(), source, call.output(to));
  });
}

}  // namespace
}  // namespace halation::detail

using namespace halation::detail;

const char* halation_version(void) {
  return HALATION_VERSION;
}

int32_t halation_default_threads(void) {
  int threads = 1;
  guarded([&] { threads = default_threads(); });
  return threads;
}

halation_isa halation_best_isa(void) {
  return static_cast<halation_isa>(HALATION_ISA_BASELINE + static_cast<int>(best_isa()));
}

halation_status halation_check_cuda(void) {
  return guarded([] { cuda::first_usable_device(); });
}

halation_status halation_copy(const halation_view* input, const halation_view* output,
                              const halation_execution* execution) {
  return guarded([&] { checked_copy(input, output, execution, nullptr); });
}

halation_status halation_copy_workspace(const halation_view* input, const halation_view* output,
                                        const halation_execution* execution, size_t* bytes) {
  return guarded([&] { checked_copy(input, output, execution, &required(bytes, "bytes")); });
}
