#include "compiler/check/file_checker.h"

#include "compiler/check/border_clause.h"
#include "compiler/check/expansion.h"
#include "compiler/check/stages.h"

namespace halation::compiler {

using Form = Declaration::Form;

FileChecker::FileChecker(Whole& whole, size_t file, std::string prefix, Arguments arguments)
    : scope_{whole, std::move(prefix)},
      file_(whole.files[file]),
      arguments_(std::move(arguments)) {}

std::vector<int> FileChecker::check() {
  if (!is_callee()) take_given();
  expand(scope_, file_.declarations, count_rest(),
         [this](Declaration declaration) { declare(std::move(declaration)); });
  for (const auto& [declaration, axes] : awaiting_borders_) set_borders(declaration, axes);
  // Stages come last, so that the file's border and every fixed extent hold for all of them.
  given_iteration_ != nullptr ? add_fed_steps(*given_iteration_) : add_stages();
  if (outputs_.empty()) {
    const auto file = static_cast<size_t>(&file_ - scope_.whole.files.data());
    reject(file_.declarations.empty() ? Span{.file = file} : file_.declarations.back().name.span,
           "nothing is an output; put 'output' before a stage");
  }
  return outputs_;
}

void FileChecker::add_stages() {
  for (const Declaration& declaration : later_) {
    if (awaits_result(declaration)) define_axes(declaration);
    if (declaration.form == Form::end) close_iteration();
    if (!iterations_.empty()) iterations_.back().body.push_back(&declaration);
    if (declaration.form == Form::iterate) open_iteration(declaration, count_of(declaration));
    if (declaration.form != Form::stage) continue;
    gives_arrays(declaration) ? add_results(declaration)
                              : finish_stage(declaration, add_stage(declaration));
  }
}

// Whether it has an extent that is made of an axis which only a stage above gives.
bool FileChecker::awaits_result(const Declaration& declaration) const {
  const auto names_one = [&](const Syntax& formula) {
    return formula.find([&](const Syntax& part) { return later_axes_.contains(part.text); }) !=
           nullptr;
  };
  if (declaration.form == Form::axis) return declaration.value && names_one(*declaration.value);
  return declaration.form == Form::stage &&
         std::ranges::any_of(declaration.axes, [&](const Syntax& axis) {
           return std::ranges::any_of(axis.parts, names_one);
         });
}

void FileChecker::define_axes(const Declaration& declaration) {
  if (declaration.form == Form::axis && declaration.value)
    axes_.define(declaration.name, *declaration.value);
  for (const Syntax& axis : declaration.axes) {
    if (!axis.parts.empty()) axes_.define(axis, axis.parts[0]);
  }
}

void FileChecker::declare(Declaration declaration) {
  const Syntax& name = declaration.name;
  const bool is_later = awaits_result(declaration);
  if (!is_later) define_axes(declaration);
  const auto number = arguments_.numbers.find(name.text);
  const std::optional<Given> given =
      number != arguments_.numbers.end() ? std::optional(number->second) : std::nullopt;
  switch (declaration.form) {
    case Form::input:
      require_room(++inputs_, limits::inputs, "inputs", name.span);
      return is_callee() ? bind_input(declaration) : declare_input(declaration);
    case Form::param:
      return is_callee() ? bind_param(scope_, declaration, given)
                         : declare_param(scope_, declaration);
    case Form::constant:
      if (const int table = declare_constant(scope_, declaration, given); table != none)
        awaiting_borders_.emplace_back(declaration, graph_.arrays[table].axes);
      return;
    case Form::border:
      if (file_border_) {
        reject(name.span, "the file has a border already; list the axes in one, as in border y: ",
               "edge, x: wrap, or put it in a stage's own declaration");
      }
      file_border_ = declaration.borders;
      return;
    case Form::function: return declare_function(declaration);
    case Form::use: scope_.pipelines[name.text] = file_.uses.at(name.text); return;
    case Form::repeat: return;
    case Form::iterate:
      for (const Syntax& state : declaration.keys) {
        require_room(++scope_.whole.stages, limits::stages, "stages", state.span);
        scope_.add(state, {Symbol::Form::later});
      }
      break;
    case Form::next:
    case Form::until:
    case Form::end: break;
    case Form::axis:
      if (!is_later) return;
      later_axes_.insert(name.text);
      break;
    case Form::stage: {
      const auto add = [&](const Declaration& stage) {
        require_room(++scope_.whole.stages, limits::stages, "stages", stage.name.span);
        scope_.add(stage.name, {Symbol::Form::later});
        const bool gives_axes =
            declaration.value &&
            (declaration.option || is_later || declaration.value->form == Syntax::Form::name ||
             declaration.value->form == Syntax::Form::call);
        for (const Syntax& axis : stage.axes) {
          if (gives_axes && !scope_.symbols.contains(axis.text)) later_axes_.insert(axis.text);
        }
      };
      add(declaration);
      std::ranges::for_each(declaration.body, add);
    }
  }
  later_.push_back(std::move(declaration));
}

void FileChecker::declare_function(const Declaration& declaration) {
  const Syntax& name = declaration.name;
  if (file_.uses.contains(name.text) || !scope_.functions.emplace(name.text, declaration).second)
    reject(name.span, "there is a function '", name.text, "' already; choose another name");
  for (std::set<std::string> seen; const Syntax& argument : declaration.axes) {
    if (!seen.insert(argument.text).second)
      reject(argument.span, "'", argument.text, "' is named twice; rename one");
  }
  for (const auto& [caller, function] : scope_.functions) {
    const auto calls_it = [&](const Syntax& part) {
      return part.form == Syntax::Form::call && part.text == name.text;
    };
    if (!function.value || function.value->find(calls_it) == nullptr) continue;
    reject(function.name.span, "'", caller, "' calls ",
           caller == name.text ? "itself" : "'" + name.text + "', which is below it",
           "; there is no recursion, so a function calls only those above it");
  }
}

void FileChecker::set_borders(const Declaration& declaration, const std::vector<int>& axes) {
  Symbol& symbol = scope_.symbols.at(declaration.name.text);
  symbol.borders = borders_of(scope_, graph_.arrays[symbol.id], axes,
                              file_border_.value_or(std::vector<Syntax>()), declaration);
}

int FileChecker::add_stage(const Declaration& declaration) {
  if (!declaration.body.empty()) {
    reject(declaration.body[0].name.span, "only a pipeline gives several stages at once; put each ",
           "on a line of its own");
  }
  return define_stage(scope_, axes_, declaration, declared_type(scope_, declaration),
                      file_border_.value_or(std::vector<Syntax>()));
}

void FileChecker::finish_stage(const Declaration& declaration, int array) {
  scope_.symbols[declaration.name.text] = {Symbol::Form::array, array};
  std::vector<int> axes = graph_.arrays[array].axes;
  for (size_t position = 0; position < declaration.axes.size(); ++position)
    axes[position] = scope_.symbols.at(declaration.axes[position].text).id;
  set_borders(declaration, axes);
  if (declaration.output) outputs_.push_back(array);
}

}  // namespace halation::compiler
