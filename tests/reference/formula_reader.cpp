#include "tests/reference/formula_reader.h"

#include <algorithm>
#include <numbers>
#include <regex>
#include <stdexcept>
#include <utility>

namespace halation::reference {

using Form = Formula::Form;
using Words = std::set<std::string>;

int type_named(const std::string& name) {
  for (int type = HALATION_U8; type <= HALATION_BF16; ++type) {
    if (name == halation_type_name(type)) return type;
  }
  return 0;
}

Formula number(const Estimate& value) {
  return {.form = Form::number, .value = value, .is_integer = value.is_integer()};
}

FormulaReader::FormulaReader(PipeFile& into, const std::string& text) : file(into) {
  static const std::regex token(
      R"(#.*|\n|".*"|0x\w+|\.\.\.|(\d*\.\d+|\d+)([eE][-+]?\d+)?|\w+\{?|\.\.|//|<<|>>|[<>=!]=|\S)");
  bool is_first = true;
  for (std::sregex_iterator each(text.begin(), text.end(), token), end; each != end; ++each) {
    const std::string word = each->str();
    const bool is_blank = word[0] == '#' || word[0] == '\n';
    if (!is_blank && is_first) line_starts.insert(words.size());
    if (!is_blank) words.push_back(word);
    is_first = is_blank;
  }
  line_starts.insert(words.size());
  words.resize(words.size() + 2);
}

void FormulaReader::expect(const std::string& word) {
  if (!accept(word)) throw std::logic_error("expected " + word + ", not " + peek());
}

std::string FormulaReader::name() {
  std::string word = take();
  if (!word.ends_with('{')) return word;
  word.pop_back();
  return word + std::to_string(known(formulas_until("}").at(0)).value_or(-1));
}

int FormulaReader::add_variable(const PipeFile::Variable& variable) {
  file.variables.push_back(variable);
  return static_cast<int>(file.variables.size()) - 1;
}

int FormulaReader::add_region(int type) {
  file.regions.push_back({type == HALATION_F64, type == HALATION_F32});
  return static_cast<int>(file.regions.size()) - 1;
}

FormulaReader::Local FormulaReader::index_along(int axis) {
  return {Formula{.form = Form::variable, .id = axis, .variables = {axis}}, -1, axis};
}

std::optional<int64_t> FormulaReader::known(const Formula& formula) const {
  if (formula.form == Form::number && formula.is_integer) return formula.value.whole.get_si();
  if (formula.form == Form::read) {
    const Declared& array = file.arrays[formula.id];
    return array.is_constant && array.axes.empty() ? known(array.formulas[0]) : std::nullopt;
  }
  if (formula.form != Form::call) return std::nullopt;
  std::vector<Estimate> operands;
  for (const Formula& part : formula.parts) {
    const std::optional<int64_t> own = known(part);
    if (!own) return std::nullopt;
    operands.push_back(integer(*own));
  }
  return Precision().apply(formula.name, operands).whole.get_si();
}

Formula FormulaReader::made(Formula formula) const {
  const auto include = [&](const Formula& part) {
    formula.variables.insert(part.variables.begin(), part.variables.end());
  };
  std::ranges::for_each(formula.parts, include);
  for (const int variable : formula.bound) {
    for (const auto& end : {file.variables[variable].low, file.variables[variable].high}) {
      if (end) include(*end);
    }
  }
  if (formula.name != "cumsum") {
    for (const int variable : formula.bound) formula.variables.erase(variable);
  }
  formula.region = region;
  return formula;
}

Formula FormulaReader::call(const std::string& name, std::vector<Formula> parts) const {
  static const Words tests{"<", "<=", ">", ">=", "==", "!=", "and", "or", "not", "isnan"};
  const bool is_integer =
      tests.contains(name) || (name != "/" && !gives_floats(name) &&
                               std::all_of(parts.begin() + (name == "select" ? 1 : 0), parts.end(),
                                           std::mem_fn(&Formula::is_integer)));
  return made(
      {.form = Form::call, .name = name, .parts = std::move(parts), .is_integer = is_integer});
}

Formula FormulaReader::formula(size_t level) {
  static const std::vector<Words> levels{
      {"or"},       {"and"},    {"<", "<=", ">", ">=", "==", "!="},
      {"|"},        {"^"},      {"&"},
      {"<<", ">>"}, {"+", "-"}, {"*", "/", "//", "%"}};
  if (level == 2 && accept("not")) return call("not", {formula(level)});
  if (level == levels.size()) {
    if (accept("+")) return formula(level);
    if (accept("~")) return call("~", {formula(level)});
    return accept("-") ? call("*", {formula(level), number(integer(-1))}) : atom();
  }
  Formula left = formula(level + 1);
  while (levels[level].contains(peek())) {
    const std::string sign = take();
    left = call(sign, {left, formula(level + 1)});
  }
  return left;
}

std::vector<Formula> FormulaReader::formulas_until(const std::string& closing) {
  std::vector<Formula> all;
  for (; !accept(closing); accept(",")) {
    if (!accept("...")) {
      all.push_back(formula());
      continue;
    }
    for (const int axis : rest)
      all.push_back({.form = Form::variable, .id = axis, .variables = {axis}});
  }
  return all;
}

Formula FormulaReader::atom() {
  if (accept("(")) return formulas_until(")").at(0);
  const std::string word = name();
  if (word.starts_with("0x")) return number(integer(mpz_class(word.substr(2), 16)));
  if (std::ranges::all_of(word, isdigit)) return number(integer(mpz_class(word, 10)));
  if (word[0] == '.' || isdigit(word[0]) != 0)
    return number(real(std::strtod(word.c_str(), nullptr)));
  if (!starts_line() && accept("(")) return called(word);
  if (counts.contains(word)) return number(integer(counts[word]));
  const Local own = locals.contains(word) ? locals[word]
                                          : Local{{},
                                                  arrays.contains(word) ? arrays[word] : -1,
                                                  axes.contains(word) ? axes[word] : -1};
  if (own.value) return *own.value;
  if (own.array >= 0)
    return read_of(own.array, accept("[") ? formulas_until("]") : std::vector<Formula>());
  if (own.axis >= 0) return {.form = Form::extent, .id = own.axis};
  static const std::map<std::string, double> built_in{
      {"pi", std::numbers::pi}, {"inf", INFINITY}, {"nan", NAN}};
  return number(real(built_in.at(word)));
}

Formula FormulaReader::read_of(int id, std::vector<Formula> indices) {
  const Declared& array = file.arrays[id];
  file.regions[region].has_f64 |= array.named_type == HALATION_F64;
  if (array.is_stage && array.named_type == 0 && !array.is_integer) {
    file.regions[region].followers.insert(array.region);
    file.regions[array.region].followers.insert(region);
  }
  return made({.form = Form::read,
               .id = id,
               .parts = std::move(indices),
               .is_integer = array.is_integer,
               .named_type = array.is_stage || array.is_input ? array.named_type : 0});
}

Formula FormulaReader::called(const std::string& word) {
  if (functions.contains(word)) return applied(functions[word]);
  if (word == "extent") {
    const std::string along = name();
    expect(")");
    return {.form = Form::extent,
            .id = locals.contains(along) ? locals[along].axis : axes.at(along)};
  }
  if (const int type = type_named(word); type != 0) return cast(type);
  size_t ahead = 1;
  while (peek(ahead) == ",") ahead += 2;
  const bool reduces =
      Words{":", "in", "if"}.contains(peek(ahead)) || word == "count" || word == "percentile";
  return reduces ? reduction(word) : call(word, formulas_until(")"));
}

Formula FormulaReader::applied(const Function& function) {
  std::map<std::string, Local> arguments;
  for (size_t place = 0; !accept(")"); accept(",")) {
    const bool is_named = peek(1) == "=";
    Local& own = arguments[is_named ? take() : function.arguments.at(place++)];
    if (is_named) take();
    const bool is_alone = peek(1) == "," || peek(1) == ")";
    if (is_alone && locals.contains(peek())) {
      own = locals[take()];
    } else if (is_alone && arrays.contains(peek())) {
      own.array = arrays[take()];
    } else if (is_alone && axes.contains(peek())) {
      own.axis = axes[take()];
    } else {
      own.value = formula();
    }
  }
  const auto outer = std::tuple(locals, next, is_in_function_);
  std::tie(locals, next, is_in_function_) = std::tuple(arguments, function.start, true);
  Formula result = formula();
  std::tie(locals, next, is_in_function_) = outer;
  return result;
}

Formula FormulaReader::cast(int type) {
  const int outer = region;
  file.regions[outer].has_f64 |= type == HALATION_F64;
  if (type == HALATION_F32) {
    region = add_region(type);
    file.regions[outer].followers.insert(region);
  }
  Formula result = made({.form = Form::cast,
                         .id = type,
                         .parts = formulas_until(")"),
                         .is_integer = !is_real(type),
                         .named_type = type});
  region = outer;
  return result;
}

void FormulaReader::bind(Formula& reduction) {
  if (accept("...")) {
    reduction.bound.insert(reduction.bound.end(), rest.begin(), rest.end());
    return;
  }
  const std::string word = name();
  PipeFile::Variable own;
  int variable = -1;
  if (accept("in")) {
    own.low = formula();
    expect("..");
    own.high = formula();
  } else {
    variable = locals.contains(word) ? locals[word].axis : axes.at(word);
    own.extent = {.form = Form::extent, .id = variable};
  }
  // A function's arguments keep the index that they had.
  if (variable < 0 || (is_in_function_ && reduction.name != "cumsum")) variable = add_variable(own);
  locals[word] = index_along(variable);
  reduction.bound.push_back(variable);
}

Formula FormulaReader::reduction(const std::string& word) {
  const auto outer = locals;
  Formula result{Form::reduction, word};
  const Formula share = word == "percentile" ? formula() : number(integer(50));
  if (word == "percentile") expect(",");
  do {
    bind(result);
  } while (accept(","));
  const bool has_condition = accept("if");
  const Formula condition = has_condition ? formula() : number(integer(1));
  result.parts = {accept(":") ? formula() : number(integer(1)), condition, share};
  expect(")");
  locals = outer;
  const Formula& term = result.parts[0];
  // Only then is a median known to be one of its terms.
  const bool is_odd = !has_condition && std::ranges::all_of(result.bound, [&](int variable) {
    const auto& [extent, low, high] = file.variables[variable];
    const auto first = low ? known(*low) : std::nullopt, last = high ? known(*high) : std::nullopt;
    return first && last && (*last - *first) % 2 == 0;
  });
  const bool picks = word == "min" || word == "max" || (word == "median" && is_odd);
  result.is_integer =
      Words{"count", "argmin", "argmax", "where", "components", "hysteresis"}.contains(word) ||
      (term.is_integer && (picks || Words{"sum", "prod", "cumsum"}.contains(word)));
  if (picks) result.named_type = term.named_type;
  if (word == "components") result.named_type = HALATION_I32;
  if (word == "hysteresis") result.named_type = HALATION_U8;
  if (word == "cumsum") result.variables = {result.bound[0]};
  return made(result);
}

}  // namespace halation::reference
