// Takes the elements of each column at the positions that generators/positions/ has found.
#pragma once

#include <Halide.h>

#include "generators/count/tile.h"

namespace halation::generators::count {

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
