// A file's inputs: the pipeline's own, or a callee's names for its caller's arrays.
#include "compiler/check/file_checker.h"
#include "compiler/check/formulas.h"
#include "contract/elements.h"

namespace halation::compiler {
namespace {

using Form = Declaration::Form;

bool has_rest(const Declaration& input) {
  return std::ranges::count(input.axes, Syntax::Form::rest, &Syntax::form) > 0;
}

// Whether the type holds every value of the array. Floats with no type of their own give way.
bool holds(const Whole& whole, halation_type type, int id) {
  const Array& array = whole.graph.arrays[id];
  if (is_integer(type))
    return is_integer(array.type) && array.parts.empty() && range_of(type).contains(array.range);
  if (is_integer(array.type)) {
    const int digits = type == HALATION_F64   ? 53
                       : type == HALATION_F32 ? 24
                       : type == HALATION_F16 ? 11
                                              : 8;
    return magnitudes(array.range).high <= (Wide{1} << digits);
  }
  return contract::type_size(type) > contract::type_size(array.type) ||
         (type == HALATION_F32 && !whole.typed_arrays.contains(id));
}

[[noreturn]] void reject_open(const Declaration& input) {
  reject(input.name.span, "input '", input.name.text, "' takes its ", input.type ? "axes" : "type",
         " from an argument, and here it has none; say them, as in ", "--input '", input.name.text,
         "[y, x]: u8', or write them here");
}

}  // namespace

void FileChecker::take_given() {
  for (const Declaration& given : scope_.whole.files[given_file].declarations) {
    const Syntax& name = given.name;
    if (given.form == Form::iterate) {
      given_iteration_ = &given;
      continue;
    }
    std::vector<std::string> known;
    for (const Declaration& own : file_.declarations) {
      if (own.form == given.form) known.push_back(own.name.text);
    }
    if (given.form != Form::input && given.form != Form::constant)
      reject(name.span, "only inputs and consts can be given");
    if (std::ranges::count(known, name.text) == 0) {
      reject(name.span, "the pipeline has no ", given.value ? "const '" : "input '", name.text, "'",
             suggestion(name.text, known));
    }
    if (const std::optional<Syntax> value = given.value) {
      arguments_.numbers.insert_or_assign(name.text,
                                          Given{Formulas(scope_).value(*value), value->span});
    } else {
      given_inputs_[name.text] = &given;
    }
  }
}

std::optional<size_t> FileChecker::count_rest() const {
  std::optional<size_t> count;
  for (const Declaration& input : file_.declarations) {
    if (input.form != Form::input) continue;
    const std::string& name = input.name.text;
    std::pair<size_t, Span> given;
    if (const auto array = arguments_.arrays.find(name); array != arguments_.arrays.end()) {
      given = {graph_.arrays[array->second.first].axes.size(), array->second.second};
    } else if (is_callee()) {
      reject(input.name.span, "the call gives no array for this input");
    } else if (const auto told = given_inputs_.find(name); told != given_inputs_.end()) {
      given = {told->second->axes.size(), told->second->name.span};
    } else if (has_rest(input)) {
      reject_open(input);
    } else {
      continue;
    }
    const size_t named = input.axes.size() - (has_rest(input) ? 1 : 0);
    if (has_rest(input) && !count && given.first >= named) count = given.first - named;
    const size_t wanted = named + (has_rest(input) ? count.value_or(0) : 0);
    if (given.first == wanted) continue;
    called_from(given.second, [&] {
      reject(input.name.span, "'", name, "' has ", wanted, wanted == 1 ? " axis" : " axes",
             has_rest(input) && !count ? " or more" : "", ", and is given ", given.first);
    });
  }
  return count;
}

void FileChecker::declare_input(const Declaration& declaration) {
  Array input{Input{}, declaration.name.text, declaration.name.span};
  require_rank(declaration.axes.size(), input.span);
  for (const Syntax& axis : declaration.axes) input.axes.push_back(axes_.find_or_add(axis));
  std::optional<halation_type> type = declared_type(scope_, declaration);
  if (const auto told = given_inputs_.find(input.name); told != given_inputs_.end()) {
    const Declaration& given = *told->second;
    const std::optional<halation_type> other = declared_type(scope_, given);
    if (type && other && type != other)
      reject(given.name.span, "the pipeline declares it ", contract::type_name(*type));
    if (other) type = other;
    for (size_t position = 0; position < given.axes.size(); ++position) {
      const Syntax &axis = given.axes[position], &own = declaration.axes.at(position);
      if (own.text.starts_with('.')) graph_.axes[input.axes[position]].name = axis.text;
      if (!axis.parts.empty()) axes_.define(own, axis.parts[0]);
    }
  }
  if (!type) reject_open(declaration);
  input.type = *type;
  if (is_integer(input.type)) input.range = range_of(input.type);
  const int id = graph_.add_array(input);
  scope_.add(declaration.name, {Symbol::Form::array, id});
  scope_.whole.typed_arrays.insert(id);
  awaiting_borders_.emplace_back(declaration, input.axes);
}

void FileChecker::bind_input(const Declaration& declaration) {
  const Syntax& name = declaration.name;
  int id = arguments_.arrays.at(name.text).first;
  std::vector<int> axes;
  axes.reserve(declaration.axes.size());
  for (const Syntax& axis : declaration.axes)
    axes.push_back(axes_.match(axis, graph_.arrays[id].axes.at(axes.size())));
  const std::optional<halation_type> type = declared_type(scope_, declaration);
  if (type && (type != graph_.arrays[id].type || !graph_.arrays[id].parts.empty())) {
    if (type != graph_.arrays[id].type && !holds(scope_.whole, *type, id)) {
      reject(name.span, "'", name.text, "' is ", contract::type_name(*type),
             ", which does not hold the ", contract::type_name(graph_.arrays[id].type),
             " that it is given; make that a stage of this type first");
    }
    id = copy_of(id, name, type);
  }
  scope_.add(name, {Symbol::Form::array, id});
  awaiting_borders_.emplace_back(declaration, axes);
}

}  // namespace halation::compiler
