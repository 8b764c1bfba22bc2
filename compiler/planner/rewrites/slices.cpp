// Gives a GPU enough threads for a reduction down the columns.
//
//   o[x] = sum(y: a[y, x])
//
// has a thread for each x alone. It gains a stage with the sums of some slices of the rows, and
// becomes a sum of those.
#include <algorithm>

#include "compiler/ir/rewrite.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::cuda;

bool has_few_threads(const PlannedGraph& graph, const Array& array) {
  const Value body = array.as<Map>().body;
  const auto is_long = [&](int axis) { return !graph.is_channel(axis); };
  if (body->op != Op::reduce || body->operands.size() > 1 || body->bound().size() > 1 ||
      body->reduction().op == Op::multiply || body->range == range_of(HALATION_I64) ||
      std::ranges::count_if(array.axes, is_long) != 1 || array.axes.size() == limits::rank) {
    return false;
  }
  const int axis = graph.variables[body->bound()[0]].axis;
  return axis != none && is_long(axis) && !graph.is_listed(axis) &&
         !graph.is_range(body->bound()[0]) &&
         (graph.axes[axis].fixed == 0 || graph.axes[axis].fixed > tuned::max_slices);
}

void slice(PlannedGraph& graph, Array& array) {
  const Value whole = array.as<Map>().body;
  const Op op = whole->reduction().op;
  const auto apply = [&](Op own, Value a, Value b) { return graph.make(own, {a, b}); };
  const auto extent = [&](int axis) { return graph.make(Op::extent, {}, AxisId{axis}); };
  const int along = graph.variables[whole->bound()[0]].axis;
  const Value last = apply(Op::subtract, extent(along), graph.integer(1));
  const auto groups_of = [&](Value size) {
    return apply(Op::floor_divide, apply(Op::add, last, size), size);
  };
  const auto derived_axis = [&](const std::string& name, Value formula) {
    const int axis = graph.add_axis(name);
    graph.axes[axis].derived = formula;
    return axis;
  };
  const int slices =
      derived_axis("slice", apply(Op::minimum, groups_of(graph.integer(tuned::min_slice)),
                                  graph.integer(tuned::max_slices)));
  const int steps = derived_axis("step", groups_of(extent(slices)));
  const Value row = graph.within(
      apply(Op::add, apply(Op::multiply, graph.index(steps), extent(slices)), graph.index(slices)),
      {0, HALATION_PIPELINE_MAX_EXTENT + tuned::max_slices});
  // An extreme may meet the last row again.
  Value term = replaced(graph, whole->operands[0],
                        {{graph.index(along), graph.border(row, along, HALATION_BORDER_EDGE)}});
  if (op == Op::add) {
    term = graph.make(Op::select, {graph.make(Op::inside, {row}, AxisId{along}), term,
                                   graph.convert(graph.integer(0), term->kind)});
  }
  const auto over = [&](int axis, Value own) {
    const Value all = graph.reduce(op, {graph.axes[axis].variable}, own);
    return all->is_integer()
               ? graph.within(all, hull(whole->range, op == Op::add ? Range{} : whole->range))
               : all;
  };
  Array parts = array.plain_copy();
  parts.name += ".slices";
  parts.axes.insert(parts.axes.begin(), slices);
  parts.definition = Map{over(steps, term)};
  parts.range = parts.as<Map>().body->range;
  parts.type = type_of(parts.as<Map>().body);
  const Value read =
      graph.make(Op::read, graph.indices(parts.axes), ArrayId{graph.add_array(parts)});
  array.definition = Map{over(slices, read)};
  graph.kept_in_memory.insert(read->array());
  note(graph, array, "its rows are taken in slices, side by side");
}

}  // namespace

void slice_columns(PlannedGraph& graph) {
  for (const int id : graph.order()) {
    Array& array = graph.arrays[id];
    if (graph.on_cuda && array.is<Map>() && has_few_threads(graph, array)) slice(graph, array);
  }
}

}  // namespace halation::compiler
