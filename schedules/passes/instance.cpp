#include "generators/common/instance.h"

#include "generators/common/schedule.h"

namespace halation::generators {

using namespace Halide;

namespace {

// Of the Generator that is running. A Pipeline has no place for it.
int register_cap = 0;

}  // namespace

void cap_registers(int count) {
  register_cap = count;
}

Instance instantiate(const std::vector<std::string>& words) {
  GeneratorParamsMap parameters;
  for (size_t index = 1; index < words.size(); ++index) {
    const size_t sign = words[index].find('=');
    parameters[words[index].substr(0, sign)] = words[index].substr(sign + 1);
  }
  const Target target(parameters.at("target"));
  parameters.erase("target");
  const auto generator = Internal::GeneratorRegistry::create(words.at(0), GeneratorContext(target));
  if (!generator) throw std::runtime_error("there is no Generator called " + words[0]);
  generator->set_generatorparam_values(parameters);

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

int run_halide_command(int argc, char** argv) {
  return Internal::generate_filter_main(argc, argv);
}

}  // namespace halation::generators
