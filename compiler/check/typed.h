// The value of a formula, while it is being checked.
#pragma once

#include <algorithm>

#include "compiler/check/integers.h"

namespace halation::compiler {

struct Typed {
  Typed(Value of, std::optional<halation_type> named = std::nullopt) : limbs{of}, type(named) {}
  Typed(Limbs of) : limbs(std::move(of)) {}

  Limbs limbs;  // a float is one node
  // Of an integer that may have any size: see products.h.
  Value estimate = nullptr;
  // Where the source says so, through a declaration, a cast or the rules for sums.
  std::optional<halation_type> type;
  // Where the value is a quotient of integers, which a cast can round exactly: those two.
  std::vector<Typed> ratio;

  [[nodiscard]] Kind kind() const { return limbs[0]->kind; }
  [[nodiscard]] bool is_integer() const { return kind() == Kind::integer; }
  // Whether node() is all of it.
  [[nodiscard]] bool is_plain() const { return limbs.size() == 1 && estimate == nullptr; }
  [[nodiscard]] Value node() const { return limbs[0]; }
  [[nodiscard]] bool is_constant() const {
    return std::ranges::all_of(nodes(), &Node::is_constant);
  }

  [[nodiscard]] std::vector<Value> nodes() const {
    std::vector<Value> all = limbs;
    if (estimate != nullptr) all.push_back(estimate);
    return all;
  }

  // The same kind of number, with each of nodes() changed in turn.
  [[nodiscard]] Typed mapped(const std::function<Value(Value)>& change) const {
    Typed result = limbs;
    for (Value& limb : result.limbs) limb = change(limb);
    if (estimate != nullptr) result.estimate = change(estimate);
    return result;
  }
};

}  // namespace halation::compiler
