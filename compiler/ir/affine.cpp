#include "compiler/ir/affine.h"

#include <algorithm>

namespace halation::compiler {
namespace {

// With these, the arithmetic of a tile's limits stays far inside 64 bits.
constexpr Range offsets{-(1 << 20), 1 << 20}, factors{1, 1 << 10};

std::optional<Affine> of_any_size(const Graph& graph, Value index, const Domain& domain) {
  if (!index->is_integer()) return std::nullopt;
  if (!moves(graph, index, domain)) return Affine{.offset = index->range};
  if (index->op == Op::unbounded) index = index->operands[0];
  if (index->op == Op::variable) return Affine{graph.variables[index->variable()].axis, 1, {}};

  Value moving = index->operands.front();
  Value other = index->operands.back();
  if (index->op == Op::add && !moves(graph, moving, domain)) std::swap(moving, other);
  if (index->op != Op::border && moves(graph, other, domain)) return std::nullopt;
  const std::optional<Affine> inner = affine(graph, moving, domain);
  if (!inner || !other->is_integer()) return std::nullopt;
  Affine result = *inner;
  const Range shift = other->range * Range{result.divisor, result.divisor};
  const bool is_factor = other->is_constant() && factors.contains(other->range);
  if (index->op == Op::add) {
    result.offset = result.offset + shift;
  } else if (index->op == Op::subtract) {
    result.offset = result.offset - shift;
  } else if (index->op == Op::multiply && is_factor && result.divisor == 1) {
    result = {result.axis, result.scale * other->range.low, result.offset * other->range};
  } else if (index->op == Op::floor_divide && is_factor) {
    result.divisor *= other->range.low;
  } else if (index->op == Op::border && index->mode() != HALATION_BORDER_WRAP &&
             index->axis() == result.axis && result.scale == 1 && result.divisor == 1) {
    const Wide most = magnitudes(result.offset).high;
    result.offset = {-most, most};
  } else {
    return std::nullopt;
  }
  return result;
}

}  // namespace

bool moves(const Graph& graph, Value value, const Domain& domain) {
  return moves_along(graph, value, domain.x) || moves_along(graph, value, domain.y);
}

bool moves_along(const Graph& graph, Value value, int axis) {
  return axis != none && value->variables.contains(graph.axes[axis].variable);
}

int shifted_along(const Graph& graph, Value border, const Domain& domain) {
  if (border->op != Op::border && border->op != Op::inside) return none;
  const Value index = border->operands[0];
  if (magnitudes(index->range).high > (Wide{1} << 62)) return none;
  for (const auto& [axis, other] : {std::pair(domain.x, domain.y), {domain.y, domain.x}}) {
    const Wide slope = axis == none ? 0 : slope_along(graph, index, axis);
    if (slope != 0 && Range{-farthest_offset, farthest_offset}.contains({slope, slope}) &&
        !moves_along(graph, index, other)) {
      return axis;
    }
  }
  return none;
}

std::optional<Affine> affine(const Graph& graph, Value index, const Domain& domain) {
  const std::optional<Affine> found = of_any_size(graph, index, domain);
  const bool is_small = found && offsets.contains(found->offset) && found->scale <= factors.high &&
                        found->divisor <= factors.high;
  return is_small && found->axis != none ? found : std::nullopt;
}

Halo operator+(const Halo& first, const Halo& second) {
  return {first.x + second.x, first.y + second.y};
}

Halo hull(const Halo& first, const Halo& second) {
  return {hull(first.x, second.x), hull(first.y, second.y)};
}

std::optional<Range> near_offsets(const Graph& graph, Value index, int axis, const Domain& domain) {
  const std::optional<Affine> found = affine(graph, index, domain);
  if (!found || found->axis != axis || found->scale != 1 || found->divisor != 1 ||
      magnitudes(found->offset).high > farthest_offset) {
    return std::nullopt;
  }
  return found->offset;
}

std::optional<Tap> tap_of(const Graph& graph, Value index, int axis, const Domain& domain) {
  Tap tap;
  if (index->op == Op::border && index->axis() == axis) {
    tap.border = index->mode();
    index = index->operands[0];
  }
  tap.offset = linear(index);
  const auto term_moves = [&](const Linear::Term& term) { return moves(graph, term.part, domain); };
  const auto base = std::ranges::find_if(tap.offset.terms, term_moves);
  if (std::ranges::count_if(tap.offset.terms, term_moves) != 1 || base->factor != 1 ||
      !is_index_of(graph, base->part, axis)) {
    return std::nullopt;
  }
  tap.is_unbounded = base->part->op == Op::unbounded;
  tap.offset.terms.erase(base);
  if (magnitudes(tap.offset.range()).high > farthest_offset) return std::nullopt;
  return tap;
}

std::optional<Halo> near_halo(const Graph& graph, Value read, const Domain& domain) {
  const std::vector<int>& axes = graph.arrays[read->array()].axes;
  const auto has = [&](int axis) { return std::ranges::count(axes, axis) == 1; };
  if (!has(domain.x) || (domain.y != none && !has(domain.y))) return std::nullopt;
  Halo halo;
  for (size_t position = 0; position < axes.size(); ++position) {
    const Value index = read->operands[position];
    const int axis = axes[position];
    if (axis != domain.x && axis != domain.y) {
      if (moves(graph, index, domain)) return std::nullopt;
      continue;
    }
    const std::optional<Tap> tap = tap_of(graph, index, axis, domain);
    const std::optional<Range> found =
        tap ? tap->offset.range() : near_offsets(graph, index, axis, domain);
    if (!found) return std::nullopt;
    (axis == domain.x ? halo.x : halo.y) = *found;
  }
  return halo;
}

}  // namespace halation::compiler
