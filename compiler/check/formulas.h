// Gives a formula's syntax its meaning: names, reads and their borders, and reductions.
#pragma once

#include "compiler/check/arithmetic.h"
#include "compiler/check/scope.h"
#include "compiler/syntax/limits.h"

namespace halation::compiler {

// A reduction's variables, and the formulas that it has of them.
struct Terms {
  std::vector<int> bound;
  Value present;  // whether a point counts
  Typed term;
  std::vector<Typed> keys = {};  // of its bins
};

class Formulas {
 public:
  // In a formula for an extent, an axis's name stands for its extent.
  enum class Use { value, extent };

  explicit Formulas(Scope& scope, const Region& region = {}, Use use = Use::value);

  void bind(const std::string& name, int axis);
  // Lets the formula read its own stage, strictly behind, as that array of the scope's.
  void recur(const Recurrence& along) { recurrence_ = along; }
  Typed value(const Syntax& syntax);
  // A quotient of integers that goes to an integer type is never a float.
  Typed value_for(const Syntax& syntax, std::optional<halation_type> type);
  // `what` names it in an error.
  int64_t whole_number(const Syntax& syntax, const std::string& what, const Range& allowed);
  [[nodiscard]] const Symbol& array_named(const Syntax& syntax) const;
  // The keys are formulas of the reduction's variables too.
  Terms terms_of(const Syntax& reduction, const std::vector<Syntax>& keys = {});

  [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }
  [[nodiscard]] const std::set<Need>& needs() const { return needs_; }
  // Whether every read so far lies inside its array.
  Value reads_are_inside();

 private:
  // A name that only this formula has: an index, or an argument of a function.
  struct Local {
    std::optional<Typed> value = {};
    const Symbol* array = nullptr;
    int axis = none;
    int height = 0;  // the operations that are chained in its value
  };

  Typed unchecked_value(const Syntax& syntax);
  std::vector<Typed> values(const std::vector<Syntax>& parts);
  Typed named(const Syntax& syntax);
  Typed operation(const Syntax& syntax);
  Typed called(const Syntax& syntax);
  Typed cast(const Syntax& syntax, halation_type type);
  [[nodiscard]] const Symbol& symbol(const Syntax& syntax) const;
  [[nodiscard]] int axis_named(const Syntax& name) const;

  // In functions.cpp.
  Typed applied(const Syntax& call, const Declaration& function);
  Local argument(const Syntax& syntax);

  // In reads.cpp.
  Typed read(const Symbol& array, const Syntax& syntax);
  Value index_of(const Syntax& syntax, int axis, halation_border mode);
  bool is_known_index(const Array& source, int axis, Value index, Span span);
  void require_behind(Value index, Span span) const;
  void warn_of_table(const Array& table, int axis, Value index, Span span);
  Typed element_of(int array, const std::vector<Value>& indices);
  Typed or_fill(const Symbol& array, Value present, const Typed& element);

  // In binders.cpp.
  int bind_axis(const Syntax& binder, const Syntax& reduction);
  int bind_range(const Syntax& binder, std::vector<Value>& tests);
  Value end_of_range(const Syntax& syntax, const char* what);

  // In reductions.cpp.
  Typed reduction(const Syntax& syntax);
  Typed total(Op op, const Terms& terms);
  Typed count_of(const Terms& terms);
  Typed mean(const Terms& terms);
  Typed variance(const Terms& terms);
  Typed or_worst(Op op, const Terms& terms);
  Typed extreme(Op op, const Terms& terms);
  Value position_of(Op op, const Terms& terms);
  Typed running_sum(const Syntax& syntax);

  // In ranks.cpp.
  Typed sorted_median(const Terms& terms);
  Typed percentile(const Syntax& syntax, const Terms& terms);

  Scope* scope_;
  Graph* graph_;
  Arithmetic arithmetic_;
  Use use_;
  std::map<std::string, Local> locals_;
  std::vector<Value> inside_;
  std::set<Need> needs_;
  std::optional<Recurrence> recurrence_;
  bool hides_own_index_ = false;  // whether a reduction here runs along the recurrence's axis
  bool is_guarded_ = false;       // whether a reduction here leaves points out
  int64_t window_ = 1;
  int depth_ = 0, height_ = 0, casts_ = 0;
};

const std::vector<std::string>& reduction_names();
// A reduction's condition or its percentage, or null.
const Syntax* clause_of(const Syntax& reduction, std::string_view text);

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
