#include "tests/reference/pipe_reader.h"

#include <algorithm>
#include <numbers>
#include <regex>
#include <stdexcept>

namespace halation::reference {
namespace {

using Form = Formula::Form;
using Words = std::set<std::string>;

int type_named(const std::string& name) {
  for (int type = HALATION_U8; type <= HALATION_BF16; ++type) {
    if (name == halation_type_name(type)) return type;
  }
  return 0;
}

class Reader {
 public:
  explicit Reader(const std::string& text) {
    static const std::regex token(R"(#.*|\n|(\d*\.\d+|\d+)([eE][-+]?\d+)?|\w+|\.\.|//|[<>=!]=|\S)");
    bool starts_line = true;
    for (std::sregex_iterator next(text.begin(), text.end(), token), end; next != end; ++next) {
      const std::string word = next->str();
      const bool is_blank = word[0] == '#' || word[0] == '\n';
      if (!is_blank && starts_line) line_starts_.insert(words_.size());
      if (!is_blank) words_.push_back(word);
      starts_line = is_blank;
    }
    words_.resize(words_.size() + 2);
  }

  PipeFile read() {
    while (!peek().empty()) {
      region_ = 0;
      scope_.clear();
      if (accept("border")) {
        file_.borders = borders();
      } else if (accept("axis")) {
        axis();
      } else {
        array();
      }
    }
    return file_;
  }

 private:
  [[nodiscard]] const std::string& peek(size_t ahead = 0) const { return words_.at(next_ + ahead); }
  std::string take() { return words_.at(next_++); }

  bool accept(const std::string& word) { return peek() == word && !take().empty(); }

  void expect(const std::string& word) {
    if (!accept(word)) throw std::logic_error("expected " + word + ", not " + peek());
  }

  int add_variable(const PipeFile::Variable& variable = {}) {
    file_.variables.push_back(variable);
    return static_cast<int>(file_.variables.size()) - 1;
  }

  int add_region(int type) {
    file_.regions.push_back({type == HALATION_F64, type == HALATION_F32});
    return static_cast<int>(file_.regions.size()) - 1;
  }

  int axis() {
    const std::string name = take();
    if (!axes_.contains(name)) axes_[name] = add_variable();
    if (accept("=")) file_.variables[axes_[name]].extent = formula();
    return axes_[name];
  }

  std::vector<Border> borders() {
    const auto label = [&] {
      if (peek(1) != ":") return -1;
      const int along = axis();
      take();
      return along;
    };
    std::vector<Border> all;
    do {
      Border& border = all.emplace_back();
      border.axis = label();
      border.mode = take();
      for (bool more = accept("("); more && !accept(")"); accept(",")) {
        border.labels.push_back(label());
        border.values.push_back(formula());
      }
    } while (accept(","));
    return all;
  }

  void array() {
    Declared array;
    array.is_input = accept("input");
    array.is_output = accept("output");
    array.is_stage = !array.is_input && !accept("param") && !accept("const");
    array.name = take();
    for (bool more = accept("["); more && !accept("]"); accept(",")) {
      const std::string name = peek();
      array.axes.push_back(axis());
      if (array.is_stage) scope_[name] = array.axes.back();
    }
    if (accept(":")) array.type = type_named(take());
    if (array.is_stage) region_ = array.region = add_region(array.type);
    if (!line_starts_.contains(next_) && accept("border")) array.borders = borders();
    if (accept("=")) entries(array, 0);
    if (accept("by")) bins(array);
    array.is_integer = array.type != 0 ? !is_real(array.type)
                                       : std::ranges::all_of(array.formulas, &Formula::is_integer);
    array.named_type = array.type;
    const auto interior = std::ranges::find(array.borders, "interior", &Border::mode);
    if (array.type == 0 && interior != array.borders.end()) {
      array.is_integer &= interior->values.empty() || interior->values[0].is_integer;
    } else if (array.type == 0 && array.is_stage) {
      array.named_type = array.formulas[0].named_type;
    }
    arrays_[array.name] = static_cast<int>(file_.arrays.size());
    file_.arrays.push_back(array);
  }

  void entries(Declared& array, size_t depth) {
    if (!accept("[")) {
      array.formulas.push_back(formula());
      return;
    }
    if (array.axes.size() == depth) array.axes.push_back(add_variable());
    int length = 0;
    for (; !accept("]"); accept(","), ++length) entries(array, depth + 1);
    file_.variables[array.axes[depth]].extent = number(integer(length));
  }

  void bins(Declared& array) {
    for (const auto& [name, variable] : axes_) scope_[name] = variable;
    const Formula key = formula();
    if (array.axes.empty()) array.axes.push_back(add_variable());
    const bool is_stated = !line_starts_.contains(next_) && accept("bins");
    const Formula count =
        is_stated ? formula() : number(integer(key.named_type == HALATION_U16 ? 65536 : 256));
    file_.variables[array.axes.back()].extent = count;
    array.key = key;
  }

  [[nodiscard]] Formula made(Formula formula) const {
    for (const Formula& part : formula.parts)
      formula.variables.insert(part.variables.begin(), part.variables.end());
    if (formula.name != "cumsum") {
      for (const int variable : formula.bound) formula.variables.erase(variable);
    }
    formula.region = region_;
    return formula;
  }

  static Formula number(const Estimate& value) {
    return {.form = Form::number, .value = value, .is_integer = value.is_integer()};
  }

