// A file's axes: their extents, and which of them are the same as a caller's.
#pragma once

#include "compiler/check/scope.h"

namespace halation::compiler {

class Axes {
 public:
  explicit Axes(Scope& scope) : scope_(scope) {}

  int find_or_add(const Syntax& name, int64_t fixed = 0);
  int fix(const Syntax& name, int64_t extent);
  void define(const Syntax& name, const Syntax& formula);
  // Gives a name to an axis of an argument or of a result, and returns the axis that it then names.
  // Where the name has an extent already, the two must agree.
  int match(const Syntax& name, int axis);

 private:
  [[nodiscard]] bool is_named(int axis) const;
  void make_equal(const Syntax& name, int own, int other);

  Scope& scope_;
  Graph& graph_ = scope_.graph;
  std::set<std::string> matched_;
  size_t count_ = 0;
};

// Whether the runtime can work it out as an extent.
bool is_extent_formula(const Typed& value);

// Another axis of the same extent, so that two indices can run along it.
int twin_of(Graph& graph, int axis);

}  // namespace halation::compiler
