#include "generators/pipeline/tile.h"

#include "generators/common/intrinsics.h"
#include "generators/common/reduction_ops.h"
#include "generators/common/state.h"
#include "generators/pipeline/numbers.h"

namespace halation::generators::pipeline {

using namespace Halide;
using compiler::none;
using compiler::Op;
using compiler::Value;

namespace {

class TileBuilder {
 public:
  TileBuilder(const Kernel& kernel, const Frame& frame) : kernel_(kernel), tile_{frame, {}, {}} {}

  Tile build() {
    const compiler::Fused& fused = kernel_.fused();
    tile_.buffers.resize(fused.buffers.size());
    for (int buffer = static_cast<int>(fused.buffers.size()) - 1; buffer >= 0; --buffer) {
      enter(buffer);
      Scope scope{indices_};
      std::vector<Expr> values;
      for (const Value formula : fused.formulas(buffer)) {
        const bool in_registers = kernel_.on_cuda() && (kernel_.is_interior() || buffer == 0);
        values.push_back(cast(lanes_for(formula, in_registers ? 32 : 8), visit(formula, scope)));
      }
      tile_.buffers[buffer] = Func("buffer" + std::to_string(buffer));
      tile_.buffers[buffer](own_place_) = Tuple(values);
    }
    return tile_;
  }

 private:
  struct Scope {
    std::map<int, Expr> variables;
    std::map<Value, Expr> done = {};
  };

  void enter(int buffer) {
    const Frame& frame = tile_.frame;
    own_place_ = frame.at(frame.x, frame.y);
    x_ = frame.x;
    y_ = frame.y;
    if (buffer == 0 && frame.sharing) {
      own_place_.insert(own_place_.begin() + 2, frame.sharing->lane);
      x_ = frame.sharing->x;
      y_ = frame.sharing->y;
    }
    Expr row = y_;
    if (frame.sliding_rows.defined()) {
      const compiler::Range& halo = kernel_.fused().buffers[buffer].y;
      row = clamp(row, static_cast<int>(halo.low),
                  frame.sliding_rows + static_cast<int>(halo.high - 1));
    }
    std::map<int, Expr> along = outer_indices(kernel_, frame.z);
    for (const auto& [axis, index] :
         {std::pair(domain_.x, frame.left + x_), std::pair(domain_.y, frame.top + row)}) {
      if (axis == none) continue;
      // A tile's elements past an edge are never used, and must only read nothing there.
      along[axis] = kernel_.is_interior() ? index : clamp(index, 0, kernel_.extents.at(axis) - 1);
    }
    if (kernel_.flat_channels() > 1) along[domain_.channel] = 0;
    for (const auto& [axis, index] : along) indices_[graph_.axes[axis].variable] = index;
  }

  Expr visit(Value node, Scope& scope) {
    if (const auto known = scope.done.find(node); known != scope.done.end()) return known->second;
    return scope.done[node] = translate(node, scope);
  }

  Expr translate(Value node, Scope& scope) {
    switch (node->op) {
      case Op::variable: return scope.variables.at(node->variable());
      case Op::param: return kernel_.params.at(node->param());
      case Op::extent: return kernel_.extents.at(node->axis());
      case Op::read: return from_memory(graph_.arrays[node->array()].type, element(node, scope));
      case Op::temporary: return from_tile(node, scope);
      case Op::reduce: return loop(node, scope);
      case Op::border:
      case Op::inside: return border(node, scope);
      default: break;
    }
    std::vector<Expr> operands;
    operands.reserve(node->operands.size());
    for (const Value operand : node->operands) operands.push_back(visit(operand, scope));
    return computed(node, operands, kernel_.on_cuda());
  }