  [[nodiscard]] Formula call(const std::string& name, std::vector<Formula> parts) const {
    static const Words tests{"<", "<=", ">", ">=", "==", "!=", "and", "or", "not", "isnan"};
    static const Words floats{"/", "sqrt", "exp", "log", "pow", "atan2"};
    const bool is_integer =
        tests.contains(name) ||
        (!floats.contains(name) && std::all_of(parts.begin() + (name == "select" ? 1 : 0),
                                               parts.end(), std::mem_fn(&Formula::is_integer)));
    return made(
        {.form = Form::call, .name = name, .parts = std::move(parts), .is_integer = is_integer});
  }

  Formula formula(size_t level = 0) {
    static const std::vector<Words> levels{
        {"or"}, {"and"}, {"<", "<=", ">", ">=", "==", "!="}, {"+", "-"}, {"*", "/", "//", "%"}};
    if (level == 2 && accept("not")) return call("not", {formula(level)});
    if (level == levels.size()) {
      if (accept("+")) return formula(level);
      return accept("-") ? call("*", {formula(level), number(integer(-1))}) : atom();
    }
    Formula left = formula(level + 1);
    while (levels[level].contains(peek())) {
      const std::string sign = take();
      left = call(sign, {left, formula(level + 1)});
    }
    return left;
  }

  std::vector<Formula> formulas_until(const std::string& closing) {
    std::vector<Formula> all;
    for (; !accept(closing); accept(",")) all.push_back(formula());
    return all;
  }

  Formula atom() {
    if (accept("(")) return formulas_until(")").at(0);
    const std::string word = take();
    if (std::ranges::all_of(word, isdigit)) return number(integer(mpz_class(word, 10)));
    if (word[0] == '.' || isdigit(word[0]) != 0)
      return number(real(std::strtod(word.c_str(), nullptr)));
    if (!line_starts_.contains(next_) && accept("(")) return called(word);
    if (scope_.contains(word))
      return {.form = Form::variable, .id = scope_[word], .variables = {scope_[word]}};
    if (arrays_.contains(word)) return read_of(arrays_[word]);
    if (axes_.contains(word)) return {.form = Form::extent, .id = axes_[word]};
    static const std::map<std::string, double> built_in{
        {"pi", std::numbers::pi}, {"inf", INFINITY}, {"nan", NAN}};
    return number(real(built_in.at(word)));
  }

  Formula read_of(int id) {
    const Declared& array = file_.arrays[id];
    file_.regions[region_].has_f64 |= array.named_type == HALATION_F64;
    if (array.is_stage && array.named_type == 0 && !array.is_integer) {
      file_.regions[region_].followers.insert(array.region);
      file_.regions[array.region].followers.insert(region_);
    }
    return made({.form = Form::read,
                 .id = id,
                 .parts = accept("[") ? formulas_until("]") : std::vector<Formula>{},
                 .is_integer = array.is_integer,
                 .named_type = array.is_stage || array.is_input ? array.named_type : 0});
  }

  Formula called(const std::string& name) {
    if (name == "extent") {
      const int along = axis();
      expect(")");
      return {.form = Form::extent, .id = along};
    }
    if (const int type = type_named(name); type != 0) return cast(type);
    size_t ahead = 1;
    while (peek(ahead) == ",") ahead += 2;
    const bool reduces = peek(ahead) == ":" || peek(ahead) == "in" || name == "count";
    return reduces ? reduction(name) : call(name, formulas_until(")"));
  }

  Formula cast(int type) {
    const int outer = region_;
    file_.regions[outer].has_f64 |= type == HALATION_F64;
    if (type == HALATION_F32) {
      region_ = add_region(type);
      file_.regions[outer].followers.insert(region_);
    }
    Formula result = made({.form = Form::cast,
                           .id = type,
                           .parts = formulas_until(")"),
                           .is_integer = !is_real(type),
                           .named_type = type});
    region_ = outer;
    return result;
  }

  Formula reduction(const std::string& name) {
    const auto outer = scope_;
    Formula result{Form::reduction, name};
    do {
      const std::string variable = take();
      PipeFile::Variable range;
      if (accept("in")) {
        range.low = formula();
        expect("..");
        range.high = formula();
      }
      result.bound.push_back(scope_[variable] =
                                 range.low ? add_variable(range) : axes_.at(variable));
    } while (accept(","));
    result.parts = {accept(":") ? formula() : number(integer(1))};
    expect(")");
    scope_ = outer;
    const Formula& term = result.parts[0];
    const bool halves = name == "median" && std::ranges::any_of(result.bound, [&](int variable) {
                          return has_even_count(file_.variables[variable]);
                        });
    result.is_integer = name == "count" || name.starts_with("arg") ||
                        (term.is_integer && name != "mean" && !halves);
    if (name == "min" || name == "max" || (name == "median" && !halves))
      result.named_type = term.named_type;
    if (name == "cumsum") result.variables = {result.bound[0]};
    return made(result);
  }

  // The ends of a median's ranges are numbers, or their negatives.
  static bool has_even_count(const PipeFile::Variable& range) {
    const auto size = [](const std::optional<Formula>& end) -> mpz_class {
      if (!end || (end->form != Form::number && end->name != "*"))
        throw std::logic_error("write a median's range in numbers");
      return (end->parts.empty() ? *end : end->parts[0]).value.whole;
    };
    return (size(range.low) + size(range.high)) % 2 != 0;
  }

  std::vector<std::string> words_;
  std::set<size_t> line_starts_;
  size_t next_ = 0;
  PipeFile file_;
  std::map<std::string, int> axes_, arrays_, scope_;
  int region_ = 0;
};

}  // namespace

PipeFile read_pipe(const std::string& text) {
  return Reader(text).read();
}

}  // namespace halation::reference
