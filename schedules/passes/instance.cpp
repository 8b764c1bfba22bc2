#include "generators/common/instance.h"

#include "contract/packed_text.h"
#include "generators/common/schedule.h"

namespace halation::generators {

using namespace Halide;

namespace {

// Of the Generator that is running. A Pipeline has no place for it.
int register_cap = 0;

Internal::AbstractGeneratorPtr generator_for(const std::vector<std::string>& words) {
  GeneratorParamsMap parameters;
  for (size_t index = 1; index < words.size(); ++index) {
    const size_t sign = words[index].find('=');
    parameters[words[index].substr(0, sign)] = words[index].substr(sign + 1);
  }
  const Target target(parameters.at("target"));
  parameters.erase("target");
  auto generator = Internal::GeneratorRegistry::create(words.at(0), GeneratorContext(target));
  if (!generator) throw std::runtime_error("there is no Generator called " + words[0]);
  generator->set_generatorparam_values(parameters);
  return generator;
}

// See smaller_halves() in intrinsics.cpp.
std::string with_halves_compared(std::string ptx) {
  for (const auto& [from, to] :
       {std::pair("mul24.lo.s32", "min.f16x2"), {"mul24.lo.u32", "max.f16x2"}}) {
    ptx = Internal::replace_all(ptx, from, to);
  }
  return ptx;
}

Buffer<> packed_ptx(const Buffer<>& source, const std::string& stem) {
  const std::string ptx = with_halves_compared(static_cast<const char*>(source.data()));
  Internal::write_entire_file(stem + ".ptx", ptx.data(), ptx.size());
  const std::string packed = contract::packed_text(ptx);
  Buffer<uint8_t> bytes(static_cast<int>(packed.size()), source.name());
  std::ranges::copy(packed, bytes.data());
  return bytes;
}

}  // namespace

void cap_registers(int count) {
  register_cap = count;
}

Instance instantiate(const std::vector<std::string>& words) {
  const auto generator = generator_for(words);
  register_cap = 0;
  Instance instance{generator->build_pipeline(), {}, register_cap};
  for (const auto& declared : generator->arginfos()) {
    if (declared.dir != Internal::ArgInfoDirection::Input) continue;
    for (const Parameter& input : generator->input_parameter(declared.name)) {
      instance.arguments.push_back({input.name(), input.type(), input.is_buffer(), false});
    }
  }
  for (const auto& declared : generator->arginfos()) {
    if (declared.dir != Internal::ArgInfoDirection::Output) continue;
    const std::vector<Type> types = generator->output_func(declared.name).at(0).types();
    for (size_t index = 0; index < types.size(); ++index) {
      const std::string suffix = types.size() > 1 ? std::to_string(index) : "";
      instance.arguments.push_back({declared.name + suffix, types[index], true, true});
    }
  }
  return instance;
}

void write_object(const std::filesystem::path& stem, const std::vector<std::string>& words) {
  const Module built =
      generator_for(words)->build_module("halation_kernel_" + stem.filename().string());
  Module kept(built.name(), built.target());
  kept.set_any_strict_float(built.any_strict_float());
  for (const Buffer<>& buffer : built.buffers()) {
    kept.append(buffer.name().ends_with("_gpu_source_kernels") ? packed_ptx(buffer, stem) : buffer);
  }
  // Nothing reads the description of its arguments, which is as large as a small kernel.
  for (Internal::LoweredFunc function : built.functions()) {
    if (function.linkage == LinkageType::ExternalPlusMetadata) {
      function.linkage = LinkageType::ExternalPlusArgv;
    }
    kept.append(function);
  }
  kept.compile({{OutputFileType::object, stem.string() + ".o"}});
}

int run_halide_command(int argc, char** argv) {
  return Internal::generate_filter_main(argc, argv);
}

}  // namespace halation::generators
