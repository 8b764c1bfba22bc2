// Several steps of an iteration in one pass on CUDA.
#include <ranges>

#include "compiler/ir/fields.h"
#include "generators/cells/deep_tiles.h"
#include "generators/common/intrinsics.h"
#include "generators/pipeline/lower.h"
#include "generators/pipeline/numbers.h"
#include "generators/pipeline/steps/map.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::Field;
using compiler::none;
using compiler::Op;
using compiler::State;
using compiler::Value;

namespace {

class Builder {
 public:
  Builder(DeepTiles& tiles, const Kernel& kernel, const compiler::Iteration& loop)
      : d_(tiles), kernel_(kernel), loop_(loop) {}

  void build() {
    load();
    const int rounds = std::ranges::max(fields_, {}, &Field::round).round;
    for (step_ = 0; step_ < pass_.blockings.at(kernel_.variant).depth; ++step_) {
      for (round_ = 1; round_ <= rounds; ++round_) take_round();
      move_on();
    }
    store();
  }

 private:
  // An element of a Func.
  struct Held {
    Func func;
    int element = 0;
  };

  // Of an array, in the order of its channels.
  [[nodiscard]] std::vector<size_t> fields_of(int array) const {
    std::vector<size_t> found;
    for (size_t field = 0; field < fields_.size(); ++field) {
      if (fields_[field].place->array() == array) found.push_back(field);
    }
    const auto channels = [&](size_t field) {
      std::vector<compiler::Range> all;
      for (const Value index : fields_[field].place->operands) all.push_back(index->range);
      return all;
    };
    std::ranges::sort(found, {}, channels);
    return found;
  }

  void hold(const Func& func, const std::vector<size_t>& fields,
            const std::function<Expr(size_t)>& value) {
    std::vector<Expr> values;
    values.reserve(fields.size());
    for (const size_t field : fields)
      values.push_back(cast(lanes_for(fields_[field].place, 32), value(field)));
    func(cells_.at) = Tuple(values);
    for (int element = 0; const size_t field : fields) held_[field] = {func, element++};
  }

  void load() {
    std::vector<size_t> loaded;
    for (size_t field = 0; field < fields_.size(); ++field) {
      if (fields_[field].body == nullptr) loaded.push_back(field);
    }
    hold(d_.loaded, loaded, [&](size_t field) { return from_array(fields_[field].place); });
  }

  [[nodiscard]] bool outlives_round(size_t field) const {
    const auto reads_it = [&](const Field& other) {
      return other.round > round_ &&
             std::ranges::any_of(compiler::nodes_under({other.body}), [&](Value node) {
               const auto tap = tap_in(graph_, pass_, node);
               return tap && tap->field == field;
             });
    };
    return std::ranges::count(loop_.states, fields_[field].place->array(), &State::next) > 0 ||
           std::ranges::any_of(fields_, reads_it);
  }

  void take_round() {
    std::vector<size_t> kept;
    for (size_t field = 0; field < fields_.size(); ++field) {
      if (fields_[field].round == round_ && outlives_round(field)) kept.push_back(field);
    }
    done_.clear();
    hold(d_.add_round(), kept, [&](size_t field) { return visit(fields_[field].body); });
  }

  void move_on() {
    const std::vector<Held> before = held_;
    for (int newer = none; const State& state : loop_.states) {
      const std::vector<size_t> sources = fields_of(state.next != none ? state.next : newer);
      for (size_t channel = 0; const size_t field : fields_of(state.carried))
        held_[field] = before[sources[channel++]];
      newer = state.carried;
    }
  }

  void store() {
    std::vector<Expr> elements;
    int channels = 0;
    for (const State& state : loop_.states) {
      std::vector<Expr> all;
      for (const size_t field : fields_of(state.carried)) {
        all.push_back(to_memory(graph_.arrays[state.carried].type,
                                cells_.tap(held_[field].func, held_[field].element)));
      }
      channels = static_cast<int>(all.size());
      elements.push_back(channels == 1 ? all[0] : mux(d_.channel, all));
    }
    const std::array<Expr, 3> place = d_.store(elements, channels);
    Expr rest = d_.at[2];
    std::vector<Expr> indices;
    for (const int axis : std::views::reverse(kernel_.result().axes)) {
      const size_t side = side_of(pass_, axis);
      const auto extent = static_cast<int>(graph_.axes[axis].fixed);
      indices.insert(indices.begin(), side < place.size()
                                          ? place[side]
                                          : std::exchange(rest, rest / extent) % extent);
    }
    d_.output = declare_output(kernel_);
    d_.output(kernel_.coordinates(kernel_.step.writes[0], indices)) = d_.stored_value();
  }

