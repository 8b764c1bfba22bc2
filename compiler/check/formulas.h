// Gives a formula's syntax its meaning: names, reads and their borders, and reductions.
#pragma once

#include "compiler/check/arithmetic.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/syntax.h"

namespace halation::compiler {

struct Symbol {
  enum class Form { axis, array, value, later };

  Form form;
  int id = none;
  std::optional<Typed> value = {};  // of a param or a constant
};

// What a constant border gives outside an array.
struct Fill {
  Typed value;
  // The file's border is that of every array, so these wait for a read that may take it.
  std::optional<CompileError> refusal = {};
  int param = none;  // that only a call can show the array's type to hold
};

// What the declarations so far have made.
struct Scope {
  explicit Scope(Precision& of_regions) : precision(&of_regions) {}

  Graph graph;
  Precision* precision;
  std::map<std::string, Symbol> symbols;
  // By array.
  std::set<int> typed_arrays;      // those whose type is Typed::type
  std::set<int> adaptable_tables;  // of floats that take the precision of the stage that reads them
  std::map<int, Region> untyped_floats;  // stages, which share that precision too
  std::map<int, Fill> fills;
  std::map<int, std::set<int>> inherited_borders;  // the axes whose border is the file's

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] int axis(const Syntax& name) const;
};

class Formulas {
 public:
  // In a formula for an extent, an axis's name stands for its extent.
  enum class Use { value, extent };

  explicit Formulas(Scope& scope, const Region& region = {}, Use use = Use::value);

  void bind(int axis);
  Typed value(const Syntax& syntax);
  // A quotient of integers that goes to an integer type is never a float.
  Typed value_for(const Syntax& syntax, std::optional<halation_type> type);
  // `what` names it in an error.
  int64_t whole_number(const Syntax& syntax, const std::string& what, const Range& allowed);
  // Fills in all but the axes of a count or a sum with `by`, and returns its term and its key.
  std::pair<Limbs, Typed> histogram(const Syntax& reduction, const Syntax& key, Array& counts);

  [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }
  [[nodiscard]] const std::set<Need>& needs() const { return needs_; }
  // Whether every read so far lies inside its array.
  Value reads_are_inside();

 private:
  Typed unchecked_value(const Syntax& syntax);
  std::vector<Typed> values(const std::vector<Syntax>& parts);
  Typed named(const Syntax& syntax);
  Typed called(const Syntax& syntax);
  Typed cast(const Syntax& syntax, halation_type type);
  [[nodiscard]] const Symbol& symbol(const Syntax& syntax) const;

  // In reads.cpp.
  Typed read(int array, const Syntax& syntax);
  Value index_of(const Syntax& syntax, int axis, halation_border mode);
  bool is_known_index(const Array& source, int axis, Value index, Span span);
  void warn_of_table(int array, int axis, Value index, Span span);
  Typed element_of(int array, const std::vector<Value>& indices);
  Typed or_fill(int array, Value present, const Typed& element);

  // In reductions.cpp.
  Typed reduction(const Syntax& syntax);
  std::vector<int> bind_all(const Syntax& reduction);
  Typed term_of(const Syntax& reduction);
  Typed reduced(const Syntax& syntax, const std::vector<int>& bound, const Typed& term);
  Typed total(Op op, const std::vector<int>& bound, const Typed& term);
  Typed extreme(Op op, const std::vector<int>& bound, const Typed& term);
  Value position_of(Op op, const std::vector<int>& bound, const Typed& term);
  Typed median(const Syntax& syntax, const std::vector<int>& bound, const Typed& term);
  Typed running_sum(const Syntax& syntax);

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

// Reports what arithmetic throws as a mistake at that place.
template <class Body>
auto within_limits(Span span, const Body& body) {
  try {
    return body();
  } catch (const Overflow&) {
    reject(span, "this integer may pass ", limits::integer_bits, " bits, which is the limit; cast ",
           "a part of it, as in f64(a), or narrow one with clamp()");
  } catch (const TooFewDigits&) {
    reject(span, "this needs every digit of a product that may have any size; give the product a ",
           "type first, as in i64(prod(...)) or f64(prod(...))");
  }
}

}  // namespace halation::compiler
