#include "compiler/planner/planes.h"

#include <algorithm>
#include <ranges>

#include "schedules/tuning/pipeline.h"

namespace halation::compiler {

PlaneFinder::PlaneFinder(PlannedGraph& graph, const Placements& placements, const Domain& domain,
                         Part part)
    : graph_(graph),
      placements_(placements),
      domain_(domain),
      part_(part),
      reach_(graph,
             [&placements](int array) { return placements.at(array) == Placement::stored; }) {}

bool PlaneFinder::can_pad(int array, int axis, halation_border border) {
  if (placements_.at(array) == Placement::stored) return true;
  if (graph_.on_cuda || axis != domain_.x) return reach_.is_shallow(array, axis);
  return border != HALATION_BORDER_WRAP || reach_.is_pointwise(array, axis);
}

PlaneFinder::Side PlaneFinder::padded(Value offset, int axis, const Padding& padding) {
  return {
      graph_.border(graph_.unbounded(axis), axis, padding.border.value_or(HALATION_BORDER_EDGE)),
      offset, padding};
}

std::optional<PlaneFinder::Side> PlaneFinder::side_of(Value read, Value index, int axis,
                                                      Guard& guard) {
  const int array = read->array();
  const Value own = graph_.index(axis);
  const std::optional<Tap> tap = tap_of(graph_, index, axis, domain_);
  const Value offset = tap ? value_of(graph_, tap->offset) : nullptr;
  if (tap && !tap->border) {
    if (graph_.arrays[array].unbounded.contains(axis)) return Side{graph_.unbounded(axis), offset};
    const auto known = paddings_.find({array, axis});
    if (!is_surveying_ && known != paddings_.end()) return padded(offset, axis, known->second);
    unpadded_.emplace(array, axis);
    return Side{own, offset};
  }
  if (tap && tap->border && part_ != Part::registers && can_pad(array, axis, *tap->border) &&
      !graph_.arrays[array].unbounded.contains(axis)) {
    const Value inside = graph_.make(Op::inside, index->operands, AxisId{axis});
    const Padding padding{tap->border, std::erase(guard.tests, inside) > 0 ? guard.fill : nullptr};
    paddings_.emplace(std::pair(array, axis), padding);
    return padded(offset, axis, padding);
  }
  // Otherwise the reader takes the border, which keeps it near unless it starts outside.
  const bool starts_outside =
      std::ranges::count(nodes_under({index}), Op::unbounded, &Node::op) > 0;
  const std::optional<Range> offsets = near_offsets(graph_, index, axis, domain_);
  if (offsets && !starts_outside && (graph_.on_cuda || axis != domain_.x))
    return Side{own, graph_.within(graph_.make(Op::subtract, {index, own}), *offsets)};
  if (axis == domain_.x || is_in_registers()) return std::nullopt;
  return Side{index, graph_.integer(0)};
}

bool PlaneFinder::is_copied(Value read, const Tap& along_x) {
  if (part_ == Part::any_rows) return true;
  if (!graph_.on_cuda) return along_x.border.has_value() && part_ != Part::rows_in_place;
  const std::optional<Halo> halo = near_halo(graph_, read, domain_);
  if (part_ != Part::shared || !halo) return false;
  std::pair<int, std::vector<Value>> key{read->array(), read->operands};
  std::erase_if(key.second, [&](Value index) { return moves(graph_, index, domain_); });
  const std::vector<int>& axes = graph_.arrays[read->array()].axes;
  for (size_t position = 0; position < axes.size(); ++position) {
    const bool is_tiled = axes[position] == domain_.x || axes[position] == domain_.y;
    if (is_tiled && !tap_of(graph_, read->operands[position], axes[position], domain_))
      return false;
  }
  taps_[key][read] = *halo;
  return copied_.contains(key);
}

std::optional<PlaneRead> PlaneFinder::find(Value read, Guard& guard) {
  const Array& array = graph_.arrays[read->array()];
  const Placement placement = placements_.at(read->array());
  const size_t x = std::ranges::find(array.axes, domain_.x) - array.axes.begin();
  const size_t y = std::ranges::find(array.axes, domain_.y) - array.axes.begin();
  if (placement == Placement::inlined || x == array.axes.size() || array.is<Table>())
    return std::nullopt;
  // A thread loads those rows into registers in any case.
  if (is_in_registers() && !array.is_computed()) return std::nullopt;
  // Whether its rows are the tile's, at an offset.
  bool follows_rows = y < array.axes.size();
  for (size_t position = 0; position < array.axes.size(); ++position) {
    const Value index = read->operands[position];
    if (position != x && moves_along(graph_, index, domain_.x)) return std::nullopt;
    if (position != y && moves_along(graph_, index, domain_.y)) follows_rows = false;
  }
  if (moves_along(graph_, read->operands[x], domain_.y)) return std::nullopt;
  // A flat row has its channels in place already.
  if (placement == Placement::stored || (!array.is_computed() && part_ == Part::flat_rows)) {
    const std::optional<Tap> tap = tap_of(graph_, read->operands[x], domain_.x, domain_);
    if (!tap || !is_copied(read, *tap)) return std::nullopt;
  }
  if (is_in_registers() && domain_.y != none && !follows_rows) return std::nullopt;

  Guard rest = guard;
  PlaneRead found{{read->array(), read->operands}, {graph_.integer(0), graph_.integer(0)}};
  for (const size_t side : {0, 1}) {
    if (side == 1 && !follows_rows) break;
    Value& index = found.key.indices[side == 0 ? x : y];
    const std::optional<Side> along = side_of(read, index, side == 0 ? domain_.x : domain_.y, rest);
    if (!along) return std::nullopt;
    index = along->index;
    found.offsets[side] = along->offset;
    found.key.padding[side] = along->padding;
  }
  guard = std::move(rest);
  return found;
}

bool PlaneFinder::finish_survey() {
  namespace tuned = tuning::pipeline::cuda;
  is_surveying_ = false;
  for (const auto& [key, reads] : taps_) {
    Wide taps = 0;
    Halo all;
    for (const Halo& halo : std::views::values(reads)) {
      taps += halo.x.size() * halo.y.size();
      all = hull(all, halo);
    }
    const Wide area = (tuned::threads_x + all.x.size()) * (tuned::threads_y + all.y.size());
    if (taps >= tuned::min_copied_taps && area <= taps * tuned::block_threads) copied_.insert(key);
  }
  return !copied_.empty() ||
         std::ranges::any_of(unpadded_, [&](const auto& key) { return paddings_.contains(key); });
}

}  // namespace halation::compiler
