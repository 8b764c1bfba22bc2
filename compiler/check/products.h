// Integers that may have any size, as a product over an axis has.
//
// Such a one is exact below 2^96. From there on its limbs stay at that bound, with the right sign,
// and its estimate, an f64, has the value. So it still stores rightly in every type. What would
// need the digits that the estimate lacks is refused.
#pragma once

#include "compiler/check/typed.h"

namespace halation::compiler {

// An operation would need every digit of such an integer.
struct TooFewDigits : std::exception {};

// These take any integers, and are those of Integers where none has an estimate.
class Products {
 public:
  explicit Products(Graph& graph) : graph_(&graph), integers_(graph) {}

  // Of the term, over the variables.
  [[nodiscard]] Typed product(const std::vector<int>& bound, const Typed& term) const;
  [[nodiscard]] Typed sum(const std::vector<int>& bound, const Typed& term) const;
  [[nodiscard]] Typed extreme(Op op, const std::vector<int>& bound, const Typed& term) const;

  [[nodiscard]] Typed apply(Op op, const Typed& a, const Typed& b) const;
  [[nodiscard]] Value compare(Op op, const Typed& a, const Typed& b) const;
  [[nodiscard]] Typed select(Value test, const Typed& a, const Typed& b) const;
  [[nodiscard]] Typed abs(const Typed& a) const;
  // As an f64.
  [[nodiscard]] Value real(const Typed& a) const;
  // How many points the variables run through.
  [[nodiscard]] Typed count(const std::vector<int>& bound) const;

 private:
  [[nodiscard]] Value number(double value) const { return graph_->real(value, Kind::f64); }
  [[nodiscard]] Value is_exact(const Typed& a) const;
  [[nodiscard]] Value bounded(Value estimate, double most) const;
  [[nodiscard]] Typed with_estimate(const Limbs& limbs, Value estimate) const;
  [[nodiscard]] Typed settled(const Limbs& exact, Value holds, Value estimate) const;
  [[nodiscard]] Typed unbounded_product(const std::vector<int>& bound, const Typed& term) const;

  Graph* graph_;
  Integers integers_;
};

}  // namespace halation::compiler
