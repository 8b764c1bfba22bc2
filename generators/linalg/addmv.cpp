#include "generators/linalg/addmv.h"

#include "generators/common/state.h"

namespace halation::generators::linalg {

using namespace Halide;

namespace {

Expr zero(const Addmv& m) {
  return cast(m.sum_type, 0);
}

template <class Field>
Tuple tuple_of(int size, const Field& field) {
  std::vector<Expr> fields(size);
  for (int index = 0; index < size; ++index) fields[index] = field(index);
  return Tuple(fields);
}

Tuple zeros(const Addmv& m, int size) {
  return Tuple(std::vector(size, zero(m)));
}

Tuple added(const Tuple& first, const Tuple& second) {
  return tuple_of(static_cast<int>(first.size()),
                  [&](int field) { return first[field] + second[field]; });
}

// One for each vector, or zeros where they are not `wanted`.
Tuple terms(const Addmv& m, const Expr& column, const Expr& row, const Expr& wanted = {}) {
  const Expr inside = unsafe_promise_clamped(column, 0, m.columns() - 1);
  return tuple_of(m.parts(), [&](int vector) {
    const Expr term = m.times(m.mat(inside, row, m.batch), m.vectors[vector](inside, m.batch));
    return wanted.defined() ? select(wanted, term, zero(m)) : term;
  });
}

// What a plane takes of the sums of some columns, which are all even or all odd as `column` is.
Expr share_of(const Addmv& m, int plane, const Tuple& sums, const Expr& column) {
  if (m.parts() == 1) return sums[0];
  const int vector_part = plane / 2;
  const int matrix_part = plane % 2;
  return select(column % 2 == matrix_part, sums[vector_part ^ matrix_part], zero(m));
}

// Rows past the last repeat it.
Expr existing(const Addmv& m, const Expr& row) {
  return unsafe_promise_clamped(min(row, m.rows() - 1), 0, m.rows() - 1);
}

}  // namespace

InOrder sum_in_order(const Addmv& product) {
  InOrder m{product};
  const int parts = m.parts();
  m.column = RDom(0, m.columns(), "column");
  m.total(m.row, m.batch) = zeros(m, parts);
  m.total(m.row, m.batch) = added(state_of(m.total(m.row, m.batch)), tuple_of(parts, [&](int part) {
                                    return m.times(m.mat(m.column, m.row, m.batch),
                                                   m.vectors[part](m.column * parts, m.batch));
                                  }));
  m.output(m.row, m.batch) = tuple_of(parts * parts, [&](int plane) {
    const Tuple sums = state_of(m.total(m.row * parts + plane % parts, m.batch));
    return m.result(sums[plane / parts], m.row, m.batch);
  });
  return m;
}

InLanes sum_in_lanes(const Addmv& product, int lanes, int together) {
  InLanes m{product, together};
  // Written so, a row's offset in its group is the same for every group.
  const Expr row = unsafe_promise_clamped(
      m.row / together * together + min(m.row % together, m.rows() - 1), 0, m.rows() - 1);
  // The odd columns come first, so that every later run fills the lanes.
  const Expr head = (m.columns() - 1) % lanes + 1;
  m.iteration = RDom(0, (m.columns() - 1) / lanes, "iteration");
  m.share = RDom(0, lanes, "share");
  m.partial(m.lane, m.row, m.batch) = terms(m, m.lane, row, m.lane < head);
  m.partial(m.lane, m.row, m.batch) = added(state_of(m.partial(m.lane, m.row, m.batch)),
                                            terms(m, head + m.iteration * lanes + m.lane, row));
  m.output(m.row, m.batch) = tuple_of(m.parts() * m.parts(), [&](int plane) {
    Func total = m.totals.emplace_back("total");
    total(m.row, m.batch) = zero(m);
    total(m.row, m.batch) +=
        share_of(m, plane, state_of(m.partial(m.share, m.row, m.batch)), m.share);
    return m.result(total(m.row, m.batch), m.row, m.batch);
  });
  return m;
}

InGroups sum_in_groups(const Addmv& product, TileShape shape, const Expr& group_bits, int width,
                       int together) {
  InGroups m{product, width};
  const int planes = m.parts() * m.parts();
  const Var lane("lane"), item("item"), tile("tile");
  const Expr bits = cast<uint32_t>(group_bits);
  const Expr size = 1 << bits;
  const Expr tile_rows = shape.size() >> bits;
  const Expr row = existing(m, tile * tile_rows + ((item * shape.lanes + lane) >> bits));

  // Past a row's end its last run is read again, since a branch would keep the loads apart.
  const Expr last = m.columns() / width - 1;
  const auto own_terms = [&](const Expr& index) {
    const Expr run = index * size + (lane & (size - 1));
    return terms(m, min(run, last) * width + m.element, row, run <= last);
  };
  const auto partial = [&](const Expr& element) {
    return state_of(m.partial(element, lane, item, tile, m.batch));
  };
  // The first run is outside the loop, which short rows then skip.
  m.iteration = RDom(0, together, 0, ((last >> bits) + together - 1) / together, "iteration");
  m.partial(m.element, lane, item, tile, m.batch) = own_terms(0);
  m.partial(m.element, lane, item, tile, m.batch) =
      added(partial(m.element), own_terms(1 + m.iteration.y * together + m.iteration.x));

  const Tuple own = tuple_of(planes, [&](int plane) {
    Expr sum = zero(m);
    for (int index = 0; index < width; ++index) {
      sum += share_of(m, plane, partial(index), lane * width + index);
    }
    return sum;
  });
  m.joined = join_groups({lane, item, tile, m.batch, shape, size, tile_rows}, own, zeros(m, planes),
                         added);

  const Expr stored = tile * tile_rows + lane;
  m.output(lane, tile, m.batch) = tuple_of(planes, [&](int plane) {
    return select(lane < tile_rows && stored < m.rows(),
                  m.result(m.joined.result()[plane], existing(m, stored), m.batch),
                  undef(m.sum_type));
  });
  return m;
}

}  // namespace halation::generators::linalg
