#include "tests/reference/pipe_reader.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "tests/reference/formula_reader.h"

namespace halation::reference {
namespace {

struct Used {
  std::string text;
  std::map<std::string, Used> uses = {};
};

// In the order that they are met.
void take_uses(Used& user, std::vector<std::string>::const_iterator& texts) {
  PipeFile unused;
  FormulaReader words(unused, user.text);
  while (!words.peek().empty()) {
    const bool starts_line = words.starts_line();
    if (words.take() != "use" || !starts_line || words.peek() == "=" || words.peek() == "[")
      continue;
    std::string name = words.take();
    std::erase(name, '"');
    name = words.accept("as") ? words.take() : std::filesystem::path(name).stem().string();
    take_uses(user.uses[name] = {*texts++}, texts);
  }
}

// What a call gives: each is the read of an array with no indices, or a formula.
struct Arguments {
  std::vector<Formula> by_place;
  std::map<std::string, Formula> by_name;
};

class Reader : FormulaReader {
 public:
  Reader(PipeFile& into, const Used& source, std::optional<Arguments> arguments = {})
      : FormulaReader(into, source.text), source_(source), arguments_(std::move(arguments)) {}

  // Returns the outputs.
  std::vector<int> read() {
    for (const size_t start : line_starts) inputs_ += words[start] == "input" ? 1 : 0;
    declarations();
    for (const int array : own_) file.arrays[array].file_borders = borders_;
    return outputs_;
  }

 private:
  void declarations() {
    while (!peek().empty() && !accept("}")) {
      region = 0;
      locals.clear();
      const bool is_stage = peek(1) == "=" || peek(1) == "[" || peek(1) == ":" || peek(1) == ",";
      if (accept("border")) {
        borders_ = borders();
      } else if (accept("axis")) {
        axis();
      } else if (!is_stage && accept("use")) {
        while (!starts_line()) take();
      } else if (!is_stage && accept("def")) {
        function();
      } else if (!is_stage && accept("repeat")) {
        repeat();
      } else {
        array();
      }
    }
  }

  void function() {
    Function& own = functions[take()];
    for (expect("("); !accept(")"); accept(",")) own.arguments.push_back(take());
    expect("=");
    own.start = next;
    while (!starts_line()) take();
  }

  void repeat() {
    const std::string counter = take();
    expect("in");
    const int64_t low = known(formula()).value_or(0);
    expect("..");
    const int64_t high = known(formula()).value_or(0);
    expect("{");
    const size_t start = next;
    for (counts[counter] = low; counts[counter] <= high; ++counts[counter]) {
      next = start;
      declarations();
    }
    counts.erase(counter);
    for (int depth = high < low ? 1 : 0; depth > 0; take())
      depth += peek().ends_with('{') - (peek() == "}");
  }

