// halation-lower: compiles the one kernel that its arguments ask for. Only the compiler runs it.
#include <sys/prctl.h>

#include <csignal>
#include <iostream>

#include "compiler/ir/request.h"
#include "generators/common/compile.h"
#include "generators/pipeline/lower.h"

namespace halation::generators::pipeline {
namespace {

void answer(const compiler::KernelRequest& request) {
  const Kernel kernel(request.plan.graph, request.plan.steps[request.step], request.variant);
  // The runtime has checked all that Halide would. 64-bit offsets cost CUDA its 16-byte accesses,
  // and the CPU its interleaving stores.
  Halide::Target target(request.target +
                        "-strict_float-no_asserts-no_runtime-no_bounds_query-user_context");
  const bool is_interleaved = kernel.graph.interleaved.contains(kernel.step.writes[0]);
  target.set_feature(Halide::Target::LargeBuffers,
                     !kernel.is_interior() || (!kernel.on_cuda() && !is_interleaved));

  std::visit(
      [&]<class T>(const T& step) {
        if constexpr (compiler::StepKind<T>) {
          compile_kernel(lower(kernel, target, step), kernel.arguments, target, request.stem,
                         request.listings);
        }
      },
      kernel.result().definition);
}

}  // namespace
}  // namespace halation::generators::pipeline

int main(int argc, char** argv) try {
  // A kernel may take minutes, which would be wasted on a compiler that was killed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  halation::generators::pipeline::answer(halation::compiler::read_request({argv + 1, argv + argc}));
  return 0;
} catch (const Halide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
