// The language's operators and functions: how their operands are promoted, and what they expand to.
#pragma once

#include "generators/language/graph.h"

namespace halation::language {

struct Typed {
  Typed(Value of, std::optional<halation_type> named = std::nullopt) : value(of), type(named) {}

  Value value;
  // Where the source says so, through a declaration, a cast or the rules for sums.
  std::optional<halation_type> type;
  // Where the value is a quotient of integers, which a cast can round exactly.
  Value dividend = nullptr, divisor = nullptr;
};

class Arithmetic {
 public:
  // Floats are computed in `least`, or in f64 where an operand is.
  Arithmetic(Graph& graph, Kind least) : graph_(&graph), least_(least) {}

  [[nodiscard]] Typed operation(const std::string& sign, const std::vector<Value>& operands) const;
  // Nothing where no function has that name.
  [[nodiscard]] std::optional<Typed> function(const std::string& name,
                                              const std::vector<Value>& arguments, Span span) const;
  [[nodiscard]] Value cast(const Typed& typed, halation_type type) const;

  // With the operands promoted to one Kind.
  [[nodiscard]] Value apply(Op op, const std::vector<Value>& operands) const;
  [[nodiscard]] Typed quotient(Value dividend, Value divisor) const;
  [[nodiscard]] Value truth(Value value) const;
  [[nodiscard]] Value is_nan(Value value) const;
  [[nodiscard]] Value select(Value test, Value if_true, Value if_false) const;
  [[nodiscard]] std::vector<Value> promoted(std::vector<Value> values, bool to_float = false) const;

 private:
  [[nodiscard]] Value compare(Op op, Value first, Value second) const;
  [[nodiscard]] Value negation(Value value) const;

  Graph* graph_;
  Kind least_;
};

std::vector<std::string> function_names();
std::vector<std::string> type_names();
std::optional<halation_type> type_named(const std::string& name);

}  // namespace halation::language
