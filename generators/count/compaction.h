// Compaction in two steps: the positions of a mask's ones, in order, and then the elements of each
// column at those positions. A mask has a byte an event, and is read as u64 words.
#pragma once

#include <Halide.h>

#include "generators/count/tile.h"

namespace halation::generators::count {

// One word after another. Each word's eight positions come from a table, and the next word's
// overwrite those that are not selected. starts(word) is the number before a word, so its last is
// the count.
struct SerialPositions {
  Halide::Var word{"word"}, place{"place"};
  Halide::RDom words, lanes;
  Halide::Func starts{"starts"}, positions{"positions"};
};

SerialPositions positions_serially(const Halide::ImageParam& mask);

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

// A group has as many parts as a part has runs.
GroupedPositions positions_in_groups(const Halide::ImageParam& mask, int runs_per_part);

// taken(field, place) is a field of the selected event at that place, in each column.
struct Take {
  Halide::Var field{"field"}, place{"place"};
  std::vector<Halide::ImageParam> records;  // none for indices
  Halide::Func taken{"taken"};
};

// Each of `records` has an event's fields along its first axis. Without `all_written`, a position
// may be any number: place_at_span() reads the first even where no event is selected.
Take take_records(const Halide::ImageParam& positions,
                  const std::vector<Halide::ImageParam>& records, bool all_written);
// The one field is first + position.
Take take_indices(const Halide::ImageParam& positions, const Halide::Expr& first);

// Puts them where `span` says, for a host that does not know it. `output` is a window on the whole
// result, which starts at `skipped`, and what falls outside it is dropped.
struct Placed {
  Halide::Expr fields;
  Halide::RDom elements;
  Halide::Func ends{"ends"}, taken{"taken_by_turn"}, output{"placed"};
};

Placed place_at_span(const Take& take, const Halide::Expr& most, const Halide::ImageParam& span,
                     const Halide::Expr& skipped, const Halide::Expr& fields,
                     const Halide::Expr& capacity, TileShape tile);

}  // namespace halation::generators::count
