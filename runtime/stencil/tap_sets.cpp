#include "runtime/stencil/tap_sets.h"

#include <algorithm>

#include "schedules/tuning/stencil.h"

namespace halation::detail::stencil {
namespace {

namespace tuned = tuning::stencil;

// Taps that give the extreme of `line` when they are taken one level after another. Windows may
// overlap in an extreme, so 101 is 5 neighbours, 5 of those 5 apart, and 5 of those about 25 apart.
// The widest comes first, which leaves the others little halo to compute.
std::vector<Taps> levels_of(const Taps& line, int axis, int count) {
  std::vector<Taps> levels(count, {identity_tap});
  const Halo halo = halo_of(line);
  const auto length = static_cast<int>(line.size());
  const auto is_along_axis = [&](Tap tap) {
    tap.offset[axis] = 0;
    return tap == identity_tap;
  };
  if (length != halo.span(axis) + 1 || !std::ranges::all_of(line, is_along_axis)) {
    levels.front() = line;
    return levels;
  }
  // The levels' halos must add up to the line's on each side.
  auto before = static_cast<int>(halo.before[axis]);
  for (int covered = 1, left = count; left > 0; --left) {
    int taps = 1;
    while (covered * std::pow(taps, left) < length) ++taps;
    const int span = std::min(covered * taps, length) - covered;
    const int first = -std::min(before, span);
    levels[left - 1].assign(taps, identity_tap);
    for (int index = 0; index < taps; ++index) {
      levels[left - 1][index].offset[axis] = first + std::min(index * covered, span);
    }
    before += first;
    covered += span;
  }
  return levels;
}

}  // namespace

std::vector<TapSets> tap_sets_for(const Window& window, bool split_row) {
  std::vector<TapSets> taps;
  if (!is_identity(window.depth)) taps.push_back({window.depth, {identity_tap}});
  if (split_row && !is_identity(window.body)) taps.push_back({window.body, {identity_tap}});
  taps.push_back(split_row ? TapSets{window.row, {identity_tap}}
                           : TapSets{window.body, window.row});
  return taps;
}

std::vector<TapSets> extreme_tap_sets(const Window& window, bool split_row, bool on_cuda) {
  const size_t launch = on_cuda ? tuned::cuda::taps_per_launch : tuned::cpu::taps_per_launch;
  const auto cost = [&](const std::vector<TapSets>& all) {
    size_t taps = 0;
    for (const TapSets& sets : all) taps += launch + sets.first.size() + sets.row.size();
    return taps;
  };
  std::vector<TapSets> best = tap_sets_for(window, split_row);
  for (int count = 2; count <= tuned::max_levels && count * launch < cost(best); ++count) {
    const std::vector<Taps> depth = levels_of(window.depth, z_axis, count);
    const std::vector<Taps> body = levels_of(window.body, y_axis, count);
    const std::vector<Taps> row = levels_of(window.row, x_axis, count);
    std::vector<TapSets> all;
    for (int level = 0; level < count; ++level) {
      std::ranges::move(tap_sets_for({window.op, depth[level], body[level], row[level]}, split_row),
                        std::back_inserter(all));
    }
    if (cost(all) < cost(best)) best = std::move(all);
  }
  return best;
}

}  // namespace halation::detail::stencil
