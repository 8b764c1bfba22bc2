// Stands in for the pipeline compiler's module, and asks the real one for OpenCL in place of CUDA.
#include <dlfcn.h>

#include <regex>

#include "compiler/driver/kernels.h"

namespace halation::compiler {

void halation_compile_kernel(const KernelJob& job, const std::string& target,
                             const std::filesystem::path& stem, bool listings) {
  const auto compile = reinterpret_cast<decltype(&halation_compile_kernel)>(
      dlsym(dlopen(REAL_MODULE, RTLD_LAZY), "halation_compile_kernel"));
  compile(job, std::regex_replace(target, std::regex(CUDA_FEATURES), OPENCL_FEATURES), stem,
          listings);
}

}  // namespace halation::compiler
