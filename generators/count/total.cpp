#include "generators/count/total.h"

namespace halation::generators::count {

using namespace Halide;

namespace {

// The i32 count in a sum of hits.
Expr count_in(const Total& t, const Expr& sum) {
  return cast<int32_t>(t.input.type() == UInt(8) ? sum : ((sum >> 8) & 0xff) + (sum >> 24));
}

}  // namespace

Total total(const ImageParam& input, const Expr& low, const Expr& high, const Expr& outside) {
  Total t{.input = input};
  const Expr element = input(t.x, t.y);
  if (input.type() == UInt(8)) {
    // The others are a range too, which wraps.
    const Expr first = cast<uint8_t>(select(outside, high, low));
    const Expr last = cast<uint8_t>(select(outside, low, high) - 1);
    t.hits(t.x, t.y) = cast<uint8_t>(element - first <= last - first);
  } else {
    // In each half of a word, a byte plus 256 - bound carries into bit 8 where it reaches the
    // bound.
    const Expr halves = Expr(uint32_t{0x00010001});
    const Expr to_low = cast<uint32_t>(select(outside, 512, 256) - low) * halves;
    const Expr to_high = cast<uint32_t>(256 - high) * halves;
    const auto pair = [&](const Expr& word) {
      const Expr bytes = word & (halves * 0xff);
      return ((bytes + to_low) ^ (bytes + to_high)) & (halves * 0x100);
    };
    t.hits(t.x, t.y) = pair(element) + pair(element >> 8);
  }
  t.total(t.only) = undef<int64_t>();
  return t;
}

StreamedTotal total_in_streams(const Total& hits, int lanes, int streams) {
  StreamedTotal t{hits, lanes};
  const Var stretch("stretch");
  const int stretch_lines = 255 / streams;
  const Expr width = t.input.width();
  const Expr rows = t.input.height();
  const Expr stream_lines = width / (lanes * streams);

  t.line = RDom(0, streams, 0, stretch_lines, "line");
  const Expr line = stretch * stretch_lines + t.line.y;
  t.line.where(line < stream_lines);
  const Expr x = (t.line.x * stream_lines + line) * lanes + t.lane;
  t.bytes(t.lane, stretch, t.y) += t.hits(unsafe_promise_clamped(x, 0, width - 1), t.y);

  t.part = RDom(0, (stream_lines + stretch_lines - 1) / stretch_lines, 0, rows, "part");
  const Expr streamed = stream_lines * (lanes * streams);
  t.rest = RDom(0, (width - streamed + lanes - 1) / lanes, 0, rows, "rest");
  // The last line moves inwards, without the lanes that were counted already.
  const Expr start = streamed + t.rest.x * lanes;
  const Expr moved = min(start, width - lanes) + t.lane;
  t.sums(t.lane) += count_in(t, t.bytes(t.lane, t.part.x, t.part.y));
  t.sums(t.lane) += count_in(t, t.hits(unsafe_promise_clamped(moved, 0, width - 1), t.rest.y) &
                                    cast<uint8_t>(moved >= start));

  const RDom each(0, lanes, "each");
  t.total(0) += cast<int64_t>(t.sums(each));
  return t;
}

TiledTotal total_in_tiles(const Total& hits, TileShape shape, int columns, int width) {
  TiledTotal t{hits, width};
  const Var tile("tile");
  const int tile_rows = shape.lanes / columns * shape.items;
  const Expr all_columns = t.input.width() / width;
  const Expr rows = t.input.height();
  const Expr tiles_across = (all_columns + columns - 1) / columns;

  t.row = RDom(0, shape.items, "row");
  const Expr column = tile % tiles_across * columns + t.lane % columns;
  const Expr row = tile / tiles_across * tile_rows + t.lane / columns * shape.items + t.row;
  const Expr found =
      t.hits(clamp(column, 0, all_columns - 1) * width + t.element, clamp(row, 0, rows - 1));
  t.sums(t.element, t.lane, tile) += found * cast(found.type(), row < rows && column < all_columns);

  t.owner = RDom(0, shape.lanes, "owner");
  Expr own = t.sums(0, t.owner, tile);
  for (int other = 1; other < width; ++other) own += t.sums(other, t.owner, tile);
  t.tile_count(t.only, tile) += count_in(t, own);

  t.tiles = RDom(0, tiles_across * ((rows + tile_rows - 1) / tile_rows), "tiles");
  t.total(0) += cast<int64_t>(t.tile_count(0, t.tiles));
  return t;
}

}  // namespace halation::generators::count