  Expr border(Value node, Scope& scope) {
    const Expr place = visit(node->operands[0], scope);
    const Expr extent = kernel_.extents.at(node->axis());
    Expr mapped = bordered(node, place, extent);
    if (kernel_.is_interior() || node->op == Op::inside || node->mode() == HALATION_BORDER_EDGE ||
        place.type() != Int(32))
      return mapped;
    // The other modes divide, which an index that is inside is spared.
    const Expr chosen = branch(place >= 0 && place < extent, place, mapped);
    return promised(chosen, node->range);
  }

  // In 32 bits throughout where the interior's limits allow, so that Halide sees how it moves.
  Expr index(Value node, Scope& scope) {
    if (node->op == Op::variable || node->is_constant()) return cast<int32_t>(visit(node, scope));
    if (!kernel_.is_interior() || node->op == Op::border || !affine(graph_, node, domain_)) {
      return kernel_.is_interior() && is_linear(node) ? cast<int32_t>(visit(node, scope))
                                                      : promised(visit(node, scope), node->range);
    }
    const Expr a = index(node->operands[0], scope);
    const Expr b = index(node->operands[1], scope);
    switch (node->op) {
      case Op::add: return a + b;
      case Op::subtract: return a - b;
      case Op::multiply: return a * b;
      default: return a / b;
    }
  }

  static bool is_linear(Value node) {
    return node->is_constant() || node->op == Op::variable ||
           (node->op == Op::add && std::ranges::all_of(node->operands, is_linear));
  }

  // From the tile's corner.
  Expr local(Value place, int axis, const Expr& own, Scope& scope) {
    if (axis == none) return own;
    const compiler::Range offsets =
        near_offsets(graph_, place, axis, domain_).value_or(compiler::Range{});
    const int stride = axis == domain_.x ? kernel_.flat_channels() : 1;
    if (offsets.size() == 1) return own + static_cast<int>(offsets.low) * stride;
    const Expr offset = index(place, scope) - indices_.at(graph_.axes[axis].variable);
    return own + stride * (kernel_.is_interior() && is_linear(place) ? simplified(offset)
                                                                     : promised(offset, offsets));
  }

  Expr from_tile(Value node, Scope& scope) {
    const std::vector<compiler::Plane>& planes = kernel_.fused().planes;
    const int buffer = planes[node->temporary()].buffer;
    const auto position =
        std::count_if(planes.begin(), planes.begin() + node->temporary(),
                      [&](const compiler::Plane& plane) { return plane.buffer == buffer; });
    const Frame& frame = tile_.frame;
    return state_of(
        tile_.buffers[buffer](frame.at(local(node->operands[0], domain_.x, x_, scope),
                                       local(node->operands[1], domain_.y, y_, scope))))[position];
  }

  Expr element(Value read, Scope& scope) {
    if (kernel_.variant == Variant::aligned_interior) {
      if (Expr staged = from_rows(read, scope); staged.defined()) return staged;
    }
    std::vector<Expr> indices;
    indices.reserve(read->operands.size());
    for (const Value operand : read->operands) indices.push_back(index(operand, scope));
    if (kernel_.flat_channels() > 1 && !indices.empty() &&
        read->operands.back()->op == Op::variable &&
        read->operands.back()->variable() == graph_.axes[domain_.channel].variable) {
      const size_t along = indices.size() - 2;
      indices[along] = tile_.frame.left * kernel_.flat_channels() +
                       local(read->operands[along], domain_.x, x_, scope);
    }
    return kernel_.reads.at(read->array())(kernel_.coordinates(read->array(), indices));
  }

