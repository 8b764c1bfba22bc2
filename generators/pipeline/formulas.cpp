#include "generators/pipeline/formulas.h"

#include "compiler/ir/cost.h"
#include "compiler/ir/fields.h"
#include "compiler/ir/guards.h"
#include "compiler/ir/lanes.h"
#include "generators/common/intrinsics.h"
#include "generators/common/state.h"
#include "generators/pipeline/clear_tiles.h"
#include "generators/pipeline/gathers.h"
#include "generators/pipeline/intrinsics.h"
#include "generators/pipeline/loops.h"
#include "generators/pipeline/numbers.h"
#include "generators/pipeline/thread_rows.h"
#include "schedules/tuning/pipeline.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::none;
using compiler::Op;
using compiler::Value;
using compiler::Wide;

namespace {

bool is_loop(Value node) {
  return node->op == Op::reduce;
}

// Of reductions that are one loop. One's guard must not end another's steps.
Value guard_of_all(const std::vector<Value>& group) {
  return group.size() == 1 ? guard_of(group[0]) : nullptr;
}

// How many loops lie one inside another in it.
int height_of(Value value) {
  int height = 0;
  for (const Value node : nodes_under(value->operands, is_loop))
    height = std::max(height, is_loop(node) ? height_of(node) : 0);
  return height + 1;
}

// How many of a sum's terms may be added up in 32 bits, where the whole needs 64. Otherwise 0.
int64_t short_sum(Value loop) {
  const Value term = loop->operands[0];
  if (loop->reduction().op != Op::add || height_of(loop) > 1 || lanes_for(loop, 32).bits() == 32)
    return 0;
  if (!term->is_integer()) {
    const bool was_f32 = term->op == Op::convert && term->operands[0]->kind == compiler::Kind::f32;
    return was_f32 ? contract::pipeline::longest_f32_sum : 0;
  }
  const Wide most = INT32_MAX / std::max<Wide>(magnitudes(term->range).high, 1);
  return most >= contract::pipeline::longest_f32_sum ? static_cast<int64_t>(most) : 0;
}

class Translator {
 public:
  Translator(const Kernel& kernel, Tile& tile, int buffer)
      : kernel_(kernel), tile_(tile), buffer_(buffer) {}

  Func define() {
    const compiler::TileBuffer& kind = fused_.buffers[buffer_];
    Scope scope = scope_at(frame_.x, frame_.y), corner = scope_at(0, 0);
    clear_tiles_ = {kernel_, frame_, buffer_, [&](Value index) { return visit(index, corner); }};
    if (buffer_ == 0 && frame_.sharing) {
      own_place_.insert(own_place_.begin() + 2, frame_.sharing->lane);
      scope = scope_at(frame_.sharing->x, frame_.sharing->y);
    }
    std::vector<Expr> place = own_place_;
    for (const int variable : kind.variables) place.push_back(scope.variables[variable] = Var());
    scope.roots = fused_.formulas(buffer_);
    if (kind.loop != none) {
      place.push_back(scope.variables[kind.loop] = Var());
      scope.roots = LoopStates(scope.roots, 8).terms();
    }
    Func formulas("formulas" + std::to_string(buffer_));
    scope.user = {formulas};
    const bool in_registers = kernel_.on_cuda() && (kernel_.is_interior() || buffer_ == 0);
    if (kind.loop != none || !kind.variables.empty()) share_parts(scope, place, place, scope);
    std::vector<Expr> values;
    values.reserve(scope.roots.size());
    for (const Value formula : scope.roots)
      values.push_back(cast(lanes_for(formula, in_registers ? 32 : 8), visit(formula, scope)));
    formulas(place) = Tuple(values);
    return formulas;
  }

  // As a Func, since a loop in it takes the tile's coordinates.
  Expr uniform(Value value) {
    Scope scope = scope_at(frame_.x, frame_.y);
    scope.roots = {value};
    Func uniform("uniform");
    uniform(own_place_) = visit(value, scope);
    return uniform(frame_.at(0, 0));
  }

