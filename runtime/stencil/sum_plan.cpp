// A weighted sum goes factor by factor. A line of equal weights is a box, a long and smooth one is
// fitted, and any other is taken tap by tap. Where that comes to many taps, the CPU takes the
// whole window by the Fourier transform.
#include "runtime/stencil/fourier_stage.h"
#include "runtime/stencil/line_stages.h"
#include "runtime/stencil/plan.h"
#include "runtime/stencil/small_stage.h"
#include "runtime/stencil/smooth_stage.h"

namespace halation::detail::stencil {
namespace {

bool box_pays(const Planner& planner, const Run& column, const Run& row) {
  const auto& costs = planner.costs();
  return costs.box < costs.pass + static_cast<double>(column.length) +
                         (costs.row_tap * static_cast<double>(row.length));
}

std::optional<Stage> integer_mean(const Planner& planner, const Window& window, Types types) {
  const auto column = level_run(window.body, y_axis);
  const auto row = level_run(window.row, x_axis);
  if (!column || !row || !box_pays(planner, *column, *row) ||
      row->length > widest_row(planner, sizeof(int32_t)) || !is_identity(window.depth) ||
      window.body[0].weight != 1 || window.row[0].weight != 1 || !sums_in_i32(window, types)) {
    return std::nullopt;
  }
  return integer_box(planner, *column, *row, types.input, window.divisor);
}

class SumPlan {
 public:
  SumPlan(Planner& planner, const Window& window, Types types)
      : planner_(&planner), window_(&window), types_(types) {}

  Plan make() {
    const bool has_more = !is_identity(scaled_.body) || !is_identity(scaled_.row);
    if (!is_identity(scaled_.depth)) add_line(scaled_.depth, z_axis, !has_more);
    if (plan_.empty() || has_more) add_plane();
    return std::move(plan_);
  }

 private:
  [[nodiscard]] SumStep step(const Taps& first, const Taps& row, bool is_last) const {
    return {first,
            row,
            {plan_.empty() ? types_.input : sum_, is_last ? types_.output : sum_},
            sum_,
            is_last ? scaled_.divisor : 1};
  }

  [[nodiscard]] int64_t widest() const { return widest_row(*planner_, halation_type_size(sum_)); }

  [[nodiscard]] std::optional<Run> box_run(const Taps& taps, int axis) const {
    return is_float(sum_) ? level_run(taps, axis) : std::nullopt;
  }

  // A line by a method whose cost does not grow with it, where that pays.
  std::optional<Stage> long_line(Taps taps, int axis, bool is_last) {
    if (const std::optional<Run> run = box_run(taps, axis)) {
      SumStep box = step(taps, {identity_tap}, is_last);
      box.types = {sum_, sum_};
      if (axis == x_axis && run->length <= widest()) {
        if (!box_pays(*planner_, {}, *run)) return std::nullopt;
        return box_sum(*planner_, box, {}, *run);
      }
      if (!box_pays(*planner_, *run, {})) return std::nullopt;
      Stage columns = box_sum(*planner_, box, *run, {});
      if (axis == y_axis) return columns;
      return axis == z_axis ? along_depth(columns) : along_rows(*planner_, columns);
    }
    if (is_exact(*window_, types_)) return std::nullopt;
    for (Tap& tap : taps) tap.weight /= is_last ? scaled_.divisor : 1;
    return smooth_sum(*planner_, taps, axis, sum_, line_tolerance(*window_, types_, taps.size()));
  }

  void add_line(const Taps& taps, int axis, bool is_last) {
    if (auto stage = long_line(taps, axis, is_last)) {
      plan_.push_back(*std::move(stage));
    } else if (axis == z_axis) {
      // As a column, so that neighbouring planes share their loads.
      add_taps(turned_to_columns(taps), {identity_tap}, is_last);
      plan_.back() = along_depth(plan_.back());
    } else {
      axis == x_axis ? add_taps({identity_tap}, taps, is_last)
                     : add_taps(taps, {identity_tap}, is_last);
    }
  }

  void add_taps(const Taps& first, const Taps& row, bool is_last) {
    if (!planner_->on_cuda) {
      plan_.push_back(tap_sum(*planner_, step(first, row, is_last)));
      return;
    }
    const Halo halo = halo_of(first);
    if (is_float(sum_) && halo.span(x_axis) + halo.span(z_axis) == 0 &&
        halo_of(row).span(x_axis) < widest()) {
      plan_.push_back(separable_sum(*planner_, step(first, row, is_last)));
    } else if (is_identity(first) || row.size() == 1) {
      plan_.push_back(tap_sum(*planner_, step(combined(first, row), {}, is_last)));
    } else {
      add_taps(first, {identity_tap}, false);
      add_taps({identity_tap}, row, is_last);
    }
  }

  void add_plane() {
    const auto column = box_run(scaled_.body, y_axis);
    const auto row = box_run(scaled_.row, x_axis);
    if (column && row && row->length <= widest() && box_pays(*planner_, *column, *row)) {
      plan_.push_back(box_sum(*planner_, step(scaled_.body, scaled_.row, true), *column, *row));
      return;
    }
    // A single weight scales the other factor, which is then the only one.
    if (row && row->length == 1) {
      add_line(combined(scaled_.body, scaled_.row), y_axis, true);
    } else if (column && column->length == 1) {
      add_line(combined(scaled_.body, scaled_.row), x_axis, true);
    } else if (auto down = long_line(scaled_.body, y_axis, false)) {
      plan_.push_back(*std::move(down));
      add_line(scaled_.row, x_axis, true);
    } else if (auto across = long_line(scaled_.row, x_axis, true)) {
      add_taps(scaled_.body, {identity_tap}, false);
      plan_.push_back(*std::move(across));
    } else {
      add_taps(scaled_.body, scaled_.row, true);
    }
  }

  Planner* planner_;
  const Window* window_;
  Types types_;
  int sum_ = working_type(*window_, types_);
  Window scaled_ = sum_ == HALATION_I64 ? *window_ : scaled_for_floats(*window_);
  Plan plan_;
};

}  // namespace

Plan sum_plan(Planner& planner, const Window& window, Types types) {
  if (auto small = small_sum(planner, window, types)) return {*std::move(small)};
  if (auto mean = integer_mean(planner, window, types)) return {*std::move(mean)};
  const auto narrow = planner.on_cuda ? std::nullopt : narrow_sum_for(window, types);
  Plan direct =
      narrow ? Plan{tap_sum(planner, window, *narrow)} : SumPlan(planner, window, types).make();
  if (auto transformed = fourier_sum(planner, window, types, direct))
    return {*std::move(transformed)};
  return direct;
}

}  // namespace halation::detail::stencil
