#include "runtime/stencil/window.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/core/error.h"
#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

bool has_whole_weights(const Taps& taps) {
  return std::ranges::all_of(taps, is_whole, &Tap::weight);
}

Point checked_anchor(const Weights& weights, const int64_t* anchor, int axes) {
  Point checked{};
  for (int axis = 0; axis < axes; ++axis) {
    const int64_t size = weights.size[axis];
    checked[axis] = anchor[axis] == HALATION_ANCHOR_CENTER ? size / 2 : anchor[axis];
    if (checked[axis] < 0 || checked[axis] >= size) {
      refuse("the anchor's ", "zyx"[axis + 3 - axes], " is ", anchor[axis],
             ", outside the window's 0 to ", size - 1);
    }
  }
  return checked;
}

// Moves the factor along `axis` from `taps` into `line`, where there is one.
void peel(Taps& taps, Taps& line, int axis, double tolerance) {
  const auto across = [axis](Tap tap) {
    tap.offset[axis] = 0;
    return tap.offset;
  };
  std::ranges::sort(taps, {},
                    [&](const Tap& tap) { return std::pair(across(tap), tap.offset[axis]); });
  const auto length = static_cast<size_t>(std::ranges::count(taps, across(taps[0]), across));
  if (length == 1 || taps.size() % length != 0) return;

  // Whole weights must give whole factors, so that integer arithmetic stays exact.
  const bool exact = has_whole_weights(taps);
  if (exact && gain_of(taps) >= 0x1p53) return;
  int64_t common = 0;
  for (size_t index = 0; exact && index < length; ++index) {
    common = std::gcd(common, static_cast<int64_t>(taps[index].weight));
  }
  const double scale = exact ? static_cast<double>(common) : taps[0].weight;

  Taps first(length, identity_tap);
  for (size_t index = 0; index < length; ++index) {
    first[index].offset[axis] = taps[index].offset[axis];
    first[index].weight = taps[index].weight / scale;
  }
  Taps rest;
  for (size_t index = 0; index < taps.size(); ++index) {
    const Tap& tap = taps[index];
    const Tap& along = first[index % length];
    if (index % length == 0) rest.push_back({across(tap), tap.weight / along.weight});
    const double error = std::abs((rest.back().weight * along.weight) - tap.weight);
    if (across(tap) != rest.back().offset || tap.offset[axis] != along.offset[axis] ||
        !(error <= (exact ? 0 : tolerance * std::abs(tap.weight)))) {
      return;
    }
  }
  if (exact && !has_whole_weights(rest)) return;
  taps = std::move(rest);
  line = std::move(first);
}

}  // namespace

Halo halo_of(const Taps& taps) {
  Halo halo;
  for (const Tap& tap : taps) {
    for (const int axis : space_axes) {
      halo.before[axis] = std::max<int64_t>(halo.before[axis], -tap.offset[axis]);
      halo.after[axis] = std::max<int64_t>(halo.after[axis], tap.offset[axis]);
    }
  }
  return halo;
}

double gain_of(const Taps& taps) {
  double gain = 0;
  for (const Tap& tap : taps) gain += std::abs(tap.weight);
  return gain;
}

Taps turned_to_columns(Taps taps) {
  for (Tap& tap : taps) std::swap(tap.offset[y_axis], tap.offset[z_axis]);
  return taps;
}

Taps combined(const Taps& first, const Taps& second) {
  Taps taps;
  taps.reserve(first.size() * second.size());
  for (const Tap& outer : first) {
    for (Tap tap : second) {
      for (const int axis : space_axes) tap.offset[axis] += outer.offset[axis];
      tap.weight *= outer.weight;
      taps.push_back(tap);
    }
  }
  return taps;
}

bool Window::has_whole_numbers() const {
  return is_whole(divisor) && has_whole_weights(depth) && has_whole_weights(body) &&
         has_whole_weights(row);
}

double Window::sum() const {
  double all = 1;
  for (const Taps* factor : factors()) {
    double own = 0;
    for (const Tap& tap : *factor) own += tap.weight;
    all *= own;
  }
  return all;
}

