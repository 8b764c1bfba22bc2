// halation-lower: compiles the kernels that its arguments ask for. Only the compiler runs it.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <iostream>

#include "compiler/ir/request.h"
#include "generators/common/compile.h"
#include "generators/pipeline/intrinsics.h"
#include "generators/pipeline/lower.h"

namespace halation::generators::pipeline {
namespace {

void compile(const compiler::Plan& plan, const compiler::KernelRequest& request, bool listings) {
  const Kernel kernel(plan.graph, plan.steps[request.step], request.variant);
  // The runtime has checked all that Halide would. 64-bit offsets cost CUDA its 16-byte accesses,
  // and the CPU its interleaving stores.
  Halide::Target target(request.target +
                        "-strict_float-no_asserts-no_runtime-no_bounds_query-user_context");
  const bool is_interleaved = kernel.graph.interleaved.contains(kernel.step.writes[0]);
  target.set_feature(Halide::Target::LargeBuffers,
                     !kernel.is_interior() || (!kernel.on_cuda() && !is_interleaved));

  std::visit(
      [&]<class T>(const T& step) {
        if constexpr (compiler::KernelKind<T> || std::is_same_v<T, compiler::Last>) {
          const Halide::Pipeline pipeline = lower(kernel, target, step);
          expand_functions(pipeline, target);
          compile_kernel(pipeline, kernel.arguments, target, request.stem, listings);
        }
      },
      kernel.result().definition);
}

// A kernel may take minutes, which would be wasted on a compiler that was killed.
void end_with_parent() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void wait_for_one() {
  int status = 0;
  if (wait(&status) < 0) throw std::system_error(errno, std::generic_category(), "wait");
  if (status != 0)
    throw std::runtime_error(WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "a kernel failed");
}

// Each kernel has a process of its own, as Halide's names depend on all that it has compiled.
void answer(const compiler::Request& request) {
  int running = 0;
  for (const compiler::KernelRequest& kernel : request.kernels) {
    for (; running >= std::max(request.processes, 1); --running) wait_for_one();
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
    ++running;
    if (child > 0) continue;
    end_with_parent();
    compile(request.plan, kernel, request.listings);
    _exit(0);
  }
  for (; running > 0; --running) wait_for_one();
}

}  // namespace
}  // namespace halation::generators::pipeline

int main(int argc, char** argv) try {
  halation::generators::pipeline::end_with_parent();
  // A caller that ignores its children's ends would pass that on.
  std::signal(SIGCHLD, SIG_DFL);
  halation::generators::pipeline::answer(halation::compiler::read_request({argv + 1, argv + argc}));
  return 0;
} catch (const Halide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
