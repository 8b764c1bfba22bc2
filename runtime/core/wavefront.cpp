#include "runtime/core/wavefront.h"

#include <algorithm>

#include "runtime/core/view.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/wavefront.h"

namespace halation::detail {

namespace tuned = tuning::wavefront;

int64_t Wavefront::most_steps(int64_t cells, int threads, int64_t wanted) {
  return std::clamp<int64_t>(tuned::max_pass_cells * threads / std::max<int64_t>(cells, 1), 1,
                             wanted);
}

Wavefront::Sides Wavefront::with_pieces(Sides sides, int64_t cell_bytes) {
  const std::array least{int64_t{tuned::min_columns}, tuned::rows_per_halo * sides[1].reach,
                         tuned::planes_per_halo * sides[2].reach};
  for (size_t place = 0; Side& side : sides) {
    const int64_t extent = std::max<int64_t>(side.extent, 1), own = least[place++];
    side.piece = side.reach < 0 ? extent : std::clamp<int64_t>(own, 1, extent);
  }
  if (sides[0].reach > 0)
    sides[0].reach = round_up(sides[0].reach, sides[0].multiple = tuned::column_multiple);
  for (Side& side : sides) {
    const int64_t others = sides[0].piece * sides[1].piece * sides[2].piece / side.piece;
    const int64_t most = std::max(side.piece, tuned::piece_bytes / cell_bytes / others);
    const int64_t count = std::max<int64_t>((side.extent + (most / 2)) / most, 1);
    side.piece = round_up(std::max<int64_t>(ceil_div(side.extent, count), 1), side.multiple);
  }
  return sides;
}

Wavefront::Wavefront(const Sides& sides, int threads, int turns_per_step, int64_t most)
    : sides_(sides) {
  int64_t depth = most;
  // Two seams must not meet.
  const auto room = [&](const Side& side, int64_t bands) -> int64_t {
    if (side.reach < 0 || side.extent < bands) return 0;
    return side.reach == 0
               ? depth
               : std::min(depth, side.extent / bands / (2 * side.reach * turns_per_step));
  };
  if (threads > 1) {
    // Of two that serve, the outer one has the longer runs of memory.
    const auto merit = [&](const Side& side) {
      return room(side, threads) * side.extent /
             round_up(std::max<int64_t>(side.extent, 1), threads);
    };
    for (const size_t side : {1, 2}) {
      if (merit(sides[side]) >= merit(sides[banded_])) banded_ = side;
    }
    bands_ = threads;
    depth = room(sides[banded_], threads);
  }
  for (const Side& side : sides) {
    if (side.wraps && side.piece < side.extent) depth = room(side, 1);
  }
  depth_ = static_cast<int>(std::max<int64_t>(depth, 1));
}

// The passes are as equal as they can be.
int Wavefront::next_pass(int64_t steps_left) const {
  return static_cast<int>(ceil_div(steps_left, ceil_div(steps_left, depth_)));
}

Wavefront::Range Wavefront::band_of(const Side& side, int64_t number) const {
  const auto start = [&](int64_t own) {
    return own == bands_ ? side.extent : side.extent * own / bands_ / side.multiple * side.multiple;
  };
  return {start(number), start(number + 1)};
}

Wavefront::Stretches Wavefront::stretches_in(size_t side, const Range& band) const {
  const auto& [extent, reach, wraps, piece, multiple] = sides_[side];
  const int64_t length = band.end - band.begin, count = ceil_div(length, piece);
  const bool has_seam = wraps && (length < extent || count > 1);
  Stretches all;
  for (int64_t number = 0; number < count; ++number) {
    const int64_t begin = band.begin + (number * piece);
    all.push_back({band,
                   {begin, std::min(begin + piece, band.end)},
                   has_seam || band.begin > 0,
                   has_seam || band.end < extent});
  }
  if (has_seam && length == extent) all.push_back({.band = band, .own = {}, .is_seam = true});
  return all;
}

std::array<Wavefront::Range, 2> Wavefront::ranges_of(size_t side, const Stretch& stretch,
                                                     int turn) const {
  const int64_t extent = sides_[side].extent, lag = turn * std::max<int64_t>(sides_[side].reach, 0);
  const auto& [band, own, is_low_open, is_high_open, is_seam] = stretch;
  if (is_seam && own.begin == 0) return {{{0, lag}, {extent - lag, extent}}};
  if (is_seam) return {{{own.begin - lag, own.begin + lag}}};
  return {{{std::max(own.begin - lag, band.begin + (is_low_open ? lag : 0)),
            own.end == band.end && !is_high_open ? own.end : own.end - lag}}};
}

// The outermost axis moves fastest, which keeps the least waiting in the cache.
void Wavefront::sweep(const std::array<Stretches, 3>& along, int turns, const Turn& take,
                      int worker) const {
  const auto is_empty = [](const Range& range) { return range.begin >= range.end; };
  const auto take_turn = [&](int turn, const Stretch& x, const Stretch& y, const Stretch& z) {
    for (const Range& columns : ranges_of(0, x, turn)) {
      for (const Range& rows : ranges_of(1, y, turn)) {
        for (const Range& planes : ranges_of(2, z, turn)) {
          const Piece piece{columns, rows, planes};
          if (std::ranges::none_of(piece, is_empty)) take(turn, piece, worker);
        }
      }
    }
  };
  for (const Stretch& x : along[0]) {
    for (const Stretch& y : along[1]) {
      for (const Stretch& z : along[2]) {
        for (int turn = 0; turn < turns; ++turn) take_turn(turn, x, y, z);
      }
    }
  }
}

void Wavefront::run(int turns, const Turn& take) const {
  std::array<Stretches, 3> whole;
  for (size_t side = 0; side < whole.size(); ++side)
    whole[side] = stretches_in(side, {0, sides_[side].extent});
  if (bands_ == 1) return sweep(whole, turns, take, 0);
  for (const bool are_seams : {false, true}) {
    parallel_for(bands_, bands_, [&](int64_t number, int worker) {
      if (are_seams && number == 0 && !sides_[banded_].wraps) return;
      const Range band = band_of(sides_[banded_], number);
      std::array<Stretches, 3> along = whole;
      along[banded_] = are_seams ? Stretches{{.band = band, .own = band, .is_seam = true}}
                                 : stretches_in(banded_, band);
      sweep(along, turns, take, worker);
    });
  }
}

}  // namespace halation::detail
