#include "compiler/ir/graph.h"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "compiler/ir/constant_folding.h"
#include "compiler/ir/typing.h"
#include "compiler/syntax/limits.h"
#include "contract/elements.h"
#include "contract/rounding.h"

namespace halation::compiler {

namespace {

std::vector<int> arrays_where(const Graph& graph, bool (*test)(const Array&)) {
  std::vector<int> found;
  for (int array = 0; array < std::ssize(graph.arrays); ++array) {
    if (test(graph.arrays[array])) found.push_back(array);
  }
  return found;
}

}  // namespace

uint64_t bits_as(halation_type type, Value constant) {
  return is_integer(type) ? static_cast<uint64_t>(constant->range.low)
                          : contract::stored_bits(constant->number(), type);
}

std::string number_text(Value constant) {
  return constant->is_integer() ? decimal(constant->range.low) : text_of(constant->real);
}

Kind kind_of(halation_type type) {
  if (is_integer(type)) return Kind::integer;
  return type == HALATION_F64 ? Kind::f64 : Kind::f32;
}

halation_type type_of(Value value) {
  if (value->is_integer()) return narrowest_type(value->range).value_or(HALATION_I64);
  return value->kind == Kind::f64 ? HALATION_F64 : HALATION_F32;
}

int Graph::add_axis(const std::string& name, int64_t fixed) {
  const int axis = static_cast<int>(axes.size());
  const int64_t most = fixed > 0 ? fixed : HALATION_PIPELINE_MAX_EXTENT;
  axes.push_back({name, add_variable({axis, {0, most - 1}}), fixed});
  return axis;
}

int Graph::add_derived_axis(const std::string& name, Value extent) {
  const int axis = add_axis(name);
  axes[axis].derived = extent;
  // An index of one value would be a constant, even where the axis is empty.
  variables.back().range.high =
      std::clamp<Wide>(extent->range.high, 2, HALATION_PIPELINE_MAX_EXTENT) - 1;
  return axis;
}

int Graph::add_variable(const Variable& variable) {
  variables.push_back(variable);
  return static_cast<int>(variables.size()) - 1;
}

int Graph::add_array(const Array& array) {
  arrays.push_back(array);
  return static_cast<int>(arrays.size()) - 1;
}

std::vector<int> Graph::order() const {
  std::vector<int> sorted;
  std::set<int> seen;
  const std::function<void(int)> visit = [&](int array) {
    if (!seen.insert(array).second) return;
    for (const Value node : nodes_under(arrays[array])) {
      if (node->op == Op::read) visit(node->array());
    }
    if (!arrays[array].is<Last>()) return sorted.push_back(array);
    const Iteration& loop = iterations[arrays[array].as<Last>().iteration];
    std::vector<State> states = loop.states;
    states.push_back(loop.counter);
    for (const auto role : {&State::start, &State::carried, &State::next}) {
      for (const State& state : states) {
        if (state.*role != none) visit(state.*role);
      }
    }
    for (const State& state : states) {
      seen.insert(state.last);
      sorted.push_back(state.last);
    }
  };
  // A stage may need a list's length without reading the list.
  for (const Axis& axis : axes) {
    if (axis.list != none) visit(axis.list);
  }
  for (const int array : outputs()) visit(array);
  return sorted;
}

bool Graph::is_among(const std::vector<int>& others, int array) const {
  return std::ranges::count(others, array) > 0 ||
         std::ranges::find_first_of(others, arrays[array].parts) != others.end();
}

std::vector<int> Graph::inputs() const {
  return arrays_where(*this, [](const Array& array) { return array.is<Input>(); });
}

std::vector<int> Graph::outputs() const {
  return arrays_where(*this, [](const Array& array) { return array.output; });
}

bool Graph::is_listed(int axis) const {
  std::vector<bool> listed;
  for (int each = 0; each <= axis; ++each) {
    listed.push_back(axes[each].list != none ||
                     std::ranges::any_of(nodes_under({axes[each].derived}), [&](Value node) {
                       return node->op == Op::extent && listed[node->axis()];
                     }));
  }
  return listed.back();
}

std::set<int> Graph::sizing_params(bool of_windows_alone) const {
  std::set<int> found;
  for (const Axis& axis : axes) {
    if (of_windows_alone && axis.first == nullptr) continue;
    for (const Value node : nodes_under({axis.derived, axis.first})) {
      if (node->op == Op::param) found.insert(node->param());
    }
  }
  return found;
}

bool Graph::is_range(int variable) const {
  const int axis = variables[variable].axis;
  return axis == none || axes[axis].first != nullptr;
}

int64_t Graph::count(int variable) const {
  const auto& [axis, range] = variables[variable];
  return axis == none ? static_cast<int64_t>(range.size()) : axes[axis].fixed;
}

bool Graph::is_index(int variable) const {
  const int axis = variables[variable].axis;
  return axis != none && axes[axis].variable == variable;
}

Graph Graph::scratch() const {
  Graph copy;
  copy.arrays = arrays;
  copy.axes = axes;
  copy.variables = variables;
  copy.params = params;
  copy.wraps = wraps;
  return copy;
}

Value Graph::make(Node node) {
  if (const Value simpler = constant_folded(*this, node)) return simpler;
  infer_type(*this, node);
  if (node.is_integer() && node.range.size() == 1 && !node.is_constant()) {
    return integer(node.range.low);
  }
  node.variables.clear();
  node.reads = node.op == Op::read || node.op == Op::temporary;
  node.recurs = node.op == Op::read && arrays[node.array()].is<Past>();
  if (node.op == Op::variable) node.variables.insert(node.variable());
  for (const Value operand : node.operands) {
    node.variables.insert(operand->variables.begin(), operand->variables.end());
    node.reads |= operand->reads;
    node.recurs |= operand->recurs;
  }
  for (const int variable : node.bound()) node.variables.erase(variable);

  auto& kept = nodes_[{node.op, node.operands, node.attribute, node.kind, node.range.low,
                       node.range.high, std::bit_cast<uint64_t>(node.real)}];
  if (!kept) kept = std::make_shared<const Node>(std::move(node));
  if (nodes_.size() > limits::graph_nodes) {
    reject({}, "the formulas come to more than ", limits::graph_nodes,
           " operations, which is the limit; split the file");
  }
  return kept.get();
}

Value Graph::make(Op op, std::vector<Value> operands, Attribute attribute) {
  return make({op, std::move(operands), std::move(attribute)});
}

Value Graph::integer(Wide value) {
  return make({.op = Op::constant, .range = {value, value}});
}

Value Graph::real(double value, Kind kind) {
  return make({.op = Op::constant, .kind = kind, .real = value});
}

std::vector<Value> Graph::indices(const std::vector<int>& along) {
  std::vector<Value> values;
  values.reserve(along.size());
  for (const int axis : along) values.push_back(index(axis));
  return values;
}

Value Graph::within(Value value, const Range& known) {
  const Range both = intersection(value->range, known);
  if (both == value->range || both.size() < 1) return value;
  return make({.op = Op::within, .operands = {value}, .range = both});
}

Value Graph::convert(Value value, Kind kind) {
  return make({.op = Op::convert, .operands = {value}, .kind = kind});
}

Value Graph::border(Value index, int axis, halation_border mode) {
  // A constant border reads the edge, and a select then drops it.
  if (mode == HALATION_BORDER_CONSTANT) mode = HALATION_BORDER_EDGE;
  return make({.op = Op::border, .operands = {index}, .attribute = Border{axis, mode}});
}

Value Graph::reduce(Op op, const std::vector<int>& bound, Value body) {
  return make({.op = Op::reduce, .operands = {body}, .attribute = Reduction{op, bound}});
}

std::vector<Value> nodes_under(const std::vector<Value>& roots) {
  return nodes_under(roots, [](Value /*node*/) { return false; });
}

std::vector<Value> nodes_under(const std::vector<Value>& roots,
                               const std::function<bool(Value)>& is_leaf) {
  std::vector<Value> sorted;
  std::unordered_set<Value> seen;
  const std::function<void(Value)> visit = [&](Value node) {
    if (node == nullptr || !seen.insert(node).second) return;
    if (!is_leaf(node)) std::ranges::for_each(node->operands, std::cref(visit));
    sorted.push_back(node);
  };
  for (const Value root : roots) visit(root);
  return sorted;
}

std::vector<Value> nodes_under(const Array& array) {
  return nodes_under(array.formulas());
}

}  // namespace halation::compiler
