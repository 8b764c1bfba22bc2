// The typed stage graph: arrays, each defined by a formula over its axes.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <vector>

#include "compiler/ir/range.h"
#include "compiler/syntax/source.h"
#include "halation/stencil.h"

namespace halation::compiler {

enum class Kind { integer, f32, f64 };

// The operands of arithmetic have one Kind, and a test is the integer 0 or 1.
enum class Op {
  constant,
  variable,  // `id` names it, as it does the next two
  param,
  extent,
  read,    // array `id`, at indices that are inside it
  tile,    // plane `id` of a fused kernel, at offsets along x and y
  border,  // the index that stands for another, on axis `id`, under `mode`
  inside,  // whether an index lies on axis `id`
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  rounded_divide,
  minimum,  // of floats, these three pass on a NaN
  maximum,
  ranked,  // the operand that would be at index `id` if they were sorted
  abs,
  less,
  less_equal,
  equal,
  select,
  sqrt,
  exp,
  log,
  pow,
  floor,
  atan2,
  remainder,  // of floats: exact, with the sign of the dividend
  convert,    // to the node's Kind; a constant keeps all its digits
  cast,       // as storing to type `id` does
  within,     // its operand, which is known to lie in the node's range
  wrap,       // to i64, keeping the low bits
  reduce,     // its operand over the `bound` variables, by the Op `id`
};

struct Node;
// Equal formulas are one node, so pointers compare as formulas do.
using Value = const Node*;

struct Node {
  Op op;
  std::vector<Value> operands = {};
  int id = 0;
  Kind kind = Kind::integer;
  Range range = {};  // of an integer
  double real = 0;   // of a float constant, which takes its Kind's precision only where it is used
  halation_border mode = HALATION_BORDER_EDGE;
  std::vector<int> bound = {};

  std::set<int> variables = {};  // those that are free in it
  bool reads = false;            // whether it depends on an array

  [[nodiscard]] bool is_constant() const { return op == Op::constant; }
  [[nodiscard]] bool is_integer() const { return kind == Kind::integer; }
  [[nodiscard]] bool equals(Wide value) const {
    return is_constant() && is_integer() && range.low == value;
  }
  [[nodiscard]] double number() const {
    return is_integer() ? static_cast<double>(range.low) : real;
  }
};

inline constexpr int none = -1;

struct Variable {
  int axis = none;  // where it runs along the whole of one
  Range range;
};

struct Axis {
  std::string name;
  int variable = none;  // the index of every array that has this axis
  int64_t fixed = 0;    // its extent, where the source states one
  Value derived = nullptr;
  bool channel = false;  // whether the planner takes it for a short one
};

struct Param {
  std::string name;
  halation_type type;
  Value initial = nullptr;
  std::set<int> fills = {};  // the arrays of integers whose border it is, and which must hold it
};

// An axis has at least this extent, wherever the array that needs it is not empty.
struct Need {
  int axis;
  int64_t extent;

  auto operator<=>(const Need&) const = default;
};

// An integer lies within `unit`, which includes 0, times the extents of these axes.
struct Growth {
  std::set<int> axes;
  Range unit;
};

struct Array {
  enum class Role {
    input,
    table,
    stage,
    fold,  // the body, over the `reduced` axes. With a key, that is the index of its last axis
    scan,  // the running sums of the body, along the one `reduced` axis
  };

  Role role;
  std::string name;
  Span span;
  std::vector<int> axes = {};
  halation_type type = HALATION_F32;  // in memory
  Range range = {};
  bool output = false;
  Value body = nullptr, key = nullptr;
  Op fold = Op::add;
  std::vector<int> reduced = {};
  std::vector<Value> entries = {};  // a table's constants, in C order
  std::vector<halation_border> borders = {};
  std::optional<Growth> growth = {};
  // Of a stage of integers that its type does not hold: the stages that its readers take instead.
  std::vector<int> parts = {};
  bool is_part = false;
  std::set<Need> needs = {};
  bool interleaved = false;  // whether the planner takes a pixel's channels to be neighbours
};

Kind kind_of(halation_type type);
// The narrowest that holds it.
halation_type type_of(Value value);

// A constant as an element of that type, in the low bytes.
uint64_t bits_as(halation_type type, Value constant);

// An integer's range would pass 64 bits.
struct Overflow : std::exception {};

class Graph {
 public:
  // Deques, so that a reference outlives the next addition.
  std::deque<Array> arrays;
  std::deque<Axis> axes;
  std::vector<Variable> variables;
  std::vector<Param> params;
  std::vector<CompileError> warnings;
  // Whether a range past 64 bits keeps its low bits. A part of a sum may leave the range that the
  // checker found for the whole, and comes back.
  bool wraps = false;

  int add_axis(const std::string& name, int64_t fixed = 0);
  int add_variable(const Variable& variable);
  int add_array(const Array& array);
  // The arrays that the outputs depend on, each after those that it reads.
  [[nodiscard]] std::vector<int> order() const;
  // Whether the array is, or one of its parts.
  [[nodiscard]] bool is_among(const std::vector<int>& others, int array) const;
  [[nodiscard]] std::vector<int> inputs() const;
  [[nodiscard]] std::vector<int> outputs() const;
  // Of a variable: how many values it takes, or 0 where only a call knows.
  [[nodiscard]] int64_t count(int variable) const;
  // Whether it is an axis's own variable.
  [[nodiscard]] bool is_index(int variable) const;

  // These work out the Kind and the range, and fold what is constant.
  Value make(Node node);
  Value make(Op op, std::vector<Value> operands, int id = 0);
  Value integer(Wide value);
  Value real(double value, Kind kind = Kind::f32);
  Value variable(int id) { return make(Op::variable, {}, id); }
  Value index(int axis) { return variable(axes[axis].variable); }
  std::vector<Value> indices(const std::vector<int>& along);
  Value within(Value value, const Range& known);
  Value convert(Value value, Kind kind);
  Value border(Value index, int axis, halation_border mode);
  Value reduce(Op op, const std::vector<int>& bound, Value body);

 private:
  using Key = std::tuple<Op, std::vector<Value>, int, Kind, Wide, Wide, uint64_t, halation_border,
                         std::vector<int>>;

  // A copy of a Graph shares the nodes made so far, which never change.
  std::map<Key, std::shared_ptr<const Node>> nodes_;
};

// Each node under the roots once, and after its operands.
std::vector<Value> nodes_under(const std::vector<Value>& roots);
std::vector<Value> nodes_under(const Array& array);

}  // namespace halation::compiler
