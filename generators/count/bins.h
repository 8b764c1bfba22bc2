// Counts selected events into bins, which the caller has zeroed or is accumulating in. The totals
// are i64, and the one after the last bin takes the selected events that have none.
#pragma once

#include "generators/count/tile.h"
#include "generators/count/typed.h"

namespace halation::generators::count {

// bin(event) is from 0 to `count`, which means none. Attributes are unsigned.
struct Binning {
  Halide::Var event{"event"};
  Halide::Func bin{"bin"};
  Halide::Expr count;
  Typed attribute;
};

// `length` attributes from `lowest`, wrapping in the attribute's type, have the bins from
// `skipped`.
Binning bin_by_range(const Typed& attribute, const Halide::Expr& lowest, const Halide::Expr& length,
                     const Halide::Expr& skipped, const Halide::Expr& count);

// An attribute's bin is where it stands in `keys`, a cuckoo table: at the top `bits` of its product
// with one of two multipliers.
Binning bin_by_list(const Typed& attribute, const Halide::ImageParam& keys,
                    const std::array<Halide::Expr, 2>& multipliers, const Halide::Expr& bits);

// So that increments of one slot seldom follow each other.
struct Spreading {
  int dummy_slots;  // after the totals, which take the events that are not selected
  int copies;       // of all those, to which the events are dealt in turn
  Halide::Expr copy_stride;
};

// One event after another, in batches.
struct SerialBins {
  Binning binning;
  Halide::Expr fills_a_batch;
  Halide::Var item;
  Halide::RDom events;  // x is the item in a batch, and y the batch
  Halide::Func slot{"slot"}, totals{"totals"};
};

SerialBins count_serially(const Halide::Func& selected, const Halide::Expr& size,
                          const Binning& binning, const Spreading& spreading, int batch_size);

// In any order. Each group of events is counted in 32 bits, and then added to the totals. With
// a `mask`, there may be more bins than a group has: its own are then those around its first
// event's, where repeats are likeliest, and a second update adds the other events one by one.
struct GroupedBins {
  Binning binning;
  Halide::Var own_bin{"own_bin"}, group{"group"}, item;
  Halide::RDom member;  // of a group: x is the item, y the tile, and z the lane
  Halide::RDom cell;    // x is a group's own bin, and y the group
  Halide::RDom events;  // defined with a `mask`
  Halide::Func slot{"slot"}, group_counts{"group_counts"}, totals{"totals"};
  Halide::Func target{"target"}, far_bin{"far_bin"};  // in the totals, for each update
};

// `selected` is a bool over the tiling's variables, and a group's size is a multiple of the tile's.
// More than `own_bins` need the same selection as a `mask` too.
GroupedBins count_in_groups(const Tiling& tiling, const Halide::Expr& selected,
                            const Binning& binning, const Halide::Expr& group_size, int own_bins,
                            int dummy_slots, const std::optional<Halide::Func>& mask = {});

}  // namespace halation::generators::count
