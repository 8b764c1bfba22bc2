// A pipeline by its text, behind the two functions that a row needs.
#include <map>
#include <string>
#include <vector>

#include "halation/compiler.h"

namespace {

template <class Use>
halation_status with_compiled(const char* text, const Use& use) {
  static std::map<std::string, halation_compiled*, std::less<>> kept;
  auto found = kept.find(text);
  if (found == kept.end()) {
    halation_compiled* compiled = nullptr;
    if (const halation_status status = halation_compile(text, nullptr, &compiled)) return status;
    found = kept.emplace(text, compiled).first;
  }
  return use(found->second);
}

}  // namespace

extern "C" {

HALATION_API halation_status halation_formula(const char* text, const halation_view* const* inputs,
                                              const halation_view* const* outputs,
                                              const halation_execution* execution) {
  return with_compiled(text, [&](const halation_compiled* compiled) {
    std::vector<halation_view> found(halation_compiled_describe(compiled)->output_count);
    return halation_compiled_run_lists(compiled, inputs, outputs, nullptr, execution, found.data());
  });
}

HALATION_API halation_status halation_formula_workspace(const char* text,
                                                        const halation_view* const* inputs,
                                                        const halation_view* const* outputs,
                                                        const halation_execution* execution,
                                                        size_t* bytes) {
  return with_compiled(text, [&](const halation_compiled* compiled) {
    return halation_compiled_workspace(compiled, inputs, outputs, nullptr, execution, bytes);
  });
}

}  // extern "C"
