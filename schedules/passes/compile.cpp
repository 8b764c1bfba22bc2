#include "generators/common/compile.h"

#include "schedules/passes/promises.h"
#include "schedules/passes/remainder.h"
#include "schedules/passes/shifts.h"

namespace halation::generators {

using namespace Halide;

namespace {

// Lowering has dropped the assertions by now, so this adds only those of the code generator.
Module with_allocations_checked(const Module& module) {
  Module checked(module.name(), module.target().without_feature(Target::NoAsserts));
  checked.set_any_strict_float(module.any_strict_float());
  for (const auto& buffer : module.buffers()) checked.append(buffer);
  for (const auto& function : module.functions()) checked.append(function);
  return checked;
}

}  // namespace

void compile_kernel(Pipeline pipeline, const std::vector<Halide::Argument>& arguments,
                    const Target& target, const std::filesystem::path& stem, bool listings) {
  const bool on_gpu = target.has_gpu_feature();
  std::map<OutputFileType, std::string> files{{OutputFileType::object, stem.string() + ".o"}};
  if (listings) {
    files[OutputFileType::stmt] = stem.string() + ".stmt";
    files[on_gpu ? OutputFileType::device_code : OutputFileType::assembly] =
        stem.string() + (on_gpu ? ".ptx" : ".s");
  }
  keep_promises(pipeline);
  lower_remainders(pipeline, target);
  bound_shifts(pipeline);
  const Module module = pipeline.compile_to_module(arguments, stem.filename(), target);
  (on_gpu ? module : with_allocations_checked(module)).compile(files);

  // Halide does these without a word where a schedule fails it, and our runtime could do neither.
  const std::vector<char> object = Internal::read_entire_file(files[OutputFileType::object]);
  for (const char* function : {"halide_device_malloc", "halide_copy_to_host"}) {
    if (std::string_view(object.data(), object.size()).find(function) != std::string_view::npos) {
      throw std::runtime_error(module.name() + " calls " + function);
    }
  }
}

}  // namespace halation::generators
