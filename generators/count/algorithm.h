// Threshold-count. An event is selected when its value compares with its threshold in one of the
// accepted ways (see kernel_contract.h), and neither is NaN.
//
// Events are counted in groups, in 32 bits, and the groups are added to 64-bit totals, which the
// caller has zeroed or is accumulating in. The schedule chooses the size of a group.
#pragma once

#include <Halide.h>

namespace halation {

// Whether each of `size` events is selected.
struct Selection {
  Halide::Var event{"event"};
  Halide::Expr size;
  Halide::Func selected{"selected"};
};

// The threshold is area(x, y), and an event outside the area is not selected.
Selection select_events(const Halide::ImageParam& x, const Halide::ImageParam& y,
                        const Halide::ImageParam& value, const Halide::ImageParam& area,
                        const Halide::Expr& accepted);

// `threshold` is a Func of the event.
Selection select_pairs(const Halide::ImageParam& value, const Halide::Func& threshold,
                       const Halide::Expr& accepted);

// totals(bin) += the selected events of attribute first + bin. totals(bins) takes the other ones.
struct Bins {
  Halide::Var event{"event"}, bin{"bin"}, group{"group"};
  Halide::RDom member;  // of a group
  Halide::RDom cell;    // x is a bin, and y a group
  Halide::Func slot{"slot"}, group_counts{"group_counts"}, totals{"totals"};
};

Bins bins(const Selection& selection, const Halide::ImageParam& attribute,
          const Halide::Expr& first, const Halide::Expr& bin_count, const Halide::Expr& group_size);

// output(event) = 1 where it is selected, else 0.
struct Mask {
  Halide::Var event{"event"};
  Halide::Func output{"mask"};
};

Mask mask(const Selection& selection);

// total(0) += the selected events.
struct Total {
  Halide::Var group{"group"}, only{"only"};
  Halide::RDom member, groups;
  Halide::Func group_count{"group_count"}, total{"total"};
};

Total total(const Selection& selection, const Halide::Expr& group_size);

}  // namespace halation
