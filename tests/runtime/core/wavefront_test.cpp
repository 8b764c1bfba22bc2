// The order of a wavefront's turns, on cells that each remember the step that wrote them.
#include "runtime/core/wavefront.h"

#include <atomic>
#include <utility>

#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

using detail::Wavefront;

TEST_CASE("Each turn of a wavefront finds the one before it, and no other", "[threads]") {
  Random random(GENERATE(range(0, 150)));
  Wavefront::Sides sides;
  const int64_t longest = random.between(0, 2);
  for (int64_t place = 0; Wavefront::Side& side : sides) {
    side = {random.between(1, place++ == longest ? 120 : 14), random.between(-1, 2),
            random.one_in(3)};
    side.piece = side.reach < 0 ? side.extent : random.between(1, 12);
  }
  const Wavefront wavefront(sides, static_cast<int>(random.between(1, 4)), 1, 9);
  const int turns = wavefront.next_pass(9);
  if (turns == 1) return;

  const auto& [x, y, z] = sides;
  std::array<std::vector<int>, 2> steps;
  steps[0].assign(x.extent * y.extent * z.extent, 0);
  steps[1].assign(steps[0].size(), -1);
  const auto place_of = [&](const std::array<int64_t, 3>& cell, int corner) {
    int64_t place = 0;
    for (size_t side = cell.size(); side-- > 0; corner /= 3) {
      const auto& [extent, reach, wraps, piece, multiple] = sides[side];
      const int64_t index = cell[side] + (((corner % 3) - 1) * (reach < 0 ? extent : reach));
      place = (place * extent) +
              (wraps ? (index + (2 * extent)) % extent : std::clamp<int64_t>(index, 0, extent - 1));
    }
    return place;
  };
  constexpr int centre = 13;
  std::atomic<int> faults = 0;
  wavefront.run(turns, [&](int turn, const Wavefront::Piece& piece, int /*worker*/) {
    std::array<int64_t, 3> cell{};
    for (cell[2] = piece[2].begin; cell[2] < piece[2].end; ++cell[2]) {
      for (cell[1] = piece[1].begin; cell[1] < piece[1].end; ++cell[1]) {
        for (cell[0] = piece[0].begin; cell[0] < piece[0].end; ++cell[0]) {
          for (const int corner : {0, 5, centre, 21, 26})
            faults += steps[turn % 2][place_of(cell, corner)] != turn ? 1 : 0;
          faults +=
              std::exchange(steps[(turn + 1) % 2][place_of(cell, centre)], turn + 1) != turn - 1
                  ? 1
                  : 0;
        }
      }
    }
  });
  CHECK(faults == 0);
  CHECK(std::ranges::count(steps[turns % 2], turns) == std::ssize(steps[0]));
}

}  // namespace
}  // namespace halation::test