  // Of reductions that are one loop. A guard may end it early, after at least so many.
  Range steps_in(const std::vector<Value>& group, int least) {
    Range steps = steps_of(kernel_, group[0]->bound()[0]);
    const Value guard = guard_of_all(group);
    if (guard == nullptr) return steps;
    const Value count = guard->operands[1];
    Scope scope = scope_at(frame_.x, frame_.y);
    std::vector<Expr> place;
    place.reserve(count->operands.size());
    for (const Value operand : count->operands) place.push_back(index(operand, scope));
    const Expr found = element_for_bounds(kernel_.reads.at(count->array()),
                                          kernel_.coordinates(count->array(), place));
    steps.extent = cast<int32_t>(clamp(cast<int64_t>(found), least, cast<int64_t>(steps.extent)));
    return steps;
  }

 private:
  struct Scope {
    Expr x, y;  // from the tile's corner
    std::map<int, Expr> variables = {};
    std::vector<Value> roots = {};
    Loop user = {};  // the Func that these formulas are of
    std::map<Value, Expr> done = {};
    std::shared_ptr<const Gathers> gathers = {};
  };

  [[nodiscard]] Scope scope_at(const Expr& x, const Expr& y) const {
    std::map<int, Expr> along = outer_indices(kernel_, frame_.z);
    // A tile's elements past an edge are never used, and must only read nothing there.
    const auto place = [&](int axis, const Expr& index, bool may_pass) {
      if (axis != none)
        along[axis] = may_pass ? clamp(index, 0, kernel_.extents.at(axis) - 1) : index;
    };
    const bool is_general = !kernel_.is_interior();
    place(domain_.x, frame_.left + x,
          is_general && (kernel_.on_cuda() || frame_.lanes[buffer_] > 1));
    place(domain_.y, frame_.top + y, kernel_.on_cuda() ? is_general : buffer_ > 0);
    if (kernel_.flat_channels() > 1) along[domain_.channel] = 0;
    Scope scope{x, y};
    for (const auto& [axis, index] : along) scope.variables[graph_.axes[axis].variable] = index;
    return scope;
  }

  // Halide takes a Tuple's formulas one by one, and where a loop moves their reads, LLVM does not
  // see what they have in common. A Func with an update is computed once for all. `own` are the
  // Vars of the scope, which the Func that has it takes as `given`.
  void share_parts(Scope& scope, const std::vector<Expr>& own, const std::vector<Expr>& given,
                   Scope pure) {
    std::map<Value, int> users;
    for (const Value root : scope.roots) {
      for (const Value node : nodes_under({root}, is_loop)) ++users[node];
    }
    const auto is_shared = [&](Value node) {
      return users[node] > 1 && node->reads && !is_loop(node) &&
             cost_of(graph_, {node}).code >= tuning::pipeline::work::min_shared &&
             std::ranges::none_of(compiler::nodes_under({node}), is_loop);
    };
    const auto is_leaf = [&](Value node) { return is_loop(node) || is_shared(node); };
    for (const Value node : compiler::nodes_under(scope.roots, is_leaf)) {
      if (!is_shared(node)) continue;
      const Expr value = visit(node, pure);
      Func shared("shared");
      shared(own) = undef(value.type());
      shared(own) = value;
      scope.done[node] = shared(given);
    }
  }

  Expr visit(Value node, Scope& scope) {
    if (const auto known = scope.done.find(node); known != scope.done.end()) return known->second;
    return scope.done[node] = translate(node, scope);
  }

  Expr translate(Value node, Scope& scope) {
    switch (node->op) {
      case Op::variable: return scope.variables.at(node->variable());
      case Op::unbounded:
        return is_index_of(graph_, node, domain_.x) ? frame_.left + scope.x : frame_.top + scope.y;
      case Op::param: return kernel_.params.at(node->param());
      case Op::extent: return kernel_.extents.at(node->axis());
      case Op::read:
        return from_memory(graph_.arrays[node->array()].type,
                           or_gathered(node, element(node, scope), scope));
      case Op::temporary: return from_tile(node, scope);
      case Op::reduce: return loop(node, scope);
      case Op::border: return within_border(node, visit(node->operands[0], scope));
      case Op::inside:
        return shift_in(node->operands[0], node->axis()) || is_row_test(node)
                   ? when_inside(is_clear_of_ends(scope), always(), from_own_place(node, scope))
                   : or_gathered(node, from_own_place(node, scope), scope);
      case Op::add:
      case Op::subtract:
        if (Expr sum = by_words(node, scope); sum.defined()) return sum;
        if (Expr sum = by_pairs(node, scope); sum.defined()) return sum;
        break;
      default: break;
    }
    std::vector<Expr> operands;
    operands.reserve(node->operands.size());
    for (const Value operand : node->operands) operands.push_back(visit(operand, scope));
    if (!scope.gathers || !scope.gathers->has_any() || node->op == Op::cast)
      return computed(node, operands, kernel_.on_cuda());
    const Expr value = computed(node, operands, kernel_.on_cuda(), true);
    return node->op == Op::select ? scope.gathers->or_constant(node, operands[2], value) : value;
  }

