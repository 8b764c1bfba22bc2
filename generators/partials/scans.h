// Running sums, in place: `terms` and `output` are the same memory. Those of i32 have no negative
// term, and saturate. They are compiled once, into the runtime.
#pragma once

#include <Halide.h>

namespace halation::generators::partials {

// For the CPU, along the second axis of two: each row adds the one before it.
struct ScanDown {
  Halide::Var across{"across"};
  Halide::RDom along = {};
  Halide::Func output{"output"};
};

ScanDown scan_down(Halide::Type type);

// For the CPU, along the first axis of two. Each level doubles what the lanes of a run have summed,
// and the run then adds the sum before it. What is left of a row goes one by one.
struct ScanAlong {
  Halide::Var lane{"lane"};
  Halide::RDom at = {};  // lane, row and run
  std::vector<Halide::Func> levels = {};
  Halide::Func output{"output"};
};

ScanAlong scan_along(const Halide::ImageParam& terms, int lanes);

// For CUDA, along the middle axis of three, in segments of a few terms. The first gives their
// totals as [planes, segments, width], counted as one axis. The second takes the running sums of
// those.
struct SegmentTotals {
  Halide::Var segment{"segment"};
  Halide::Func output{"output"};
};

SegmentTotals segment_totals(const Halide::ImageParam& terms, int length);

struct ScanSegments {
  Halide::Var item{"item"};
  Halide::RDom later = {};
  Halide::RDom at = {};  // item and segment
  Halide::Func sums{"sums"}, output{"output"};
};

ScanSegments scan_segments(const Halide::ImageParam& terms, const Halide::ImageParam& totals,
                           int length);

// For CUDA, the whole of a line that has no more segments than a block has lanes. Each level
// doubles the segments that a lane has the total of.
struct ScanLines {
  Halide::Var lane{"lane"};
  std::vector<Halide::Func> levels = {};
  ScanSegments segments = {};  // whose `at` is item, lane and line
};

ScanLines scan_lines(const Halide::ImageParam& terms, int length, int lanes);

}  // namespace halation::generators::partials
