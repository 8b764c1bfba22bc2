#include "generators/cells/cells.h"

#include "contract/types.h"
#include "generators/cells/neighbour.h"
#include "generators/common/intrinsics.h"
#include "generators/common/state.h"

namespace halation::generators {

using namespace Halide;

Cells::Cells(const CellShape& of, std::array<Expr, 3> extents, std::array<Expr, 3> wraps)
    : shape(of), extents_(std::move(extents)), wraps_(std::move(wraps)) {
  if (32 % shape.threads[0] != 0)
    throw std::invalid_argument("a row of threads must lie in one warp");
  std::vector<Expr> all;
  for (size_t side = 0; side < runs.size(); ++side)
    std::ranges::copy(place_along(side), std::back_inserter(all));
  places(thread, block) = Tuple(all);
  for (size_t side = 0; side < runs.size(); ++side) runs[side] = run_of(side, thread, block);
}

int Cells::thread_count() const {
  return shape.threads[0] * shape.threads[1] * shape.threads[2];
}

Expr Cells::block_count() const {
  return blocks_along(0) * blocks_along(1) * blocks_along(2);
}

// An axis that wraps goes on past its ends, by whole threads.
Expr Cells::overhang(size_t side) const {
  const int cells = shape.cells[side];
  return select(wraps_[side], (shape.halo[side] + cells - 1) / cells * cells, 0);
}

Expr Cells::end_share(size_t side) const {
  return size(side) - shape.halo[side] - overhang(side);
}

Expr Cells::blocks_along(size_t side) const {
  const int share = size(side) - (2 * shape.halo[side]);
  if (is_plain(side)) return (extents_[side] + share - 1) / share;
  return 2 + (max(extents_[side] - 2 * end_share(side), 0) + share - 1) / share;
}

// The members of a CellRun, as integers.
std::vector<Expr> Cells::place_along(size_t side) const {
  Expr lane = cast<uint32_t>(thread), rest = cast<uint32_t>(block);
  for (size_t inner = 0; inner < side; ++inner) {
    lane /= shape.threads[inner];
    rest /= cast<uint32_t>(max(blocks_along(inner), 1));
  }
  const int cells = shape.cells[side], halo = shape.halo[side];
  const Expr count = blocks_along(side), end = extents_[side];
  const Expr number = cast<int32_t>(rest % cast<uint32_t>(max(count, 1)));
  const auto cut = [&](const Expr& own) -> Expr {
    if (is_plain(side)) return min(own * size(side), end);
    const Expr inner =
        min(end_share(side) + (own - 1) * (size(side) - (2 * halo)), end - halo - cells);
    return select(own == 0, 0, own == count, end, inner);
  };
  const Expr origin = is_plain(side)
                          ? cut(number)
                          : select(number == 0, -overhang(side), number == count - 1,
                                   end + overhang(side) - size(side), cut(number) - halo);
  const Expr start = origin + cast<int32_t>(lane % shape.threads[side]) * cells;
  const Expr place =
      select(!wraps_[side], start, start < 0, start + end, start >= end, start - end, start);
  const std::vector<Expr> all{clamp(place, 0, end - cells), place == 0, place + cells == end,
                              cut(number) - start, cut(number + 1) - start};
  std::vector<Expr> hidden;
  std::ranges::transform(all, std::back_inserter(hidden), [](const Expr& value) {
    return opaque_between(value, -HALATION_PIPELINE_MAX_EXTENT, HALATION_PIPELINE_MAX_EXTENT);
  });
  return hidden;
}

CellRun Cells::run_of(size_t side, const Expr& own_thread, const Expr& own_block) const {
  const Tuple all(places(own_thread, own_block));
  const auto member = [&](size_t which) { return all[(side * all.size() / runs.size()) + which]; };
  const int multiple = side == 0 ? shape.lanes : 1;
  const Expr first =
      opaque_between(member(0) / multiple, 0, HALATION_PIPELINE_MAX_EXTENT / multiple);
  return {first * multiple, member(1) != 0, member(2) != 0, member(3), member(4)};
}

Expr Cells::is_inside(size_t side, int offset) const {
  const Expr place = cell[side] + offset;
  return offset < 0 ? place >= 0 || !runs[side].is_first
                    : place < shape.cells[side] || !runs[side].is_last;
}

Expr Cells::tap(const Func& func, int element, const std::array<int, 3>& offsets,
                const CellBorder& border) const {
  // Along each side so far: a thread's cell, and how far away that thread is.
  using Places = std::vector<std::pair<Expr, Expr>>;
  const std::function<Expr(Places)> from = [&](Places steps) -> Expr {
    const size_t side = steps.size();
    if (side == offsets.size()) {
      const auto& [x, y, z] = std::tie(steps[0], steps[1], steps[2]);
      Expr own = state_of(func(x.first, y.first, z.first, thread, block))[element];
      if (offsets == std::array<int, 3>{}) return own;
      const Expr place = x.first + shape.cells[0] * (y.first + shape.cells[1] * z.first);
      const Expr beyond = shape.threads[0] * (y.second + shape.threads[1] * z.second);
      return select(x.second == 0 && beyond == 0, own,
                    from_neighbour(func, element, place, thread, x.second, beyond));
    }
    const int cells = shape.cells[side], offset = offsets[side];
    const Expr place = cell[side] + offset;
    const auto with = [&](const Expr& own, const Expr& away) {
      Places more = steps;
      more.emplace_back(own, away);
      return from(more);
    };
    if (offset == 0) return with(place, 0);
    const Expr& mode = border.modes[side];
    const auto under = [&](int own) {
      const int gap = own == HALATION_BORDER_SYMMETRIC ? 1 : 0;
      const Expr mirrored = offset < 0 ? -gap - place : (2 * cells) - 2 + gap - place;
      return with(clamp(own == HALATION_BORDER_EDGE ? place : mirrored, 0, cells - 1), 0);
    };
    const std::optional<int64_t> known = constant_integer(mode);
    Expr outside = under(static_cast<int>(known.value_or(HALATION_BORDER_SYMMETRIC)));
    if (!known && std::abs(offset) > 1)
      outside = select(mode == int{HALATION_BORDER_EDGE}, under(HALATION_BORDER_EDGE), outside);
    if (!known) {
      outside = select(mode == int{HALATION_BORDER_REFLECT101}, under(HALATION_BORDER_REFLECT101),
                       outside);
    }
    if (border.fill.defined())
      outside = select(mode == int{HALATION_BORDER_CONSTANT}, border.fill, outside);
    return select(is_inside(side, offset) || mode == int{HALATION_BORDER_WRAP},
                  with(place % cells, place / cells), outside);
  };
  return from({});
}

}  // namespace halation::generators
