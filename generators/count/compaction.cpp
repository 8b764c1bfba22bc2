#include "generators/count/compaction.h"

namespace halation::generators::count {

using namespace Halide;

Take take_records(const ImageParam& positions, const std::vector<ImageParam>& records,
                  bool all_written) {
  Take t;
  t.records = records;
  const Expr last = records[0].height() - 1;
  const Expr event = all_written ? unsafe_promise_clamped(positions(t.place), 0, last)
                                 : clamp(positions(t.place), 0, last);
  std::vector<Expr> values;
  values.reserve(records.size());
  for (const ImageParam& column : records) values.push_back(column(t.field, event));
  t.taken(t.field, t.place) = Tuple(values);
  return t;
}

Take take_indices(const ImageParam& positions, const Expr& first) {
  Take t;
  t.taken(t.field, t.place) = first + positions(t.place);
  return t;
}

Placed place_at_span(const Take& take, const Expr& most, const ImageParam& span,
                     const Expr& skipped, const Expr& fields, const Expr& capacity,
                     TileShape tile) {
  Placed p;
  p.fields = fields;
  // Read through a Func, since bounds inference would otherwise read the span on the host.
  const Var end("end");
  p.ends(end) = span(end);
  // The places that are selected and inside the window are `count`, from `first` on.
  const Expr begin = max(p.ends(0), skipped);
  const Expr count = cast<int32_t>(max(min(p.ends(1), skipped + capacity) - begin, 0));
  const Expr first = cast<int32_t>(min(begin - p.ends(0), most));
  const Expr target = cast<int32_t>(min(begin - skipped, capacity));

  const Tiling tiling(tile, min(most, capacity) * fields, false);
  const Expr element = tiling.number * tile.size() + tiling.item * tile.lanes + tiling.lane;
  const Expr step = cast<int32_t>(cast<uint32_t>(element) / cast<uint32_t>(fields));
  Func place("place");
  place(tiling.vars()) = {unsafe_promise_clamped(element - step * fields, 0, fields - 1), step};
  const Expr position = select(step < count, first + step, 0);
  p.taken(tiling.vars()) =
      take.taken(place(tiling.vars())[0], unsafe_promise_clamped(position, 0, most - 1));

  p.elements = RDom(0, tile.items, 0, tile.lanes, 0, (tiling.size + tile.size() - 1) / tile.size(),
                    "elements");
  const std::vector<Expr> at{p.elements.x, p.elements.y, p.elements.z};
  p.elements.where(place(at)[1] < count);
  p.output(take.field, take.place) =
      Tuple(std::vector(take.taken.outputs(), undef(take.taken.types()[0])));
  p.output(place(at)[0], unsafe_promise_clamped(target + place(at)[1], 0, capacity - 1)) =
      p.taken(at);
  return p;
}

}  // namespace halation::generators::count