int64_t Window::elements() const {
  double all = 1;
  for (const Taps* factor : factors()) all *= static_cast<double>(factor->size());
  return static_cast<int64_t>(std::min(all, 0x1p62));
}

Halo Window::reach() const {
  return then == Then::nothing ? halo : Halo{halo.after, halo.before} += halo;
}

Window Window::opposite() const {
  Window other = *this;
  other.op = op == WindowOp::minimum ? WindowOp::maximum : WindowOp::minimum;
  other.halo = {halo.after, halo.before};
  for (Taps* factor : {&other.depth, &other.body, &other.row}) {
    for (Tap& tap : *factor) tap.offset = {-tap.offset[0], -tap.offset[1], -tap.offset[2]};
  }
  return other;
}

Window make_window(const Weights& weights, const halation_stencil_options& options,
                   const ImageLayout& layout) {
  const double divisor = weights.divisor * options.divisor;
  if (divisor == 0 || !std::isfinite(divisor)) {
    refuse("the divisor is ", divisor, "; it must be a finite number other than 0");
  }
  if (weights.op != WindowOp::sum && divisor != 1) {
    refuse("the divisor is ", divisor, "; only a weighted sum takes one, and this filter is none");
  }
  const int axes = layout.axes();
  const Point anchor = checked_anchor(weights, options.anchor, axes);
  // A closing starts with the mirrored window, as an opening ends.
  const bool closes = weights.then != Then::nothing && weights.op == WindowOp::maximum;
  const int direction = (options.convolve != 0) != closes ? -1 : 1;
  // `values` lie in C order along the axes from `first` up to `last`.
  const auto taps_of = [&](const std::vector<double>& values, int first, int last) {
    Taps taps;
    taps.reserve(values.size());
    Point index{};
    for (const double weight : values) {
      Point offset{};
      for (int axis = first; axis <= last; ++axis) {
        offset[axis] = direction * (index[axis] - anchor[axis]);
      }
      for (int axis = last; axis >= first && ++index[axis] == weights.size[axis]; --axis) {
        index[axis] = 0;
      }
      if (weight == 0) continue;
      const Point ours = layout.reordered(offset.data());
      taps.push_back({{static_cast<int>(ours[z_axis]), static_cast<int>(ours[y_axis]),
                       static_cast<int>(ours[x_axis])},
                      weight});
    }
    return taps;
  };

  const auto factor_at = [&](int place) -> Taps {
    const bool has_lines = weights.values.empty();
    if (!has_lines && place == y_axis) return taps_of(weights.values, 0, axes - 1);
    const int axis = layout.axis_at(place);
    if (!has_lines || axis < 0) return {identity_tap};
    return taps_of(weights.lines[axis], axis, axis);
  };

  Window window{weights.op,        factor_at(z_axis), factor_at(y_axis),
                factor_at(x_axis), std::abs(divisor), weights.may_round};
  window.then = weights.then;
  window.rank = weights.rank;
  // The line of an axis that has become the channels is a single weight.
  if (const int axis = layout.axis_at(channel_axis); axis >= 0 && weights.values.empty()) {
    window.body = combined(window.body, taps_of(weights.lines[axis], axis, axis));
  }
  if (window.is_zero()) return window;
  for (Tap& tap : window.body) tap.weight = divisor < 0 ? -tap.weight : tap.weight;
  // No two factors leave the centre along the same axis.
  for (const Taps* factor : window.factors()) window.halo += halo_of(*factor);
  return window;
}

void separate(Window& window, double tolerance) {
  // Each of the two may use half of it.
  if (is_identity(window.row)) peel(window.body, window.row, x_axis, tolerance / 2);
  if (is_identity(window.depth) && window.halo.span(z_axis) > 0) {
    peel(window.body, window.depth, z_axis, tolerance / 2);
  }
  if (window.op == WindowOp::sum && !is_identity(window.depth) &&
      window.depth.size() * window.body.size() <=
          window.depth.size() + window.body.size() + tuning::stencil::taps_per_pass) {
    window.body = combined(std::exchange(window.depth, {identity_tap}), window.body);
  }
}

}  // namespace halation::detail::stencil
