// The language's operators and functions: how their operands are promoted, and what they expand to.
#pragma once

#include "compiler/check/precision.h"
#include "compiler/check/products.h"

namespace halation::compiler {

class Arithmetic {
 public:
  // Floats are computed in the region's precision, or in f64 where an operand is.
  Arithmetic(Graph& graph, Precision& precision, const Region& region)
      : graph_(&graph), precision_(&precision), region_(region), exact_(graph) {}

  [[nodiscard]] Typed operation(const std::string& sign, const std::vector<Typed>& operands) const;
  // Nothing where no function has that name.
  [[nodiscard]] std::optional<Typed> function(const std::string& name,
                                              const std::vector<Typed>& arguments, Span span) const;
  [[nodiscard]] Value cast(const Typed& typed, halation_type type) const;

  // With the operands promoted to one Kind.
  [[nodiscard]] Typed apply(Op op, const Typed& a, const Typed& b) const;
  // Of integers, it asks for no precision until take_as_float() is told of it.
  [[nodiscard]] Typed quotient(const Typed& dividend, const Typed& divisor) const;
  [[nodiscard]] Typed mean(const Typed& sum, const Typed& count) const;
  [[nodiscard]] Value compare(Op op, const Typed& a, const Typed& b) const;
  [[nodiscard]] Value truth(const Typed& value) const;
  [[nodiscard]] Value is_nan(const Typed& value) const;
  [[nodiscard]] Typed select(const Typed& test, const Typed& a, const Typed& b) const;
  [[nodiscard]] Typed clamp(const Typed& a, const Typed& low, const Typed& high) const;
  // As floats of one Kind. An integer that f32 may round takes the region to f64.
  [[nodiscard]] std::vector<Value> floats(const std::vector<Typed>& values) const;
  // The same, whatever it rounds.
  [[nodiscard]] Value as_float(const Typed& value, Kind kind) const;
  void take_as_float(const Typed& value) const;

  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] const Products& exact() const { return exact_; }

 private:
  [[nodiscard]] Value make(Op op, Value a, Value b) const { return graph_->make(op, {a, b}); }
  [[nodiscard]] Kind float_kind(const std::vector<Typed>& values) const;
  void ask_precision_for(const std::vector<Typed>& values) const;
  [[nodiscard]] Value negation(const Typed& value) const;
  [[nodiscard]] Typed sign_of(const Typed& value) const;
  [[nodiscard]] Value compare_mixed(Op op, const Typed& a, const Typed& b) const;
  [[nodiscard]] Value floor_or_rest(Op op, Value a, Value b) const;

  Graph* graph_;
  Precision* precision_;
  Region region_;
  Products exact_;
};

std::vector<std::string> function_names();
std::vector<std::string> type_names();
std::optional<halation_type> type_named(const std::string& name);

}  // namespace halation::compiler
