// Counts the bytes of an image that lie in [low, high), or with `outside`, the others. Every
// comparison of bytes with a number is one of those, and so is the test of a mask.
#pragma once

#include <Halide.h>

#include "generators/common/groups.h"

namespace halation::generators::count {

// The input is bytes, or u32 words of four. hits(x, y) has the input's type. For a word it holds
// two counts of up to 2, from bits 8 and 24, so that 127 of them can be added.
// The output has one element, to which their sum is added.
struct Total {
  Halide::ImageParam input;
  Halide::Var x{"x"}, y{"y"}, only{"only"}, lane{"lane"};
  Halide::Func hits{"hits"}, total{"total"};
};

// The range is not empty, and within [0, 256].
Total total(const Halide::ImageParam& input, const Halide::Expr& low, const Halide::Expr& high,
            const Halide::Expr& outside);

// A row of bytes is cut into streams. Each lane counts a stretch of them all in a byte, and adds
// that to its sum. The lines left over come one by one. A row has at least `lanes` bytes.
struct StreamedTotal : Total {
  int lanes = 0;
  Halide::RDom line{};  // x is the stream
  Halide::RDom part{}, rest{};
  Halide::Func bytes{"bytes"}, sums{"sums"};
};

StreamedTotal total_in_streams(const Total& hits, int lanes, int streams);

// The image is cut into tiles, which are `columns` lanes wide. A lane adds up `width` neighbouring
// elements in each of a few rows.
struct TiledTotal : Total {
  int width = 1;
  Halide::Var element{"element"};
  Halide::RDom row{}, owner{}, tiles{};
  Halide::Func sums{"sums"}, tile_count{"tile_count"};
};

// The shape's items are a lane's rows.
TiledTotal total_in_tiles(const Total& hits, TileShape shape, int columns, int width);

}  // namespace halation::generators::count