  // The windows are found at the first node that may be of one. None lies under their own indices.
  Expr or_gathered(Value node, const Expr& otherwise, Scope& scope) {
    const bool has_windows = kernel_.on_cuda() ? kernel_.thread_tile().columns == 1 && buffer_ == 0
                                               : frame_.lanes[buffer_] > 1 && !turns_;
    if (!kernel_.is_interior() || !has_windows) return otherwise;
    if (!scope.gathers) {
      const auto value = [&](Value part) { return visit(part, scope); };
      scope.gathers = std::make_shared<Gathers>(kernel_, std::vector<Value>(), value);
      scope.gathers = std::make_shared<Gathers>(kernel_, scope.roots, value);
    }
    return scope.gathers->either(node, otherwise);
  }

  // Of a border that leads to memory, or its test. Past an edge any element will do, so it need not
  // start from the clamped index, and a CUDA thread's rows are then seen to share their reads.
  Expr from_own_place(Value node, Scope& scope) {
    const int axis = node->axis();
    const bool is_clamped =
        kernel_.variant == Variant::cuda_general && (axis == domain_.x || axis == domain_.y);
    const auto tap = is_clamped ? tap_of(graph_, node->operands[0], axis, domain_) : std::nullopt;
    const Expr own = axis == domain_.x ? frame_.left + scope.x : frame_.top + scope.y;
    const bool is_plain = tap && !tap->border && tap->offset.terms.empty();
    return within_border(node, is_plain ? own + static_cast<int>(tap->offset.constant)
                                        : visit(node->operands[0], scope));
  }

  [[nodiscard]] Expr within_border(Value node, const Expr& place) const {
    return clear_tiles_.either(node, place,
                               bordered(node, place, kernel_.extents.at(node->axis())));
  }

  // As a sum in 32 bits where it can be, so that Halide sees how it moves.
  Expr index(Value node, Scope& scope) {
    if (node->op == Op::variable || node->op == Op::unbounded || node->is_constant())
      return cast<int32_t>(visit(node, scope));
    if (node->op == Op::border && !node->reads)
      return promised(from_own_place(node, scope), node->range);
    const compiler::Linear sum = linear(node);
    Wide most = magnitudes(compiler::Range{sum.constant, sum.constant}).high;
    for (const auto& [part, factor] : sum.terms) {
      const Wide own = magnitudes(part->range).high;
      most += own > HALATION_PIPELINE_MAX_EXTENT && part->op != Op::unbounded
                  ? INT32_MAX
                  : own * magnitudes(compiler::Range{factor, factor}).high;
    }
    // The interior's limits keep an affine index small.
    const bool is_affine = node->op != Op::border && affine(graph_, node, domain_);
    if (!kernel_.is_interior() || (most > INT32_MAX && !is_affine))
      return promised(visit(node, scope), node->range, node->reads);
    if (sum.factor_of(node) == 0) return sum_of(sum, scope);
    if (is_affine && node->op == Op::floor_divide)
      return index(node->operands[0], scope) / index(node->operands[1], scope);
    return promised(visit(node, scope), node->range, node->reads);
  }

  Expr sum_of(const compiler::Linear& sum, Scope& scope) {
    Expr all = static_cast<int>(sum.constant);
    for (const auto& [part, factor] : sum.terms)
      all += index(part, scope) * static_cast<int>(factor);
    return all;
  }

