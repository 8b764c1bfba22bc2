// Gives a formula's syntax its meaning: names, reads and their borders, and reductions.
#pragma once

#include "generators/language/arithmetic.h"
#include "generators/language/syntax.h"

namespace halation::language {

struct Symbol {
  enum class Form { axis, array, value, later };

  Form form;
  int id = none;
  Value value = nullptr;  // of a param or a constant
};

// What the declarations so far have made.
struct Scope {
  Graph graph;
  std::map<std::string, Symbol> symbols;
  std::set<int> typed_arrays;      // those whose type is Typed::type
  std::set<int> adaptable_tables;  // of floats that take the precision of the stage that reads them

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] int axis(const Syntax& name) const;
};

class Formulas {
 public:
  // In a formula for an extent, an axis's name stands for its extent.
  enum class Use { value, extent };

  explicit Formulas(Scope& scope, Kind least = Kind::f32, Use use = Use::value);

  void bind(int axis);
  Typed value(const Syntax& syntax);
  // `what` names it in an error.
  int64_t whole_number(const Syntax& syntax, const std::string& what, const Range& allowed);
  // Fills in all but the axes of a count or a sum with `by`, and returns its key.
  Typed histogram(const Syntax& reduction, const Syntax& key, Array& fold);

  [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }
  [[nodiscard]] const std::set<Need>& needs() const { return needs_; }
  // Whether every read so far lies inside its array.
  Value reads_are_inside();

 private:
  Typed unchecked_value(const Syntax& syntax);
  std::vector<Value> values(const std::vector<Syntax>& parts);
  Typed named(const Syntax& syntax);
  Typed called(const Syntax& syntax);
  Typed read(int array, const Syntax& syntax);
  [[nodiscard]] const Symbol& symbol(const Syntax& syntax) const;

  // In reductions.cpp.
  Typed reduction(const Syntax& syntax);
  std::vector<int> bind_all(const Syntax& reduction);
  Typed term_of(const Syntax& reduction);
  Typed reduced(const Syntax& syntax, const std::vector<int>& bound, const Typed& term);
  Value total(Op op, const std::vector<int>& bound, Value term);
  Value position_of(Op op, const std::vector<int>& bound, Value term);
  Typed median(const Syntax& syntax, const std::vector<int>& bound, const Typed& term);
  Typed running_sum(const Syntax& syntax);
  Value length(int variable);

  Scope* scope_;
  Graph* graph_;
  Arithmetic arithmetic_;
  Use use_;
  std::map<std::string, int> variables_;
  std::vector<Value> inside_;
  std::set<Need> needs_;
  int64_t window_ = 1;
};

const std::vector<std::string>& reduction_names();

}  // namespace halation::language
