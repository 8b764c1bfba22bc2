#include "generators/linalg/addmv.h"

#include "generators/common/float_bits.h"

namespace halation::generators::linalg {

using namespace Halide;

namespace {

Expr zero(const Addmv& m) {
  return cast(m.vec.type(), 0);
}

Expr term(const Addmv& m, const Expr& column, const Expr& row) {
  const Expr inside = unsafe_promise_clamped(column, 0, m.columns() - 1);
  const Expr value = m.mat(inside, row, m.batch);
  return widened_to(m.vec.type(), value, m.converts_halves) * m.vec(inside, m.batch);
}

Expr result(const Addmv& m, const Expr& sum, const Expr& row) {
  return m.scaling(sum, m.addend(row, m.batch));
}

// Rows past the last repeat it.
Expr existing(const Addmv& m, const Expr& row) {
  return unsafe_promise_clamped(min(row, m.rows() - 1), 0, m.rows() - 1);
}

}  // namespace

InOrder sum_in_order(const Addmv& product) {
  InOrder m{product};
  m.column = RDom(0, m.columns(), "column");
  m.total(m.row, m.batch) = zero(m);
  m.total(m.row, m.batch) += term(m, m.column, m.row);
  m.output(m.row, m.batch) = result(m, m.total(m.row, m.batch), m.row);
  return m;
}

InLanes sum_in_lanes(const Addmv& product, int lanes) {
  InLanes m{product};
  const Expr row = existing(m, m.row);
  // The odd columns come first, so that every later run fills the lanes.
  const Expr head = (m.columns() - 1) % lanes + 1;
  m.iteration = RDom(0, (m.columns() - 1) / lanes, "iteration");
  m.share = RDom(0, lanes, "share");
  m.partial(m.lane, m.row, m.batch) = select(m.lane < head, term(m, m.lane, row), zero(m));
  m.partial(m.lane, m.row, m.batch) += term(m, head + m.iteration * lanes + m.lane, row);
  m.total(m.row, m.batch) = zero(m);
  m.total(m.row, m.batch) += m.partial(m.share, m.row, m.batch);
  m.output(m.row, m.batch) = result(m, m.total(m.row, m.batch), m.row);
  return m;
}

InGroups sum_in_groups(const Addmv& product, TileShape shape, const Expr& group_bits, int width,
                       int together) {
  InGroups m{product, width};
  const Var lane("lane"), item("item"), tile("tile");
  const Expr bits = cast<uint32_t>(group_bits);
  const Expr size = 1 << bits;
  const Expr tile_rows = shape.size() >> bits;
  const Expr row = existing(m, tile * tile_rows + ((item * shape.lanes + lane) >> bits));

  // Past a row's end its last run is read again, since a branch would keep the loads apart.
  const Expr last = m.columns() / width - 1;
  const auto own_term = [&](const Expr& index) {
    const Expr run = index * size + (lane & (size - 1));
    return select(run <= last, term(m, min(run, last) * width + m.element, row), zero(m));
  };
  // The first run is outside the loop, which short rows then skip.
  m.iteration = RDom(0, together, 0, ((last >> bits) + together - 1) / together, "iteration");
  m.partial(m.element, lane, item, tile, m.batch) = own_term(0);
  m.partial(m.element, lane, item, tile, m.batch) +=
      own_term(1 + m.iteration.y * together + m.iteration.x);

  Expr own = m.partial(0, lane, item, tile, m.batch);
  for (int index = 1; index < width; ++index) own += m.partial(index, lane, item, tile, m.batch);
  const auto add = [](const Tuple& first, const Tuple& second) {
    return Tuple(first[0] + second[0]);
  };
  m.joined = join_groups({lane, item, tile, m.batch, shape, size, tile_rows}, Tuple(own),
                         Tuple(zero(m)), add);

  const Expr stored = tile * tile_rows + lane;
  m.output(lane, tile, m.batch) =
      select(lane < tile_rows && stored < m.rows(),
             result(m, m.joined.result()[0], existing(m, stored)), undef(m.vec.type()));
  return m;
}

}  // namespace halation::generators::linalg
