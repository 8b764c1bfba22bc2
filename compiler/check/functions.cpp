// A call of a function is its formula, which sees its arguments and the file's own names.
#include <utility>

#include "compiler/check/formulas.h"

namespace halation::compiler {

Formulas::Local Formulas::argument(const Syntax& syntax) {
  if (syntax.form == Syntax::Form::name) {
    if (const auto local = locals_.find(syntax.text); local != locals_.end()) return local->second;
    if (const Symbol* array = scope_->find(syntax.text, Symbol::Form::array))
      return {.array = array};
    if (const Symbol* axis = scope_->find(syntax.text, Symbol::Form::axis))
      return {.axis = axis->id};
  }
  const int beside = std::exchange(height_, 0);
  // Only the formula that takes a quotient of integers decides whether it is a float.
  Local local{value_for(syntax, HALATION_I64)};
  local.height = std::exchange(height_, beside);
  return local;
}

Typed Formulas::applied(const Syntax& call, const Declaration& function) {
  const std::vector<Syntax>& names = function.axes;
  const auto refuse = [&](Span span, const std::string& cause) {
    reject(span, cause, "; write ", call.text, '(',
           joined(names, ", ", [](const Syntax& name) { return name.text; }), ')');
  };
  if (call.parts.size() != names.size()) {
    refuse(call.span, text_of(call.text, " takes ", names.size(),
                              names.size() == 1 ? " argument" : " arguments"));
  }
  std::map<std::string, Local> arguments;
  for (size_t place = 0; const Syntax& part : call.parts) {
    const bool is_named = part.form == Syntax::Form::labelled;
    const std::string& name = is_named ? part.text : names[place++].text;
    if (std::ranges::count(names, name, &Syntax::text) == 0)
      refuse(part.span, call.text + " has no '" + name + "'");
    if (!arguments.emplace(name, argument(is_named ? part.parts[0] : part)).second)
      refuse(part.span, "'" + name + "' is given twice");
  }
  // `...` cannot be an argument, and means what it does at the call.
  for (const auto& local : locals_) {
    if (local.first.starts_with('.')) arguments.insert(local);
  }
  std::swap(locals_, arguments);
  Typed result = called_from(
      call.span, [&] { return value_for(function.value ? *function.value : call, HALATION_I64); });
  std::swap(locals_, arguments);
  return result;
}

}  // namespace halation::compiler
