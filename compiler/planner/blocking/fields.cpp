#include <algorithm>
#include <ranges>

#include "compiler/ir/fields.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/blocking/blocking.h"
#include "compiler/planner/expansions.h"
#include "compiler/planner/homes.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::steps;

struct Unsuited : std::exception {};

class FieldFinder {
 public:
  FieldFinder(Plan& plan, int iteration)
      : graph_(plan.graph), placements_(plan.placements), iteration_(iteration) {}

  DeepPass find() {
    const auto has_other_axes = [&](const State& state) {
      return graph_.arrays[state.carried].axes != axes_;
    };
    if (std::ranges::any_of(loop_.states, has_other_axes)) throw Unsuited();
    std::vector<int> channels;
    size_t sides = 0;
    for (const int axis : std::views::reverse(axes_)) {
      if (is_written_out(axis)) {
        channels.insert(channels.begin(), graph_.axes[axis].variable);
      } else if (sides < pass_.sides.size() && !graph_.is_listed(axis)) {
        pass_.sides[sides++].axis = axis;
      } else {
        throw Unsuited();
      }
    }
    if (sides == 0) throw Unsuited();
    for_each_point(graph_, channels, [&](const Replacements& point) {
      std::vector<Value> indices = graph_.indices(axes_);
      for (Value& index : indices) index = replaced(graph_, index, point);
      for (const State& state : loop_.states) {
        field_at(state.carried, indices);
        if (state.next != none) field_at(state.next, indices);
      }
    });
    for (const auto& [round, offsets] : farthest_) {
      for (size_t side = 0; side < offsets.size(); ++side) pass_.sides[side].reach += offsets[side];
    }
    return pass_;
  }

 private:
  [[nodiscard]] bool is_written_out(int axis) const {
    return graph_.axes[axis].fixed > 0 && graph_.axes[axis].fixed <= max_planes;
  }

  [[nodiscard]] bool changes(int array) const { return homes_[array] == iteration_; }

  [[nodiscard]] bool has_formula(int array) const {
    return graph_.arrays[array].is<Map>() &&
           (changes(array) || placements_.at(array) != Placement::stored);
  }

  // Along each side. Nothing, unless the read is of a field, at constant offsets.
  [[nodiscard]] std::optional<std::array<int, 3>> offsets_of(Value read) const {
    const Array& array = graph_.arrays[read->array()];
    if (array.axes != axes_ || !array.unbounded.empty() || array.is<Table>()) return std::nullopt;
    std::array<int, 3> offsets{};
    for (size_t position = 0; const int axis : axes_) {
      const Value index = read->operands[position++];
      if (is_written_out(axis) && index->is_constant()) continue;
      const std::optional<int> offset = cell_offset(graph_, index, axis);
      if (!offset) return std::nullopt;
      offsets[side_of(pass_, axis)] = *offset;
    }
    return offsets;
  }

  // Its reads are of fields, of the counter, or of memory that no step changes.
  Value formula_at(int id, const std::vector<Value>& indices) {
    const Array& array = graph_.arrays[id];
    if (!array.unbounded.empty() || ++formulas_ > tuned::max_cuda_formulas) throw Unsuited();
    Replacements place;
    for (size_t position = 0; position < indices.size(); ++position)
      place[graph_.index(array.axes[position])] = indices[position];
    Replacements done;
    const std::function<Value(Value)> visit = [&](Value node) {
      if (const auto known = done.find(node); known != done.end()) return known->second;
      if (node->op == Op::reduce) throw Unsuited();
      Value made = expanded(graph_, rebuilt(graph_, node, visit));
      if (made->op == Op::read && !offsets_of(made) && made->array() != loop_.counter.carried) {
        const int source = made->array();
        if (!has_formula(source) && changes(source)) throw Unsuited();
        if (has_formula(source)) made = formula_at(source, made->operands);
      }
      return done[node] = made;
    };
    const Value value = visit(replaced(graph_, array.as<Map>().body, place));
    return value->is_integer() ? graph_.within(value, array.range) : value;
  }

  // Returns its round.
  int field_at(int id, const std::vector<Value>& indices) {
    const Value place = graph_.make(Op::read, indices, ArrayId{id});
    const auto known = std::ranges::find(pass_.fields, place, &Field::place);
    if (known != pass_.fields.end()) return known->round;
    if (place->op != Op::read || std::ssize(pass_.fields) > tuned::max_cuda_formulas ||
        (changes(id) && !has_formula(id) && !graph_.arrays[id].is<Carried>())) {
      throw Unsuited();
    }
    Field field{place};
    if (has_formula(id)) {
      field.body = formula_at(id, indices);
      field.round = take_reads(field.body);
    }
    pass_.fields.push_back(field);
    return field.round;
  }

  // Returns the first round in which a thread has all that the formula reads.
  int take_reads(Value body) {
    int round = 1;
    std::array<int, 3> farthest{};
    for (const Value node : nodes_under({body})) {
      const auto offsets = node->op == Op::read ? offsets_of(node) : std::nullopt;
      if (!offsets) continue;
      std::vector<Value> own = node->operands;
      for (size_t position = 0; const int axis : axes_) {
        Value& index = own[position++];
        if (is_written_out(axis)) continue;
        const size_t side = side_of(pass_, axis);
        pass_.sides[side].wraps |= index->op == Op::border && index->mode() == HALATION_BORDER_WRAP;
        farthest[side] = std::max(farthest[side], std::abs((*offsets)[side]));
        index = graph_.index(axis);
      }
      round = std::max(round, field_at(node->array(), own) + (own != node->operands ? 1 : 0));
    }
    for (size_t side = 0; side < farthest.size(); ++side)
      farthest_[round][side] = std::max(farthest_[round][side], farthest[side]);
    return round;
  }

  PlannedGraph& graph_;
  const Placements& placements_;
  int iteration_;
  const Iteration& loop_ = graph_.iterations[iteration_];
  const std::vector<int>& axes_ = graph_.arrays[loop_.states[0].carried].axes;
  std::vector<int> homes_ = homes_of(graph_);
  DeepPass pass_;
  std::map<int, std::array<int, 3>> farthest_;  // by round
  int formulas_ = 0;
};

}  // namespace

std::optional<DeepPass> fields_of(Plan& plan, int iteration) try {
  return FieldFinder(plan, iteration).find();
} catch (const Unsuited&) {
  return std::nullopt;
}

}  // namespace halation::compiler