  Expr from_array(Value read) {
    std::vector<Expr> indices;
    for (const Value index : read->operands) {
      const bool is_plain = index->is_constant() || index->op == Op::variable;
      indices.push_back(is_plain ? cast<int32_t>(visit(index))
                                 : promised(visit(index), index->range, index->reads));
    }
    const int array = read->array();
    const Expr value = from_memory(graph_.arrays[array].type,
                                   kernel_.reads.at(array)(kernel_.coordinates(array, indices)));
    return array == loop_.counter.carried ? value + step_ : value;
  }

  Expr visit(Value node) {
    if (const auto known = done_.find(node); known != done_.end()) return known->second;
    return done_[node] = translate(node);
  }

  Expr translate(Value node) {
    if (const auto tap = tap_in(graph_, pass_, node)) {
      const Held& held = held_[tap->field];
      const CellBorder border{{int{tap->borders[0]}, int{tap->borders[1]}, int{tap->borders[2]}}};
      return cast(lanes_for(node, 32),
                  fields_[tap->field].round == round_
                      ? visit(fields_[tap->field].body)
                      : cells_.tap(held.func, held.element, tap->offsets, border));
    }
    if (node->op == Op::read) return from_array(node);
    if (node->op == Op::param) return kernel_.params.at(node->param());
    if (node->op == Op::extent) return kernel_.extents.at(node->axis());
    if (node->op == Op::variable) {
      const size_t side = side_of(pass_, graph_.variables[node->variable()].axis);
      return cells_.runs.at(side).first + cells_.cell.at(side);
    }
    if (node->op == Op::inside || node->op == Op::border) {
      const size_t side = side_of(pass_, node->axis());
      const std::optional<int> offset = cell_offset(graph_, node->operands[0], node->axis());
      if (node->op == Op::inside && side < pass_.sides.size() && offset &&
          node->operands[0]->op != Op::border && std::abs(*offset) <= cells_.shape.cells[side]) {
        return cells_.is_inside(side, *offset);
      }
      return bordered(node, visit(node->operands[0]), kernel_.extents.at(node->axis()));
    }
    std::vector<Expr> operands;
    operands.reserve(node->operands.size());
    for (const Value operand : node->operands) operands.push_back(visit(operand));
    return computed(node, operands, true);
  }

  DeepTiles& d_;
  const Kernel& kernel_;
  const compiler::Iteration& loop_;
  const Cells& cells_ = d_.cells;
  const compiler::PlannedGraph& graph_ = kernel_.graph;
  const compiler::DeepPass& pass_ = kernel_.step.pass;
  const std::vector<Field>& fields_ = pass_.fields;
  std::vector<Held> held_ = std::vector<Held>(fields_.size());
  int step_ = 0, round_ = 0;
  std::map<Value, Expr> done_;  // in this round
};

}  // namespace

Pipeline lower(const Kernel& kernel, const Target& target, const compiler::Last& last) {
  const compiler::Blocking& shape = kernel.step.pass.blockings.at(kernel.variant);
  const int lanes =
      kernel.variant == Variant::aligned_interior ? contract::pipeline::aligned_elements : 1;
  std::array<Expr, 3> extents, wraps;
  for (size_t place = 0; const compiler::Side& side : kernel.step.pass.sides) {
    extents[place] = side.axis == none ? 1 : kernel.extents.at(side.axis);
    wraps[place++] = side.wraps ? always() : !always();
  }
  DeepTiles tiles{Cells({shape.cells, shape.threads, shape.halo, lanes}, extents, wraps)};
  Builder(tiles, kernel, kernel.graph.iterations[last.iteration]).build();
  const Pipeline pipeline(tiles.output);
  schedule_cuda(tiles, pipeline, target);
  return pipeline;
}

}  // namespace halation::generators::pipeline