  Expr from_tile(Value node, Scope& scope) {
    const std::vector<compiler::Plane>& planes = fused_.planes;
    const int buffer = planes[node->temporary()].buffer;
    const auto position =
        std::count_if(planes.begin(), planes.begin() + node->temporary(),
                      [&](const compiler::Plane& plane) { return plane.buffer == buffer; });
    const auto offset = [&](Value value) {
      return value->is_constant() || value->op == Op::variable
                 ? index(value, scope)
                 : promised(visit(value, scope), value->range);
    };
    std::vector<Expr> place =
        frame_.at(scope.x + offset(node->operands[0]) * kernel_.flat_channels(),
                  scope.y + offset(node->operands[1]));
    for (const int variable : fused_.buffers[buffer].variables)
      place.push_back(scope.variables.at(variable));
    return cast(lanes_for(node, kernel_.on_cuda() ? 32 : 8),
                state_of(tile_.buffers[buffer].values(place))[position]);
  }

  Expr element(Value read, Scope& scope) {
    const int dense = graph_.dense_position(read->array());
    if (dense == none || !kernel_.is_interior()) return load(read, scope);
    if (Expr staged = thread_rows(scope).element(read); staged.defined()) return staged;
    if (kernel_.on_cuda() || frame_.lanes[buffer_] == 1) return load(read, scope);
    if (turns_ && is_turned(graph_, domain_, read))
      return from_block(read, scope, slope_along(graph_, read->operands[dense], domain_.y));
    const Value along = read->operands[dense];
    if (along->op != Op::border) return load(read, scope);
    const std::optional<int> offset = shift_in(along, along->axis());
    if (!offset || kernel_.pixel_stride(read->array()) > 1)
      return mostly_inside(read, dense, scope);
    const Expr column = frame_.left + scope.x, own = load(read, scope, column);
    return when_inside(is_clear_of_ends(scope), shifted(own, *offset),
                       shifted_at_end(own, *offset, along->mode(), column,
                                      kernel_.extents.at(domain_.x), index(along, scope)));
  }

  // The offset of an index along x, in a kernel that takes its borders where the rows lie.
  [[nodiscard]] std::optional<int> shift_in(Value index, int axis) const {
    if (kernel_.variant != Variant::cpu_interior || !kernel_.step.is_padded || axis != domain_.x)
      return std::nullopt;
    const std::optional<int> offset = cell_offset(graph_, index, axis);
    return offset && std::abs(*offset) <= reach_ ? offset : std::nullopt;
  }

  // The runs of a row that meet no border at a constant offset, along any axis.
  Expr is_clear_of_ends(Scope& scope) {
    const int lanes = frame_.lanes[0];
    const Expr base = frame_.left / lanes * lanes;
    Expr end = min(frame_.left + frame_.width, kernel_.extents.at(domain_.x) - reach_);
    for (const Value node : nodes_under(fused_.results)) {
      if (is_row_test(node)) end = select(from_own_place(node, scope), end, 0);
    }
    return is_between_steps((max(frame_.left, reach_) - base + lanes - 1) / lanes,
                            (end - base) / lanes);
  }

  [[nodiscard]] bool is_row_test(Value node) const {
    return kernel_.variant == Variant::cpu_interior && kernel_.step.is_padded &&
           node->op == Op::inside && node->axis() != domain_.x &&
           cell_offset(graph_, node->operands[0], node->axis());
  }

  // `column` stands for the index along the array's rows.
  Expr load(Value read, Scope& scope, const Expr& column = {}) {
    const int dense = graph_.dense_position(read->array());
    const bool is_flat = kernel_.flat_channels() > 1 &&
                         graph_.interleaved.contains(read->array()) &&
                         is_index_of(graph_, read->operands.back(), domain_.channel);
    std::vector<Expr> indices;
    for (int position = 0; const Value operand : read->operands) {
      if (position++ != dense || (!is_flat && !column.defined())) {
        indices.push_back(index(operand, scope));
      } else if (is_flat) {
        const Expr offset = sum_of(
            tap_of(graph_, operand, domain_.x, domain_).value_or(compiler::Tap{}).offset, scope);
        indices.push_back((frame_.left + offset) * kernel_.flat_channels() + scope.x);
      } else {
        indices.push_back(column);
      }
    }
    return kernel_.reads.at(read->array())(kernel_.coordinates(read->array(), indices));
  }

