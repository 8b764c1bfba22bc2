// Takes several turns of a stencil in one pass over memory, in place.
//
// A turn is one kernel of one step. A piece of the field takes them all while it is in the cache,
// each a halo behind the one before, so that all that it reads is ready:
//
//   turn 2      a a b b b b . . . . . . . . c c d d d d d d
//   turn 1      a a a b b b b . . . . . . c c c d d d d d d        . is a seam
//   turn 0      a a a a b b b b b b | c c c c c c d d d d d
//
// Each thread has a band, whose sides draw in, and the seams between them are filled afterwards. An
// axis that wraps has a seam at its ends. No cell is computed twice, and none is overwritten before
// its last reader, so the usual two buffers are enough and no bit changes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace halation::detail {

class Wavefront {
 public:
  struct Side {
    int64_t extent = 1;
    int64_t reach = -1;  // of any turn, either way. Where it is negative the axis is never cut
    bool wraps = false;
    int64_t piece = 1, multiple = 1;  // of where a band starts
  };
  struct Range {
    int64_t begin = 0, end = 0;
  };
  using Sides = std::array<Side, 3>;  // x, y and z
  using Piece = std::array<Range, 3>;
  using Turn = std::function<void(int turn, const Piece& piece, int worker)>;

  // So that no pass takes long.
  static int64_t most_steps(int64_t cells, int threads, int64_t wanted);
  // With pieces that fit the cache.
  static Sides with_pieces(Sides sides, int64_t cell_bytes);

  Wavefront(const Sides& sides, int threads, int turns_per_step, int64_t most);

  // The steps that it may take. That is 1 where the field is too small for more.
  [[nodiscard]] int next_pass(int64_t steps_left) const;
  void run(int turns, const Turn& take) const;

 private:
  // A part of one axis, as it is at turn 0. Each open end moves inwards, and a seam's outwards.
  struct Stretch {
    Range band, own;
    bool is_low_open = false, is_high_open = false, is_seam = false;
  };
  using Stretches = std::vector<Stretch>;

  [[nodiscard]] Range band_of(const Side& side, int64_t number) const;
  [[nodiscard]] Stretches stretches_in(size_t side, const Range& band) const;
  [[nodiscard]] std::array<Range, 2> ranges_of(size_t side, const Stretch& stretch, int turn) const;
  void sweep(const std::array<Stretches, 3>& along, int turns, const Turn& take, int worker) const;

  Sides sides_;
  size_t banded_ = 0;
  int bands_ = 1, depth_ = 1;
};

}  // namespace halation::detail