  // Undefined, unless the read is at constant offsets in the array's rows.
  Expr from_rows(Value read, Scope& scope) {
    const compiler::Array& array = graph_.arrays[read->array()];
    const std::optional<compiler::Halo> halo = near_halo(graph_, read, domain_);
    const int stride = kernel_.pixel_stride(read->array());
    if (!kernel_.step.streamed.contains(read->array()) || !halo || halo->x.size() > 1 ||
        halo->y.size() > 1 || array.axes[graph_.dense_position(read->array())] != domain_.x ||
        (stride > 1 && !read->operands.back()->is_constant())) {
      return {};
    }
    const Frame& frame = tile_.frame;
    std::vector<Value> key = read->operands;
    std::vector<Expr> coordinates;
    for (size_t position = 0; position < key.size(); ++position) {
      const int axis = array.axes[position];
      const bool is_channel = stride > 1 && position + 1 == key.size();
      coordinates.push_back(axis == domain_.x   ? frame.left * stride + frame.x
                            : axis == domain_.y ? frame.top + frame.y
                            : is_channel        ? Expr(0)
                                                : index(key[position], scope));
      if (axis == domain_.x || axis == domain_.y || is_channel) key[position] = nullptr;
    }
    auto [found, is_new] =
        rows_.try_emplace({read->array(), key}, "rows" + std::to_string(rows_.size()));
    if (is_new) {
      std::ranges::reverse(coordinates);
      found->second(own_place_) = kernel_.reads.at(read->array())(coordinates);
      tile_.rows.push_back(found->second);
    }
    const int channel = stride > 1 ? static_cast<int>(read->operands.back()->range.low) : 0;
    return found->second(frame.at((frame.x + static_cast<int>(halo->x.low)) * stride + channel,
                                  frame.y + static_cast<int>(halo->y.low)));
  }

  Expr loop(Value node, Scope& scope) {
    const auto& [axis, range] = graph_.variables[node->bound()[0]];
    const RDom iteration(axis == none ? static_cast<int>(range.low) : 0,
                         axis == none ? static_cast<int>(range.size()) : kernel_.extents.at(axis));
    Scope inner{indices_};
    inner.variables[node->bound()[0]] = iteration;
    std::vector<Expr> own = own_place_;
    std::vector<Expr> given = own;
    for (const int variable : node->variables) {
      if (indices_.contains(variable)) continue;
      own.push_back(inner.variables[variable] = Var());
      given.push_back(scope.variables.at(variable));
    }
    const halation_program_op op = reduction_op(node->reduction().op);
    const Type type = lanes_for(node, kernel_.on_cuda() ? 32 : 8);
    // A partial sum may leave the range that the whole one has, and comes back as it wraps.
    Func total("total");
    total(own) = identity(op, type);
    const Expr term = cast(type, visit(node->operands[0], inner));
    // The iteration is named, since a term need not depend on it.
    total(own) =
        combine(op, total(own), select(iteration >= iteration.x.min(), term, identity(op, type)));
    total.never_partition_all().update().never_partition_all();
    return total(given);
  }

  const Kernel& kernel_;
  const compiler::PlannedGraph& graph_ = kernel_.graph;
  const compiler::Domain& domain_ = kernel_.step.domain;
  Tile tile_;
  // Of the tile buffer that is being defined.
  std::vector<Expr> own_place_;
  Expr x_, y_;
  std::map<int, Expr> indices_;  // by the variables of the step's axes
  std::map<std::pair<int, std::vector<Value>>, Func> rows_;
};

}  // namespace

std::vector<Expr> Frame::at(const Expr& column, const Expr& row) const {
  std::vector<Expr> place{column, row};
  place.insert(place.end(), tile.begin(), tile.end());
  return place;
}

Tile define_tile(const Kernel& kernel, const Frame& frame) {
  return TileBuilder(kernel, frame).build();
}

std::map<int, Expr> outer_indices(const Kernel& kernel, const Expr& z) {
  std::map<int, Expr> indices;
  const std::vector<int>& outer = kernel.step.domain.outer;
  Expr rest = z;
  for (auto axis = outer.rbegin(); axis != outer.rend(); ++axis) {
    const Expr extent = max(kernel.extents.at(*axis), 1);
    indices[*axis] = *axis == outer.front() ? rest : rest % extent;
    rest /= extent;
  }
  return indices;
}

}  // namespace halation::generators::pipeline