  // The read's offset is known only at run time. A vector that lies inside the row is one load.
  Expr mostly_inside(Value read, int dense, Scope& scope) {
    const Value border = read->operands[dense];
    const Wide slope = slope_along(graph_, border->operands[0], domain_.x);
    const compiler::Linear sum = linear(border->operands[0]);
    if ((slope != 1 && slope != -1) || sum.largest_part() > INT64_MAX) return load(read, scope);
    Expr offset = integer(Int(64), sum.constant);
    for (const auto& [part, factor] : sum.terms) {
      if (!moves_along(graph_, part, domain_.x))
        offset += cast<int64_t>(visit(part, scope)) * integer(Int(64), factor);
    }
    // So far out, every element of the interior is outside, and no sum overflows.
    constexpr int far = 3 << 29;
    const Expr place = (frame_.left + scope.x) * static_cast<int>(slope) +
                       opaque_between(clamp(offset, -far, far), -far, far);
    const Expr extent = kernel_.extents.at(border->axis());
    return branch(all_lanes_inside(place, extent),
                  load(read, scope, unsafe_promise_clamped(place, 0, extent - 1)),
                  load(read, scope));
  }

  // Through a Func that runs the way that the array's rows do, so that they are loaded as vectors.
  Expr from_block(Value read, const Scope& scope, Wide sign) {
    const auto down = static_cast<int>(sign);
    Scope inner = scope_at(frame_.x, frame_.y * down);
    Func block("block");
    block(own_place_) = load(read, inner);
    tile_.turned.push_back(block);
    return block(frame_.at(scope.x, scope.y * down));
  }

  ThreadRows thread_rows(Scope& scope) {
    return {kernel_, tile_, [this, &scope](Value other) { return index(other, scope); }};
  }

  // Undefined, unless some of its terms are bytes that a CUDA thread multiplies a word at a time.
  Expr by_words(Value node, Scope& scope) {
    if (!kernel_.on_cuda() || !node->is_integer() || !node->reads) return {};
    compiler::Linear sum = linear(node);
    Expr all =
        sum.largest_part() <= INT32_MAX ? thread_rows(scope).take_byte_products(sum) : Expr();
    if (!all.defined()) return all;
    for (const auto& [part, factor] : sum.terms)
      all += cast<int32_t>(visit(part, scope)) * static_cast<int>(factor);
    return all + static_cast<int>(sum.constant);
  }

  // Undefined, unless it adds two products of data in 16 bits, which is one instruction of a CPU's.
  Expr by_pairs(Value node, Scope& scope) {
    const auto is_short = [](Value factor) {
      return !factor->is_constant() &&
             compiler::Range{-INT16_MAX, INT16_MAX}.contains(factor->range);
    };
    const auto is_product = [&](Value term) {
      return term->op == Op::multiply && term->reads &&
             std::ranges::all_of(term->operands, is_short);
    };
    if (kernel_.on_cuda() || node->op != Op::add || !node->is_integer() ||
        lanes_for(node, 16).bits() != 32 || !std::ranges::all_of(node->operands, is_product)) {
      return {};
    }
    std::vector<Expr> factors;
    for (const Value term : node->operands) {
      for (const Value factor : term->operands)
        factors.push_back(cast<int16_t>(visit(factor, scope)));
    }
    return cast(lanes_for(node, 32), sum_of_two_products(factors));
  }

