#include "compiler/driver/header_text.h"

#include <cmath>
#include <regex>

#include "compiler/planner/explain.h"

namespace halation::compiler {
namespace {

// C's and C++'s keywords, and the macros that are not in capitals.
constexpr std::string_view reserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl complex concept const const_cast consteval"
    " constexpr constinit continue decltype default delete do double dynamic_cast else enum errno"
    " explicit export extern false float for friend goto if inline int linux long mutable namespace"
    " new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast"
    " struct switch template this thread_local throw true try typedef typeid typename typeof union"
    " unix unsigned using virtual void volatile wchar_t while xor xor_eq NULL NAN INFINITY EOF ";

constexpr std::string_view pattern =
    R"(/* Written by halation-pipe. @NAME@.notices.txt has the licences of what the library holds.
 *
@TYPES@ *
 * An output that is NULL, or an empty halation::View, is left out with the work that it alone needs.
 */
#ifndef HALATION_PIPELINE_@NAME@_H
#define HALATION_PIPELINE_@NAME@_H

#include <math.h>

#include "halation/pipeline.h"

#ifdef __cplusplus
extern "C" {
#endif

extern const halation_pipeline halation_pipeline_@NAME@_program;

typedef struct @NAME@_params {
@MEMBERS@} @NAME@_params;

static inline @NAME@_params @NAME@_defaults(void) {
  const @NAME@_params params = {@DEFAULTS@};
  return params;
}

/* `params` and `execution` may be NULL, for the defaults. */
static inline halation_status @NAME@_run(
    @INPUTS@@OUTPUTS@, const @NAME@_params* params, const halation_execution* execution) {
  const halation_view* inputs[] = {@INPUT_NAMES@};
  const halation_view* outputs[] = {@OUTPUT_NAMES@};
  const @NAME@_params given = params != NULL ? *params : @NAME@_defaults();
  const void* values[] = {@VALUES@};
  return halation_pipeline_run(&halation_pipeline_@NAME@_program, inputs, outputs, values, execution);
}

/* The scratch memory that the same views need. */
static inline halation_status @NAME@_workspace(
    @INPUTS@@OUTPUTS@, const halation_execution* execution, size_t* bytes) {
  const halation_view* inputs[] = {@INPUT_NAMES@};
  const halation_view* outputs[] = {@OUTPUT_NAMES@};
  return halation_pipeline_workspace(&halation_pipeline_@NAME@_program, inputs, outputs, execution, bytes);
}

/* Makes each output a dense view of the right type and shape, with no data. */
static inline halation_status @NAME@_shapes(@INPUTS@@SHAPES@) {
  const halation_view* inputs[] = {@INPUT_NAMES@};
  halation_view* outputs[] = {@OUTPUT_NAMES@};
  return halation_pipeline_shapes(&halation_pipeline_@NAME@_program, inputs, outputs);
}

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && __cplusplus >= 201703L
#include "halation/core.hpp"

namespace halation::pipelines {

inline void @FUNCTION@(
    @VIEWS@, const ::@NAME@_params& params = ::@NAME@_defaults(), const halation::Execution& execution = {}) {
  halation::check(::@NAME@_run(@ADDRESSES@, &params, &execution));
}

}  // namespace halation::pipelines
#endif

#endif
)";

std::string unreserved(const std::string& name) {
  return reserved.find(' ' + name + ' ') == std::string_view::npos ? name : name + '_';
}

std::string c_type(halation_type type) {
  if (!is_integer(type)) return type == HALATION_F32 ? "float" : "double";
  return text_of(range_of(type).low < 0 ? "int" : "uint", 8 * contract::type_size(type), "_t");
}

std::string literal(const Param& param) {
  if (param.initial == nullptr) return "0";
  const Wide whole = param.initial->range.low;
  if (param.initial->is_integer()) {
    return whole == INT64_MIN ? "INT64_MIN" : decimal(whole) + (whole > INT64_MAX ? "u" : "");
  }
  const double real = param.initial->real;
  if (!std::isfinite(real)) return std::isnan(real) ? "NAN" : real > 0 ? "INFINITY" : "-INFINITY";
  std::ostringstream digits;
  digits.precision(param.type == HALATION_F32 ? 9 : 17);
  digits << std::showpoint << real << (param.type == HALATION_F32 ? "f" : "");
  return digits.str();
}

}  // namespace

std::string identifier(std::string_view text) {
  std::string name = std::regex_replace(std::string(text), std::regex("[^A-Za-z0-9_]+"), "_");
  return name.empty() || std::isalpha(name[0]) == 0 ? "pipeline_" + name : name;
}

std::string name_probe_text(const std::string& name, const Graph& graph) {
  std::string text;
  for (const char* header :
       {"assert", "ctype",   "errno",  "fenv",   "float",  "inttypes", "limits", "locale",
        "math",   "pthread", "setjmp", "signal", "stdarg", "stddef",   "stdint", "stdio",
        "stdlib", "string",  "time",   "unistd", "wchar",  "wctype"}) {
    text += text_of("#include <", header, ".h>\n");
  }
  text +=
      text_of("#ifdef ", unreserved(name), "\n#error ", name_clash_mark, "the pipeline\n#endif\n");
  // A macro that takes arguments does a member no harm.
  for (const Param& param : graph.params) {
    const std::string member = unreserved(param.name);
    text +=
        text_of("#line 1 \"", name_clash_mark, "param ", param.name, "\"\nstruct halation_of_",
                member, " { int ", member, "; } halation_", member, " = {.", member, " = 0};\n");
  }
  return text;
}

std::string header_text(const std::string& name, const Graph& graph) {
  std::vector<std::string> inputs, outputs;
  for (const int id : graph.inputs()) inputs.push_back("in_" + graph.arrays[id].name);
  for (const int id : graph.outputs()) outputs.push_back("out_" + graph.arrays[id].name);
  std::vector<std::string> all = inputs;
  all.insert(all.end(), outputs.begin(), outputs.end());
  const auto each = [](const std::vector<std::string>& names, const std::string& before) {
    return joined(names, ", ", [&](const std::string& own) { return before + own; });
  };
  // C has no empty struct.
  std::vector<Param> params = graph.params;
  if (params.empty()) params.push_back({"unused", HALATION_U8});
  std::string types;
  std::istringstream lines(describe_types(graph));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("stage")) types += " *   " + line + '\n';
  }
  const std::map<std::string, std::string, std::less<>> fields{
      {"NAME", name},
      {"FUNCTION", unreserved(name)},
      {"TYPES", types},
      {"MEMBERS", joined(params, "",
                         [](const Param& param) {
                           return text_of("  ", c_type(param.type), ' ', unreserved(param.name),
                                          ";\n");
                         })},
      {"DEFAULTS", joined(params, ", ", literal)},
      {"VALUES",
       joined(params, ", ", [](const Param& param) { return "&given." + unreserved(param.name); })},
      {"INPUTS", inputs.empty() ? "" : each(inputs, "const halation_view* ") + ", "},
      {"OUTPUTS", each(outputs, "const halation_view* ")},
      {"SHAPES", each(outputs, "halation_view* ")},
      {"INPUT_NAMES", inputs.empty() ? "NULL" : joined(inputs)},
      {"OUTPUT_NAMES", joined(outputs)},
      {"VIEWS", each(all, "const halation::View& ")},
      {"ADDRESSES", each(all, "&")}};

  std::string text;
  std::istringstream parts{std::string(pattern)};
  for (bool is_field = false; true; is_field = !is_field) {
    std::string part;
    if (!std::getline(parts, part, '@')) return text;
    text += is_field ? fields.at(part) : part;
  }
}

}  // namespace halation::compiler
