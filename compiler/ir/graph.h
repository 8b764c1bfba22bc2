// The IR: a checked pipeline, as a graph of arrays. Each is an input, a table, or a step that
// computes it from others.
//
//   input a[y, x]: u8                       Input
//   s[y, x] = a[y, x - 1] + a[y, x + 1]     Map, whose body is add(read(a, ...), read(a, ...))
//   output h = count(y, x) by s[y, x] ...   Scatter, with a term and a key
//
// A formula is made of Nodes (node.h). They never change, and equal formulas are one node, so a
// pass rewrites by making new ones. Graph::make() gives each its type and range (typing.h), and
// folds what is constant. Each kind of step is a type in steps/, and array.h lists them.
//
// A Graph holds nothing of a plan. The planner starts from a copy, a PlannedGraph (layout.h), and
// ends with a Plan (plan.h), which is all that the lowering reads.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <vector>

#include "compiler/ir/array.h"
#include "compiler/syntax/source.h"

namespace halation::compiler {

struct Variable {
  int axis = none;  // where it runs along the whole of one
  Range range;
};

struct Axis {
  std::string name;
  int variable = none;  // the index of every array that has this axis
  int64_t fixed = 0;    // its extent, where the source states one
  Value derived = nullptr;
  int list = none;  // the array whose length it is
  // Of one that stands for a range whose ends come with the call: the first of that range.
  Value first = nullptr;
  bool ends_window = false;  // whether it stands for such an end, which is rounded from floats

  [[nodiscard]] bool is_given() const { return fixed == 0 && derived == nullptr && list == none; }
};

struct Param {
  std::string name;
  halation_type type;
  Value initial = nullptr;
  std::set<int> fills = {};  // the arrays of integers whose border it is, and which must hold it
  Range range = {};          // of an integer, as it is declared
  Value least = nullptr, most = nullptr;  // that a call may give, where its type has more
};

Kind kind_of(halation_type type);
// The narrowest that holds it.
halation_type type_of(Value value);

// A constant as an element of that type, in the low bytes.
uint64_t bits_as(halation_type type, Value constant);

std::string number_text(Value constant);

// An integer's range would pass 64 bits.
struct Overflow : std::exception {};

class Graph {
 public:
  // Deques, so that a reference outlives the next addition.
  std::deque<Array> arrays;
  std::deque<Axis> axes;
  std::vector<Variable> variables;
  std::vector<Param> params;
  std::vector<Iteration> iterations;  // each after any that it is inside
  std::vector<CompileError> warnings;
  std::set<int> ranked_axes;  // those that a median or a percentile runs along
  // Whether a range past 64 bits keeps its low bits. A part of a sum may leave the range that the
  // checker found for the whole, and comes back.
  bool wraps = false;

  int add_axis(const std::string& name, int64_t fixed = 0);
  // One with that extent, which is made of extents and params. Its index is known to be below it.
  int add_derived_axis(const std::string& name, Value extent);
  int add_variable(const Variable& variable);
  int add_array(const Array& array);
  // The arrays that the outputs depend on, each after those that it reads. An iteration's Last
  // arrays come together, after all that it needs.
  [[nodiscard]] std::vector<int> order() const;
  // Whether the array is, or one of its parts.
  [[nodiscard]] bool is_among(const std::vector<int>& others, int array) const;
  [[nodiscard]] std::vector<int> inputs() const;
  [[nodiscard]] std::vector<int> outputs() const;
  // Whether its extent is a list's length, or is made from one.
  [[nodiscard]] bool is_listed(int axis) const;
  // The params that the extents of windows are made of, or those of any axis.
  [[nodiscard]] std::set<int> sizing_params(bool of_windows_alone) const;
  // Whether it runs over a range, whose ends may come with the call.
  [[nodiscard]] bool is_range(int variable) const;
  // Of a variable: how many values it takes, or 0 where only a call knows.
  [[nodiscard]] int64_t count(int variable) const;
  // Whether it is an axis's own variable.
  [[nodiscard]] bool is_index(int variable) const;

  // A graph with the same lists, for formulas that are thrown away, and so should not count
  // towards this one's limit. This one must outlive it.
  [[nodiscard]] Graph scratch() const;
  void forget_nodes() { nodes_.clear(); }

  // These work out the Kind and the range, and fold what is constant.
  Value make(Node node);
  Value make(Op op, std::vector<Value> operands, Attribute attribute = {});
  Value integer(Wide value);
  Value real(double value, Kind kind = Kind::f32);
  Value variable(int id) { return make(Op::variable, {}, VariableId{id}); }
  Value extent(int axis) { return make(Op::extent, {}, AxisId{axis}); }
  Value index(int axis) { return variable(axes[axis].variable); }
  std::vector<Value> indices(const std::vector<int>& along);
  Value unbounded(int axis) { return make(Op::unbounded, {index(axis)}); }
  Value within(Value value, const Range& known);
  Value convert(Value value, Kind kind);
  Value border(Value index, int axis, halation_border mode);
  Value reduce(Op op, const std::vector<int>& bound, Value body);

 private:
  using Key = std::tuple<Op, std::vector<Value>, Attribute, Kind, Wide, Wide, uint64_t>;

  // A copy of a Graph shares the nodes made so far, which never change.
  std::map<Key, std::shared_ptr<const Node>> nodes_;
};

// Each node under the roots once, and after its operands.
std::vector<Value> nodes_under(const std::vector<Value>& roots);
std::vector<Value> nodes_under(const Array& array);
// The same, without what lies only under a node that `is_leaf`.
std::vector<Value> nodes_under(const std::vector<Value>& roots,
                               const std::function<bool(Value)>& is_leaf);

}  // namespace halation::compiler
