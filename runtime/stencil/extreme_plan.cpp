// A minimum or maximum may take an element twice, so a window is any pieces that cover it.
#include "runtime/stencil/line_stages.h"
#include "runtime/stencil/plan.h"
#include "runtime/stencil/small_stage.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

// The taps whose pieces of this length cover a longer run, from `start` on along `axis`.
void add_spaced(Taps& taps, Tap start, int axis, int64_t piece, int64_t length) {
  const int first = start.offset[axis];
  for (int64_t at = 0; at < length; at += piece) {
    start.offset[axis] = first + static_cast<int>(std::min(at, length - piece));
    taps.push_back(start);
  }
}

// Cuts the run down to `most`, and returns the taps that then make the whole of it.
Taps shorten(Run& run, int axis, int64_t most) {
  const int64_t length = std::min(run.length, most);
  const Run piece{std::clamp(length / 2, length - 1 - run.after(), run.before), length};
  Tap start = identity_tap;
  start.offset[axis] = static_cast<int>(piece.before - run.before);
  Taps taps;
  add_spaced(taps, start, axis, length, std::exchange(run, piece).length);
  return taps;
}

// A footprint as rows. Each level holds the largest of longer rows than the one before, and each of
// the footprint's rows is a few values of one level.
struct RowLevels {
  RowLevels(const std::vector<Box>& rows, const Halo& halo, int64_t radix) {
    const auto width = [](const Box& row) { return row.extent(x_axis); };
    const auto [shortest, longest] = std::ranges::minmax(rows, {}, width);
    lengths = {std::min(width(shortest), radix)};
    while (lengths.back() * radix < width(longest)) lengths.push_back(lengths.back() * radix);
    for (const Box& row : rows) {
      const int64_t level = std::ranges::upper_bound(lengths, width(row)) - lengths.begin() - 1;
      const auto place = [&](int axis) { return row.begin[axis] + halo.before[axis]; };
      const Tap start{{static_cast<int>((place(z_axis) * std::ssize(lengths)) + level),
                       static_cast<int>(place(y_axis)), static_cast<int>(place(x_axis))},
                      1};
      add_spaced(taps, start, x_axis, lengths[level], width(row));
    }
    steps = static_cast<double>(radix);
  }

  [[nodiscard]] double cost(const tuned::Costs& costs) const {
    return (static_cast<double>(lengths.size()) * (costs.pass + (steps * costs.row_tap))) +
           (static_cast<double>(taps.size()) * costs.row_tap);
  }

  std::vector<int64_t> lengths;
  Taps taps;  // in the levels, which alternate along z
  double steps;
};

Stage by_levels(Planner& planner, const RowLevels& levels, const Halo& halo, const Keys& keys) {
  Plan makers;
  for (int64_t last = 1; const int64_t length : levels.lengths) {
    Taps taps;
    add_spaced(taps, identity_tap, x_axis, std::exchange(last, length), length);
    makers.push_back(tap_largest(planner, taps, keys));
  }
  const Stage lookup = tap_largest(planner, levels.taps, keys, std::ssize(makers));
  Stage stage = lookup;
  stage.halo = halo;
  stage.cost = levels.cost(planner.costs());
  stage.holds_tile = true;
  stage.run = [makers, lookup](Launch& launch) {
    Point shape = box_of(launch.input).end;
    shape[z_axis] *= std::ssize(makers);
    const View all = launch.scratch.take(launch.input.type, shape);
    View last = launch.input;
    for (int64_t index = 0; const Stage& maker : makers) {
      View level = slice(all, z_axis, index++, last.shape[z_axis]);
      level.strides[z_axis] *= std::ssize(makers);
      level.shape[x_axis] = last.shape[x_axis] - maker.halo.span(x_axis);
      maker.run_on(launch, std::exchange(last, level), level);
    }
    lookup.run_on(launch, all, launch.output);
  };
  return stage;
}

Stage any_footprint(Planner& planner, const Taps& taps, const Keys& keys) {
  const std::vector<Box> rows = rows_in(taps);
  const Halo halo = halo_of(taps);
  const auto cost = [&](const RowLevels& levels) { return levels.cost(planner.costs()); };
  const RowLevels best =
      std::ranges::min({RowLevels(rows, halo, 2), RowLevels(rows, halo, 4)}, {}, cost);
  if (cost(best) < static_cast<double>(taps.size())) return by_levels(planner, best, halo, keys);
  return tap_largest(planner, taps, keys);
}

void add_rectangle(Plan& plan, Planner& planner, Run column, Run row, const Keys& keys) {
  if (auto small = small_largest(planner, halo_of(column, row), keys)) {
    plan.push_back(*std::move(small));
    return;
  }
  const int64_t tallest = planner.on_cuda ? tuned::cuda::tallest_box : column.length;
  const Taps down = shorten(column, y_axis, tallest);
  const Taps across = shorten(row, x_axis, widest_row(planner, halation_type_size(keys.type)));
  plan.push_back(box_largest(planner, column, row, keys));
  for (const Taps* taps : {&down, &across}) {
    if (taps->size() > 1) plan.push_back(any_footprint(planner, *taps, keys));
  }
}

}  // namespace

Plan extreme_plan(Planner& planner, const Window& window, int type) {
  const Keys keys(type, window);
  Plan plan;
  if (const auto depth = run_of(window.depth, z_axis);
      depth && planner.costs().box < planner.costs().pass + static_cast<double>(depth->length)) {
    plan.push_back(along_depth(box_largest(planner, *depth, {}, keys)));
  } else if (!is_identity(window.depth)) {
    plan.push_back(along_depth(tap_largest(planner, turned_to_columns(window.depth), keys)));
  }
  const std::optional<Run> column = run_of(window.body, y_axis);
  const std::optional<Run> row = run_of(window.row, x_axis);
  if (!column) plan.push_back(any_footprint(planner, window.body, keys));
  if (!row) plan.push_back(any_footprint(planner, window.row, keys));
  if (plan.empty() || column.value_or(Run{}).length * row.value_or(Run{}).length > 1) {
    add_rectangle(plan, planner, column.value_or(Run{}), row.value_or(Run{}), keys);
  }
  return plan;
}

}  // namespace halation::detail::stencil
