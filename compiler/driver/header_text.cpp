#include "compiler/driver/header_text.h"

#include <algorithm>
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

@LENGTHS@/* `params` and `execution` may be NULL, for the defaults. */
static inline halation_status @NAME@_run(
    @INPUTS@@OUTPUTS@, const @NAME@_params* params, const halation_execution* execution@TAKES_LENGTHS@) {
  const halation_view* inputs[] = {@INPUT_NAMES@};
  const halation_view* outputs[] = {@OUTPUT_NAMES@};
@VALUES@@RUN@}

/* The scratch memory that the same views need. */
static inline halation_status @NAME@_workspace(
    @INPUTS@@OUTPUTS@@TAKES_SIZES@, const halation_execution* execution, size_t* bytes) {
  const halation_view* inputs[] = {@INPUT_NAMES@};
  const halation_view* outputs[] = {@OUTPUT_NAMES@};
@SIZE_VALUES@  return halation_pipeline_workspace(&halation_pipeline_@NAME@_program, inputs, outputs, @SIZES@, execution, bytes);
}

/* Makes each output a dense view of the right type and shape, with no data. */
static inline halation_status @NAME@_shapes(@INPUTS@@SHAPES@@TAKES_SIZES@) {
  const halation_view* inputs[] = {@INPUT_NAMES@};
  halation_view* outputs[] = {@OUTPUT_NAMES@};
@SIZE_VALUES@  return halation_pipeline_shapes(&halation_pipeline_@NAME@_program, inputs, outputs, @SIZES@);
}

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && __cplusplus >= 201703L
#include "halation/core.hpp"

namespace halation::pipelines {

inline @RESULT@ @FUNCTION@(
    @VIEWS@, const ::@NAME@_params& params = ::@NAME@_defaults(), const halation::Execution& execution = {}) {
@CALL@}

}  // namespace halation::pipelines
#endif

#endif
)";

// What the pattern has in place of a plain run, where an output is a list.
constexpr std::string_view lengths_pattern =
    R"(/* How much of each list a run has filled. Its view must have room for its limit. */
typedef struct @NAME@_lengths {
@LENGTH_MEMBERS@} @NAME@_lengths;

)";

constexpr std::string_view lists_pattern = R"(  halation_view found[@OUTPUT_COUNT@];
  halation_status status;
  memset(found, 0, sizeof found);
  status = halation_pipeline_run_lists(&halation_pipeline_@NAME@_program, inputs, outputs, values, execution,
                                       lengths != NULL ? found : NULL);
  if (lengths == NULL) return status;
@LENGTH_VALUES@  return status;
)";

using Fields = std::map<std::string, std::string, std::less<>>;

std::string filled(std::string_view form, const Fields& fields) {
  std::string text;
  std::istringstream parts{std::string(form)};
  for (bool is_field = false; true; is_field = !is_field) {
    std::string part;
    if (!std::getline(parts, part, '@')) return text;
    text += is_field ? fields.at(part) : part;
  }
}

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

// A member for each listed axis of an output, which is named after the axis too if there are
// several.
void add_lists(const Graph& graph, Fields& fields) {
  std::string &members = fields["LENGTH_MEMBERS"], &values = fields["LENGTH_VALUES"];
  const auto is_listed = [&](int axis) { return graph.is_listed(axis); };
  for (size_t output = 0; const int id : graph.outputs()) {
    const Array& array = graph.arrays[id];
    for (size_t position = 0; position < array.axes.size(); ++position) {
      if (!is_listed(array.axes[position])) continue;
      const std::string member = std::ranges::count_if(array.axes, is_listed) > 1
                                     ? text_of(array.name, '_', position)
                                     : unreserved(array.name);
      members += text_of("  int64_t ", member, ";\n");
      values += text_of("  lengths->", member, " = found[", output, "].shape[", position, "];\n");
    }
    ++output;
  }
  fields["OUTPUT_COUNT"] = text_of(graph.outputs().size());
  const auto choose = [&](const char* field, std::string_view plain, std::string_view with_lists) {
    fields[field] = filled(members.empty() ? plain : with_lists, fields);
  };
  choose("LENGTHS", "", lengths_pattern);
  choose("TAKES_LENGTHS", "", ", @NAME@_lengths* lengths");
  choose("RUN",
         "  return halation_pipeline_run(&halation_pipeline_@NAME@_program, inputs, outputs, "
         "values, execution);\n",
         lists_pattern);
  choose("RESULT", "void", "::@NAME@_lengths");
  choose("CALL", "  halation::check(::@NAME@_run(@ADDRESSES@, &params, &execution));\n",
         "  ::@NAME@_lengths lengths{};\n"
         "  halation::check(::@NAME@_run(@ADDRESSES@, &params, &execution, &lengths));\n"
         "  return lengths;\n");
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
  const std::string values = text_of(
      "  const ", name, "_params given = params != NULL ? *params : ", name, "_defaults();\n",
      "  const void* values[] = {",
      joined(params, ", ", [](const Param& param) { return "&given." + unreserved(param.name); }),
      "};\n");
  const bool is_sized = !graph.sizing_params(false).empty();
  Fields fields{{"NAME", name},
                {"FUNCTION", unreserved(name)},
                {"TYPES", types},
                {"MEMBERS", joined(params, "",
                                   [](const Param& param) {
                                     return text_of("  ", c_type(param.type), ' ',
                                                    unreserved(param.name), ";\n");
                                   })},
                {"DEFAULTS", joined(params, ", ", literal)},
                {"VALUES", values},
                {"TAKES_SIZES", is_sized ? ", const " + name + "_params* params" : ""},
                {"SIZE_VALUES", is_sized ? values : ""},
                {"SIZES", is_sized ? "values" : "NULL"},
                {"INPUTS", inputs.empty() ? "" : each(inputs, "const halation_view* ") + ", "},
                {"OUTPUTS", each(outputs, "const halation_view* ")},
                {"SHAPES", each(outputs, "halation_view* ")},
                {"INPUT_NAMES", inputs.empty() ? "NULL" : joined(inputs)},
                {"OUTPUT_NAMES", joined(outputs)},
                {"VIEWS", each(all, "const halation::View& ")},
                {"ADDRESSES", each(all, "&")}};
  add_lists(graph, fields);
  return filled(pattern, fields);
}

}  // namespace halation::compiler
