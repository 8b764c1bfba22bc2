#include "compiler/driver/kernels.h"
#include "generators/pipeline/schedule.h"
#include "schedules/passes/promises.h"
#include "schedules/passes/remainder.h"
#include "schedules/passes/shifts.h"

namespace halation::compiler {
namespace {

// Lowering has dropped the assertions by now, so this adds only those of the code generator.
Halide::Module with_allocations_checked(const Halide::Module& module) {
  Halide::Module checked(module.name(), module.target().without_feature(Halide::Target::NoAsserts));
  checked.set_any_strict_float(module.any_strict_float());
  for (const auto& buffer : module.buffers()) checked.append(buffer);
  for (const auto& function : module.functions()) checked.append(function);
  return checked;
}

}  // namespace

void halation_compile_kernel(const KernelJob& job, const std::string& target,
                             const std::filesystem::path& stem, bool listings) try {
  using Halide::OutputFileType;
  const generators::pipeline::Kernel kernel(job.plan->graph, *job.step, job.variant);
  // The runtime has checked all that Halide would. 64-bit offsets cost CUDA its 16-byte accesses,
  // and the CPU its interleaving stores.
  Halide::Target features(target +
                          "-strict_float-no_asserts-no_runtime-no_bounds_query-user_context");
  features.set_feature(
      Halide::Target::LargeBuffers,
      !kernel.is_interior() || (!kernel.on_cuda() && !kernel.result().interleaved));
  std::map<OutputFileType, std::string> files{{OutputFileType::object, stem.string() + ".o"}};
  if (listings) {
    files[OutputFileType::stmt] = stem.string() + ".stmt";
    files[kernel.on_cuda() ? OutputFileType::device_code : OutputFileType::assembly] =
        stem.string() + (kernel.on_cuda() ? ".ptx" : ".s");
  }
  Halide::Pipeline scheduled = kernel.on_cuda()
                                   ? generators::pipeline::schedule_cuda(kernel)
                                   : generators::pipeline::schedule_cpu(kernel, features);
  generators::keep_promises(scheduled);
  generators::lower_remainders(scheduled, features);
  generators::bound_shifts(scheduled);
  const Halide::Module module = scheduled.compile_to_module(kernel.arguments, job.symbol, features);
  (kernel.on_cuda() ? module : with_allocations_checked(module)).compile(files);
  // Halide does these without a word where a schedule fails it, and our runtime could do neither.
  const std::vector<char> object =
      Halide::Internal::read_entire_file(files[OutputFileType::object]);
  for (const char* function : {"halide_device_malloc", "halide_copy_to_host"}) {
    if (std::string_view(object.data(), object.size()).find(function) != std::string_view::npos) {
      throw std::runtime_error(job.symbol + " calls " + function);
    }
  }
} catch (const Halide::Error& error) {
  throw std::runtime_error(error.what());
}

}  // namespace halation::compiler
