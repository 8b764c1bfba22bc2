// The positions of a mask's ones, in order, for threshold-count and for a pipeline's lists. A mask
// has a byte an event, and is read as u64 words.
#pragma once

#include <Halide.h>

namespace halation::generators::positions {

// One word after another. Each word's eight positions come from a table, and the next word's
// overwrite those that are not selected. starts(word) is the number before a word, so its last is
// the count.
struct SerialPositions {
  Halide::Var word{"word"}, place{"place"};
  Halide::RDom words, lanes;
  Halide::Func starts{"starts"}, positions{"positions"};
};

// They count from `first`.
SerialPositions positions_serially(const Halide::ImageParam& mask, const Halide::Expr& first);

// In any order. An event's place is the count of the earlier groups, of its group's earlier
// runs of 32 events, and of its run's earlier events. `span` is two i64: the selected events before
// this mask, and up to its end. It starts as that of the mask before.
struct GroupedPositions {
  Halide::Var run{"run"}, part{"part"}, group{"group"}, place{"place"};
  Halide::RDom group_runs, groups, earlier_groups, part_runs, earlier, events;
  Halide::Func bits{"bits"}, group_sum{"group_sum"}, group_start{"group_start"};
  Halide::Func run_bits{"run_bits"}, part_count{"part_count"}, run_start{"run_start"};
  Halide::Func group_counts{"group_counts"}, span{"span"}, positions{"positions"};
};

// Only the first `room` are written. A group has as many parts as a part has runs.
GroupedPositions positions_in_groups(const Halide::ImageParam& mask, const Halide::Expr& room,
                                     int runs_per_part);

}  // namespace halation::generators::positions
