// The C API. It is linked into the program, beside the runtime whose last error it sets.
#include "halation/compiler.h"

#include <algorithm>

#include "halation/compiler.hpp"
#include "runtime/core/options.h"

using namespace halation::compiler;
using halation::detail::fail;
using halation::detail::read_options;
using halation::detail::refuse;
using halation::detail::required;

namespace {

std::vector<halation_array_info> infos_of(const std::vector<Signature::Array>& arrays) {
  std::vector<halation_array_info> infos;
  for (const Signature::Array& array : arrays) {
    infos.push_back({array.name.c_str(), array.type, static_cast<int32_t>(array.axes.size()), {}});
    std::ranges::copy(array.axes, infos.back().axes);
  }
  return infos;
}

template <class Body>
halation_status guarded(const Body& body) {
  return halation::detail::guarded([&] {
    try {
      body();
    } catch (const SourceError& error) {
      refuse(error.what());
    } catch (const std::invalid_argument& error) {
      refuse(error.what());
    } catch (const Stopped& stopped) {
      fail(HALATION_STOPPED, stopped.what());
    }
  });
}

void pass_on(halation_status status) {
  if (status != HALATION_OK) fail(status, halation_last_error());
}

}  // namespace

struct halation_compiled {
  halation_compiled(const char* text, const halation_compile_options& options)
      : pipeline({options.name != nullptr ? options.name : "the pipeline", text},
                 {"the schedule", options.schedule != nullptr ? options.schedule : ""},
                 {{"what is given", options.given != nullptr ? options.given : ""}}) {
    if (options.should_stop != nullptr)
      limits.should_stop = [options] { return options.should_stop(options.context) != 0; };
    const Signature& signature = pipeline.signature();
    for (int axis = 0; const std::string& name : signature.axis_names)
      axes.push_back({name.c_str(), pipeline.halo(axis++).value_or(-1)});
    for (const Signature::Param& param : signature.params)
      params.push_back({param.name.c_str(), param.type, param.initial ? &*param.initial : nullptr});
    description = {axes.data(), inputs.data(), outputs.data(), params.data(),
                   axes.size(), inputs.size(), outputs.size(), params.size()};
  }

  [[nodiscard]] std::vector<const void*> or_defaults(const void* const* given) const {
    std::vector<const void*> values;
    values.reserve(params.size());
    for (const halation_param_info& param : params) {
      const void* const own = given != nullptr ? given[values.size()] : nullptr;
      values.push_back(own != nullptr ? own : param.initial);
    }
    return values;
  }

  [[nodiscard]] Code load(const halation_view* const* given, const halation_view* const* results,
                          const std::vector<const void*>& values,
                          const halation_execution* execution) const {
    std::vector<halation_view> views;
    views.reserve(inputs.size());
    for (const halation_array_info& input : inputs)
      views.push_back(required((&required(given, "inputs"))[views.size()], input.name));
    const auto settings = read_options(execution, halation_execution_defaults(), "execution");
    bool on_cuda = settings.device == HALATION_CUDA;
    for (size_t index = 0; index < outputs.size(); ++index) {
      const halation_view* const result = (&required(results, "outputs"))[index];
      on_cuda |= result != nullptr && result->device == HALATION_CUDA;
    }
    LoadOptions options{.device = on_cuda ? HALATION_CUDA : HALATION_CPU,
                        .limits = limits,
                        .params = values.data()};
    if (settings.isa > HALATION_ISA_BEST && settings.isa < options.isa)
      options.isa = static_cast<halation_isa>(settings.isa);
    return pipeline.load(views, options);
  }

  Pipeline pipeline;
  Limits limits;
  std::vector<halation_axis_info> axes;
  std::vector<halation_array_info> inputs = infos_of(pipeline.signature().inputs),
                                   outputs = infos_of(pipeline.signature().outputs);
  std::vector<halation_param_info> params;
  halation_description description{};
};

halation_status halation_compile(const char* text, const halation_compile_options* options,
                                 halation_compiled** compiled) {
  return guarded([&] {
    halation_compiled*& result = required(compiled, "compiled") = nullptr;
    result = new halation_compiled(&required(text, "text"),
                                   read_options(options, halation_compile_defaults(), "options"));
  });
}

const halation_description* halation_compiled_describe(const halation_compiled* compiled) {
  return compiled != nullptr ? &compiled->description : nullptr;
}

halation_status halation_compiled_shapes(const halation_compiled* compiled,
                                         const halation_view* const* inputs,
                                         halation_view* const* outputs, const void* const* params) {
  return guarded([&] {
    const std::vector<const void*> values = required(compiled, "compiled").or_defaults(params);
    pass_on(compiled->pipeline.shapes(inputs, outputs, values.data()));
  });
}

halation_status halation_compiled_run(const halation_compiled* compiled,
                                      const halation_view* const* inputs,
                                      const halation_view* const* outputs,
                                      const void* const* params,
                                      const halation_execution* execution) {
  return halation_compiled_run_lists(compiled, inputs, outputs, params, execution, nullptr);
}

halation_status halation_compiled_run_lists(const halation_compiled* compiled,
                                            const halation_view* const* inputs,
                                            const halation_view* const* outputs,
                                            const void* const* params,
                                            const halation_execution* execution,
                                            halation_view* found) {
  return guarded([&] {
    const std::vector<const void*> values = required(compiled, "compiled").or_defaults(params);
    const Code code = compiled->load(inputs, outputs, values, execution);
    pass_on(
        halation_pipeline_run_lists(code.get(), inputs, outputs, values.data(), execution, found));
  });
}

halation_status halation_compiled_workspace(const halation_compiled* compiled,
                                            const halation_view* const* inputs,
                                            const halation_view* const* outputs,
                                            const void* const* params,
                                            const halation_execution* execution, size_t* bytes) {
  return guarded([&] {
    const std::vector<const void*> values = required(compiled, "compiled").or_defaults(params);
    const Code code = compiled->load(inputs, outputs, values, execution);
    pass_on(
        halation_pipeline_workspace(code.get(), inputs, outputs, values.data(), execution, bytes));
  });
}

void halation_compiled_free(halation_compiled* compiled) {
  delete compiled;
}
