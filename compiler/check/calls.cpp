// A stage that is a whole array: another's copy, or a result of a pipeline that is called.
//
// A callee's stages join the caller's graph, so the planner fuses them as it does any others.
#include "compiler/check/file_checker.h"
#include "compiler/check/stages.h"

namespace halation::compiler {
namespace {

using enum Syntax::Form;

// The inputs and then the params, which a call may give by place, and then the consts.
std::pair<std::vector<const Declaration*>, size_t> parameters_of(const File& callee) {
  using Form = Declaration::Form;
  std::vector<const Declaration*> all;
  size_t by_place = 0;
  for (const Form form : {Form::input, Form::param, Form::constant}) {
    by_place = all.size();
    for (const Declaration& declaration : callee.declarations) {
      if (declaration.form == form) all.push_back(&declaration);
    }
  }
  return {all, by_place};
}

}  // namespace

bool FileChecker::gives_arrays(const Declaration& declaration) const {
  if (!declaration.value || declaration.along || declaration.option || !declaration.keys.empty())
    return false;
  const Syntax& value = *declaration.value;
  if (value.form == call) return scope_.pipelines.contains(value.text);
  const Symbol* const array = scope_.find(value.text, Symbol::Form::array);
  return value.form == name && array != nullptr && !graph_.arrays[array->id].axes.empty();
}

int FileChecker::copy_of(int array, const Syntax& word, std::optional<halation_type> type) {
  const std::string hidden = '.' + word.text;
  Declaration copy{Declaration::Form::stage, word};
  const std::vector<int> axes = graph_.arrays[array].axes;
  for (const int axis : axes) {
    copy.axes.push_back({name, text_of(hidden, '.', axis), word.span});
    scope_.symbols[copy.axes.back().text] = {Symbol::Form::axis, axis};
  }
  scope_.symbols[hidden] = {.form = Symbol::Form::array,
                            .id = array,
                            .borders = {std::vector(axes.size(), HALATION_BORDER_EDGE)}};
  copy.value = {index, hidden, word.span, copy.axes};
  const int id = define_stage(scope_, axes_, copy, type, {});
  for (const Syntax& axis : copy.axes) scope_.symbols.erase(axis.text);
  return id;
}

Arguments FileChecker::arguments_of(const Syntax& formula, const File& callee,
                                    const std::string& stage) {
  const auto [parameters, by_place] = parameters_of(callee);
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Declaration* parameter : parameters) names.push_back(parameter->name.text);
  Arguments arguments;
  for (size_t place = 0; const Syntax& part : formula.parts) {
    const bool is_named = part.form == labelled;
    const size_t position =
        is_named ? std::ranges::find(names, part.text) - names.begin() : place++;
    if (position >= (is_named ? names.size() : by_place)) {
      names.resize(by_place);
      reject(part.span, formula.text, " has no ", is_named ? "'" + part.text + "'" : "more",
             suggestion(part.text, is_named ? names : std::vector<std::string>(),
                        "; it takes " + (names.empty() ? "nothing" : joined(names))));
    }
    const std::string& own = names[position];
    const Syntax& value = is_named ? part.parts[0] : part;
    if (arguments.arrays.contains(own) || arguments.numbers.contains(own))
      reject(part.span, "'", own, "' is given twice; remove one");
    if (parameters[position]->form != Declaration::Form::input) {
      const Region region{text_of(scope_.prefix, stage, '/', own)};
      arguments.numbers.emplace(own, Given{Formulas(scope_, region).value(value), value.span});
      continue;
    }
    const std::vector<int> arrays = arrays_of(value, text_of(stage, '/', own));
    if (arrays.size() > 1)
      reject(value.span, "this gives ", arrays.size(), " arrays; name them on a line of their own");
    arguments.arrays[own] = {arrays[0], value.span};
  }
  return arguments;
}

std::vector<int> FileChecker::arrays_of(const Syntax& formula, const std::string& stage) {
  if (formula.form == name) return {Formulas(scope_).array_named(formula).id};
  if (formula.form != call || !scope_.pipelines.contains(formula.text))
    reject(formula.span, "an input takes a whole array; make this a stage, and give its name");
  const size_t file = scope_.pipelines.at(formula.text);
  Arguments arguments = arguments_of(formula, scope_.whole.files[file], stage);
  return called_from(formula.span, [&] {
    return FileChecker(scope_.whole, file, scope_.prefix + stage + '/', std::move(arguments))
        .check();
  });
}

void FileChecker::add_results(const Declaration& declaration) {
  const Syntax formula = declaration.value.value_or(declaration.name);
  std::vector<Declaration> heads = declaration.body;
  heads.insert(heads.begin(), declaration);
  const size_t first_new_axis = graph_.axes.size();
  const std::vector<int> results = arrays_of(formula, declaration.name.text);
  if (results.size() != heads.size()) {
    reject(formula.span, "this gives ", results.size(), results.size() == 1 ? " array" : " arrays",
           "; put as many names before the '=', with commas between");
  }
  // All are copied if any is, which keeps the outputs in their order.
  const bool copies = formula.form == name ||
                      std::ranges::any_of(heads, [](const auto& head) { return !!head.type; });
  for (size_t place = 0; place < heads.size(); ++place) {
    Declaration& head = heads[place];
    head.borders = declaration.borders;
    if (std::ranges::count(head.borders, "interior", &Syntax::text) > 0)
      reject(head.name.span, "interior is for a stage with a formula of its own; remove it");
    const int id =
        copies ? copy_of(results[place], head.name, declared_type(scope_, head)) : results[place];
    Array& array = graph_.arrays[id];
    if (!head.axes.empty() && head.axes.size() != array.axes.size()) {
      reject(head.name.span, "this has ", array.axes.size(),
             array.axes.size() == 1 ? " axis" : " axes", "; name them all, or leave them out");
    }
    for (size_t position = 0; position < head.axes.size(); ++position) {
      const Syntax& word = head.axes[position];
      const auto axis = static_cast<size_t>(axes_.match(word, array.axes[position]));
      if (axis >= first_new_axis) graph_.axes[axis].name = word.text;
    }
    const std::string before = array.name;
    for (Array& own : graph_.arrays) {
      if (own.stage_name() == before)
        own.name.replace(0, before.size(), scope_.prefix + head.name.text);
    }
    finish_stage(head, id);
  }
  // A result is one stage, which the callee has counted.
  if (!copies) scope_.whole.stages -= heads.size();
}

}  // namespace halation::compiler
