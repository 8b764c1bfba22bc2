// One operation of a formula.
#pragma once

#include <set>
#include <variant>
#include <vector>

#include "compiler/ir/range.h"

namespace halation::compiler {

inline constexpr int none = -1;

enum class Kind { integer, f32, f64 };

// The operands of arithmetic have one Kind, and a test is the integer 0 or 1.
enum class Op {
  constant,
  variable,   // with a VariableId
  param,      // with a ParamId
  extent,     // with an AxisId
  read,       // with an ArrayId, at indices that are inside it
  temporary,  // with a TemporaryId: a plane of a kernel's tile, at offsets along x and y. Further
              // operands name the variables that it depends on
  border,     // with a Border: the index that stands for another
  inside,     // with an AxisId: whether an index lies on that axis
  unbounded,  // of an axis's index, in a stage that goes on past that axis's ends
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  rounded_divide,
  minimum,  // of floats, these three pass on a NaN
  maximum,
  ranked,  // with a Rank: the operand that would be there if they were sorted
  abs,
  less,
  less_equal,
  equal,
  select,
  multiply_add,  // of floats: the first times the second, plus the third, in one rounding
  sqrt,
  exp,
  log,
  pow,
  floor,
  atan2,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  tanh,
  erf,
  log2,
  log1p,
  expm1,
  hypot,
  round,
  bit_and,  // these three take integers in two's complement
  bit_or,
  bit_xor,
  shift_left,  // these two by a count from 0 to 64
  shift_right,
  popcount,   // of an integer that is not negative
  order_key,  // a float's bits, as an integer that sorts as it does
  from_key,   // the float of the node's Kind that has that key
  remainder,  // of floats: exact, with the sign of the dividend
  convert,    // to the node's Kind; a constant keeps all its digits
  cast,       // with a halation_type: as storing to it does
  within,     // its operand, which is known to lie in the node's range
  wrap,       // to i64, keeping the low bits
  reduce,     // with a Reduction, of its operand. A second is a position, and the result is then
              // that of the first extreme. Where it is `ranked`, the second is the rank from 0, and
              // a third is the result for that rank or the one below
};

// A position in one of the graph's lists, which cannot be taken for one in another.
template <class Of>
struct Id {
  int value;
  auto operator<=>(const Id&) const = default;
};
using VariableId = Id<struct Variable>;
using ParamId = Id<struct Param>;
using AxisId = Id<struct Axis>;
using ArrayId = Id<struct Array>;
using TemporaryId = Id<struct Temporary>;
using Rank = Id<struct Sorted>;

struct Border {
  int axis;
  halation_border mode;
  auto operator<=>(const Border&) const = default;
};

struct Reduction {
  Op op;
  std::vector<int> bound;  // the variables that it runs over
  auto operator<=>(const Reduction&) const = default;
};

// What an operation takes beside its operands.
using Attribute = std::variant<std::monostate, VariableId, ParamId, AxisId, ArrayId, TemporaryId,
                               Rank, Border, halation_type, Reduction>;

struct Node;
// Equal formulas are one node, so pointers compare as formulas do.
using Value = const Node*;

struct Node {
  Op op;
  std::vector<Value> operands = {};
  Attribute attribute = {};
  Kind kind = Kind::integer;
  Range range = {};  // of an integer
  double real = 0;   // of a float constant, which takes its Kind's precision only where it is used

  std::set<int> variables = {};  // those that are free in it
  bool reads = false;            // whether it depends on an array
  bool recurs = false;           // whether one of those is a Past

  // Each throws for an operation that has no such attribute.
  [[nodiscard]] int variable() const { return std::get<VariableId>(attribute).value; }
  [[nodiscard]] int param() const { return std::get<ParamId>(attribute).value; }
  [[nodiscard]] int array() const { return std::get<ArrayId>(attribute).value; }
  [[nodiscard]] int temporary() const { return std::get<TemporaryId>(attribute).value; }
  [[nodiscard]] int rank() const { return std::get<Rank>(attribute).value; }
  [[nodiscard]] int axis() const {
    return op == Op::border ? std::get<Border>(attribute).axis : std::get<AxisId>(attribute).value;
  }
  [[nodiscard]] halation_border mode() const { return std::get<Border>(attribute).mode; }
  [[nodiscard]] halation_type type() const { return std::get<halation_type>(attribute); }
  [[nodiscard]] const Reduction& reduction() const { return std::get<Reduction>(attribute); }
  // The variables that it binds, which only a reduction does.
  [[nodiscard]] std::vector<int> bound() const {
    return op == Op::reduce ? reduction().bound : std::vector<int>();
  }

  [[nodiscard]] bool is_constant() const { return op == Op::constant; }
  [[nodiscard]] bool is_integer() const { return kind == Kind::integer; }
  [[nodiscard]] bool equals(Wide value) const {
    return is_constant() && is_integer() && range.low == value;
  }
  [[nodiscard]] double number() const {
    return is_integer() ? static_cast<double>(range.low) : real;
  }
};

}  // namespace halation::compiler