  int axis(int given = -1) {
    const std::string word = name();
    if (!axes.contains(word)) axes[word] = given >= 0 ? given : add_variable();
    if (accept("=")) file.variables[axes[word]].extent = formula();
    return axes[word];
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

  // `like` has the axes that new names stand for.
  void head(Declared& array, const std::vector<int>& like) {
    array.name = name();
    for (bool more = accept("["); more && !accept("]"); accept(",")) {
      if (accept("...")) {
        size_t after = 0;
        for (size_t ahead = 0; peek(ahead) != "]"; ++ahead) after += peek(ahead) == "," ? 1 : 0;
        if (!like.empty())
          rest = {like.begin() + std::ssize(array.axes), like.end() - static_cast<int>(after)};
        array.axes.insert(array.axes.end(), rest.begin(), rest.end());
        continue;
      }
      const size_t start = next;
      const std::string word = name();
      next = start;
      array.axes.push_back(axis(like.empty() ? -1 : like.at(array.axes.size())));
      if (array.is_stage) locals[word] = index_along(array.axes.back());
    }
    if (!accept(":")) return;
    array.type = type_named(take());
    if (!accept("(")) return;
    array.type = file.arrays[arrays.at(name())].named_type;
    expect(")");
  }

  std::optional<Formula> argument(const std::string& word, size_t place) {
    if (!arguments_) return std::nullopt;
    if (arguments_->by_name.contains(word)) return arguments_->by_name.at(word);
    return place < arguments_->by_place.size() ? std::optional(arguments_->by_place[place])
                                               : std::nullopt;
  }

  void copy(Declared& array, int source) {
    array.is_stage = true;
    array.is_input = false;
    array.axes = file.arrays[source].axes;
    region = array.region = add_region(array.type);
    std::vector<Formula> indices;
    indices.reserve(array.axes.size());
    for (const int along : array.axes)
      indices.push_back({.form = Formula::Form::variable, .id = along, .variables = {along}});
    array.formulas = {read_of(source, indices)};
  }

  // Those of a call, or the one that is named.
  std::vector<int> whole_arrays() {
    const std::string word = name();
    if (!accept("(")) return {arrays.at(word)};
    Arguments given;
    for (; !accept(")"); accept(",")) {
      const std::string label = peek(1) == "=" ? take() : "";
      accept("=");
      const Formula own =
          gives_arrays() ? Formula{Formula::Form::read, "", whole_arrays()[0]} : formula();
      (label.empty() ? given.by_place.emplace_back(own) : given.by_name[label]) = own;
    }
    return Reader(file, source_.uses.at(word), given).read();
  }

  bool gives_arrays() {
    const size_t start = next;
    const std::string word = name();
    const bool is_whole =
        peek() == "(" && !starts_line()
            ? source_.uses.contains(word)
            : peek() != "[" && arrays.contains(word) && !file.arrays[arrays[word]].axes.empty();
    next = start;
    return is_whole;
  }

  // False, with nothing read, where the stage has a formula of its own.
  bool results(bool is_output) {
    const size_t start = next;
    for (int depth = 0; depth > 0 || peek() != "="; take())
      depth += (peek() == "[") - (peek() == "]");
    take();
    const std::vector<int> sources = gives_arrays() ? whole_arrays() : std::vector<int>();
    const size_t end = std::exchange(next, start);
    for (const int source : sources) {
      Declared array{.name = "", .is_output = is_output};
      head(array, file.arrays[source].axes);
      if (accept("border")) array.borders = borders();
      accept(",");
      copy(array, source);
      add(array);
    }
    if (!sources.empty()) next = end;
    return !sources.empty();
  }

  void array() {
    Declared array;
    array.is_input = accept("input");
    array.is_output = accept("output");
    const bool is_param = accept("param");
    array.is_constant = accept("const");
    array.is_stage = !array.is_input && !is_param && !array.is_constant;
    if (array.is_stage && results(array.is_output)) return;
    const size_t place = array.is_input ? inputs_taken_++
                         : is_param     ? inputs_ + params_taken_++
                                        : SIZE_MAX;
    const std::optional<Formula> given = array.is_stage ? std::nullopt : argument(peek(), place);
    head(array, given && array.is_input ? file.arrays[given->id].axes : std::vector<int>());
    if (array.is_stage) region = array.region = add_region(array.type);
    if (is_param && accept("in")) {
      formula();
      expect("..");
      formula();
    }
    if (accept("along")) scan(array);
    if (!starts_line() && accept("border")) array.borders = borders();
    if (accept("=")) entries(array, 0);
    if (accept("by")) bins(array);
    if (!starts_line() && accept("limit")) formula();
    if (!starts_line() && accept("connectivity")) array.connectivity = formula();
    if (given && array.is_input) {
      copy(array, given->id);
    } else if (given) {
      array.formulas = {*given};
    }
    array.is_constant |= is_param && arguments_;
    if (array.along >= 0) file.arrays.pop_back();
    add(array);
  }

  // Its own formula reads it, as the array that it will be.
  void scan(Declared& array) {
    array.is_backward = accept("-");
    array.along =
        static_cast<int>(std::ranges::find(array.axes, axes.at(name())) - array.axes.begin());
    array.named_type = array.type;
    array.is_integer = !is_real(array.type);
    arrays[array.name] = static_cast<int>(file.arrays.size());
    file.arrays.push_back(array);
  }

  void add(Declared array) {
    array.is_integer = array.type != 0 ? !is_real(array.type)
                                       : std::ranges::all_of(array.formulas, &Formula::is_integer);
    array.named_type = array.type;
    const auto interior = std::ranges::find(array.borders, "interior", &Border::mode);
    if (array.type == 0 && interior != array.borders.end()) {
      array.is_integer &= interior->values.empty() || interior->values[0].is_integer;
    } else if (array.type == 0 && array.is_stage) {
      array.named_type = array.formulas[0].named_type;
    }
    own_.push_back(arrays[array.name] = static_cast<int>(file.arrays.size()));
    if (array.is_output) outputs_.push_back(own_.back());
    array.is_output &= !arguments_;
    file.arrays.push_back(array);
  }

  void entries(Declared& array, size_t depth) {
    if (!accept("[")) {
      array.formulas.push_back(formula());
      return;
    }
    if (array.axes.size() == depth) array.axes.push_back(add_variable());
    int length = 0;
    for (; !accept("]"); accept(","), ++length) entries(array, depth + 1);
    file.variables[array.axes[depth]].extent = number(integer(length));
  }

  void bins(Declared& array) {
    for (const auto& [word, variable] : axes) locals[word] = index_along(variable);
    do {
      array.keys.push_back(formula());
    } while (accept(","));
    const bool is_stated = !starts_line() && accept("bins");
    while (array.axes.size() < array.keys.size()) array.axes.push_back(add_variable());
    for (size_t position = array.axes.size() - array.keys.size(); const Formula& key : array.keys) {
      file.variables[array.axes[position++]].extent =
          is_stated ? formula() : number(integer(key.named_type == HALATION_U16 ? 65536 : 256));
      accept(",");
    }
  }

  const Used& source_;
  std::optional<Arguments> arguments_;  // of a callee
  std::vector<Border> borders_;
  std::vector<int> own_, outputs_;
  size_t inputs_ = 0, inputs_taken_ = 0, params_taken_ = 0;
};

}  // namespace

PipeFile read_pipe(const std::string& text, const std::vector<std::string>& used) {
  Used source{text};
  auto texts = used.begin();
  take_uses(source, texts);
  PipeFile file;
  Reader(file, source).read();
  return file;
}

}  // namespace halation::reference
