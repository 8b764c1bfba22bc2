// The formulas of one file, for pipe_reader.h. A function's words are read again at each call.
#pragma once

#include "tests/reference/pipe_reader.h"

namespace halation::reference {

int type_named(const std::string& name);
Formula number(const Estimate& value);

struct FormulaReader {
  FormulaReader(PipeFile& into, const std::string& text);

  [[nodiscard]] const std::string& peek(size_t ahead = 0) const { return words.at(next + ahead); }
  [[nodiscard]] bool starts_line() const { return line_starts.contains(next); }
  std::string take() { return words.at(next++); }
  bool accept(const std::string& word) { return peek() == word && !take().empty(); }
  void expect(const std::string& word);
  // With the count in any braces.
  std::string name();

  int add_variable(const PipeFile::Variable& variable = {});
  int add_region(int type);
  Formula formula(size_t level = 0);
  Formula read_of(int array, std::vector<Formula> indices);
  // Nothing, unless it is made of whole numbers and consts.
  [[nodiscard]] std::optional<int64_t> known(const Formula& formula) const;

  struct Function {
    std::vector<std::string> arguments;
    size_t start;
  };
  // What a name stands for inside a formula.
  struct Local {
    std::optional<Formula> value = {};
    int array = -1, axis = -1;
  };
  static Local index_along(int axis);

  PipeFile& file;
  std::vector<std::string> words;
  std::set<size_t> line_starts;
  size_t next = 0;
  std::map<std::string, int> axes, arrays;
  std::vector<int> rest;
  std::map<std::string, Function> functions;
  std::map<std::string, int64_t> counts;
  std::map<std::string, Local> locals;
  int region = 0;

 private:
  [[nodiscard]] Formula made(Formula formula) const;
  [[nodiscard]] Formula call(const std::string& name, std::vector<Formula> parts) const;
  std::vector<Formula> formulas_until(const std::string& closing);
  Formula atom();
  Formula called(const std::string& name);
  Formula applied(const Function& function);
  Formula cast(int type);
  void bind(Formula& reduction);
  Formula reduction(const std::string& name);

  bool is_in_function_ = false;
};

}  // namespace halation::reference