  // Takes the scope's other reductions over that variable along, unless one needs another.
  Expr loop(Value node, Scope& scope) {
    const int variable = node->bound()[0];
    std::vector<Value> group = nodes_under(scope.roots, is_loop);
    std::erase_if(group, [&, height = height_of(node)](Value other) {
      return !is_loop(other) || other->bound() != node->bound() || height_of(other) != height;
    });
    const Range steps = steps_in(group, 0);
    const Value guard = guard_of_all(group);
    int64_t most = graph_.count(variable) == 0 ? INT32_MAX : 0;
    for (const Value each : group) most = std::min(most, short_sum(each));

    // An extent that only a call knows is mostly short. One of these two loops then has no steps.
    const Expr is_short = steps.extent <= static_cast<int>(most);
    const Range whole{steps.min, most > 0 ? select(is_short, 0, steps.extent) : steps.extent};
    Tuple totals = loop_over(group, whole, scope, false);
    if (most > 0) {
      const Tuple narrow =
          loop_over(group, {steps.min, select(is_short, steps.extent, 0)}, scope, true);
      for (size_t each = 0; each < group.size(); ++each)
        totals[each] = select(is_short, cast(totals[each].type(), narrow[each]), totals[each]);
    }
    // With no steps, an extreme is that of its lanes.
    if (guard != nullptr && node->is_integer() && node->reduction().op != Op::add) {
      const Type type = totals[0].type();
      totals[0] = clamp(totals[0], integer(type, node->range.low), integer(type, node->range.high));
    }
    for (size_t each = 0; each < group.size(); ++each) scope.done[group[each]] = totals[each];
    return scope.done.at(node);
  }

  Tuple loop_over(const std::vector<Value>& group, const Range& steps, const Scope& scope,
                  bool is_narrow) {
    const LoopStates states(group, kernel_.on_cuda() ? 32 : 8);
    const RDom step({steps}, "step");
    Func total("total");
    Scope inner = scope_at(scope.x, scope.y);
    inner.user = {total, step};
    inner.variables[group[0]->bound()[0]] = step;
    std::vector<Expr> own = own_place_;
    std::vector<Expr> given = own;
    for (const Value reduction : group) {
      for (const int variable : reduction->variables) {
        if (inner.variables.contains(variable)) continue;
        own.push_back(inner.variables[variable] = Var());
        given.push_back(scope.variables.at(variable));
      }
    }
    inner.roots = states.terms();
    if (const Value guard = guard_of_all(group)) inner.done[guard] = always();
    Tuple start = states.start();
    for (size_t each = 0; is_narrow && each < group.size(); ++each) {
      start[each] = cast(start[each].type().is_float() ? Float(32) : Int(32), 0);
      if (start[each].type().is_float()) inner.roots[each] = inner.roots[each]->operands[0];
    }
    Scope any_step = inner;
    std::vector<Expr> with_step = own, at_step = own;
    with_step.push_back(any_step.variables[group[0]->bound()[0]] = Var());
    at_step.emplace_back(step);
    share_parts(inner, with_step, at_step, any_step);
    std::vector<Expr> terms;
    terms.reserve(inner.roots.size());
    for (const Value term : inner.roots) terms.push_back(visit(term, inner));
    total(own) = start;
    total(own) = states.next(state_of(total(own)), Tuple(terms), step.x);
    total.never_partition_all().update().never_partition_all();
    if (buffer_ == 0) tile_.loops.emplace_back(inner.user, scope.user);
    return state_of(total(given));
  }

  const Kernel& kernel_;
  Tile& tile_;
  int buffer_;
  const compiler::PlannedGraph& graph_ = kernel_.graph;
  const compiler::Domain& domain_ = kernel_.step.domain;
  const compiler::Fused& fused_ = kernel_.fused();
  const Frame& frame_ = tile_.frame;
  int reach_ = kernel_.step.is_padded
                   ? static_cast<int>(magnitudes(fused_.reach(graph_, domain_).x).high)
                   : 0;
  bool turns_ = turns(graph_, kernel_.step);
  std::vector<Expr> own_place_ = frame_.at(frame_.x, frame_.y);
  ClearTiles clear_tiles_;
};

}  // namespace

Func define_formulas(const Kernel& kernel, Tile& tile, int buffer) {
  return Translator(kernel, tile, buffer).define();
}

// With no step, an extreme would be that of its lanes.
Range loop_steps(const Kernel& kernel, Tile& tile, int buffer) {
  return Translator(kernel, tile, buffer).steps_in(kernel.fused().formulas(buffer), 1);
}

Expr uniform_value(const Kernel& kernel, Tile& tile, Value value) {
  return Translator(kernel, tile, static_cast<int>(tile.buffers.size()) - 1).uniform(value);
}

}  // namespace halation::generators::pipeline
