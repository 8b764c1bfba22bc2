// Which events are selected: those whose value compares with its threshold in one of the accepted
// ways (see contract/count.h), where neither is NaN. Floats are compared by their bits.
#pragma once

#include "generators/count/tile.h"
#include "generators/count/typed.h"

namespace halation::generators::count {

// selected(event) is 1 or 0, as a u8.
struct Selection {
  Halide::Var event{"event"};
  Halide::Func selected{"selected"};
};

// The threshold is thresholds(event) where `has_map`, and otherwise `level`.
struct ValueSelection : Selection {
  Halide::Expr has_map;
  Halide::Type type;
};

ValueSelection select_values(const Halide::ImageParam& values, const Halide::ImageParam& thresholds,
                             const Halide::Expr& level, const Halide::Expr& has_map,
                             const Halide::Expr& accepted);

// The area is flat, and its cell [y, x] is at y * row_stride + x. Coordinates are unsigned, so a
// negative one is outside. `x` and `y` share a choice.
struct EventInputs {
  Typed x, y, value, area;
  Halide::Expr width, height, row_stride, accepted;
};

// The threshold is the area's cell, and an event outside the area is not selected.
struct EventSelection : Selection {
  EventInputs inputs;
  Halide::Func cell{"cell"};  // its place in the area, and whether it is inside
  Halide::Func value{"event_value"}, threshold{"threshold"};
};

EventSelection select_events(const EventInputs& inputs);

// A threshold bitmap has a bit for each of an area's first cells: whether it is above a pivot. An
// event whose value is on the other side is decided without reading its cell. Any pivot gives the
// same selection; the median of some cells decides about half of the events.
//
// Word 0 is the pivot's sort key. A NaN goes to the side from which no event is accepted, so a
// comparison that accepts both sides cannot use a threshold bitmap.
struct Bitmap {
  Halide::Var word{"word"}, sample{"sample"};
  Halide::RDom others, samples, bit;
  Halide::Func key{"sample_key"}, rank{"rank"}, pivot{"pivot"}, sides{"sides"}, output{"bitmap"};
};

Bitmap bitmap(const Halide::ImageParam& area, const Halide::Expr& accepted, int pivot_samples);

// The same selection, over a Tiling's variables. Each input has one type, of 32 bits.
struct BitmapSelection {
  Tiling tiling;
  Halide::Var word{"word"};
  Halide::Func sides{"sides"}, fields{"fields"}, threshold{"threshold"}, selected{"selected"};
};

BitmapSelection select_events(EventInputs inputs, const Halide::ImageParam& bitmap, TileShape tile);

// Its mask. A group's size is a multiple of the tile's.
struct BitmapMask {
  Halide::RDom events;  // x is the item, y the tile, z the lane and w the group
  Halide::Func mask{"sketched_mask"};
};

BitmapMask mask_of(const BitmapSelection& selection, const Halide::Expr& group_size);

}  // namespace halation::generators::count
