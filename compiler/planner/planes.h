// Decides which plane of a kernel's tile a read comes from, and at what offsets.
#pragma once

#include "compiler/planner/fuse.h"
#include "compiler/planner/reach.h"

namespace halation::compiler {

// A read under a constant border is select(all of `tests`, the read, fill).
struct Guard {
  std::vector<Value> tests;
  Value fill = nullptr;
};

// What a plane holds past the ends of one axis.
struct Padding {
  std::optional<halation_border> border = {};
  Value fill = nullptr;

  auto operator<=>(const Padding&) const = default;
};

struct PlaneKey {
  int array;
  // Where its formula is taken, in terms of the plane's own x and y. Those that it pads stand
  // unbounded under their border.
  std::vector<Value> indices;
  std::array<Padding, 2> padding = {};  // along x and y

  auto operator<=>(const PlaneKey&) const = default;
};

struct PlaneRead {
  PlaneKey key;
  std::array<Value, 2> offsets;
};

class PlaneFinder {
 public:
  PlaneFinder(PlannedGraph& graph, const Placements& placements, const Domain& domain, Part part);

  // Nothing where the read goes to memory, or its stage is inlined. Tests that the plane makes for
  // itself are taken from the guard.
  std::optional<PlaneRead> find(Value read, Guard& guard);

  // A window's centre has no border, and should still share its neighbours' plane. So a kernel is
  // fused once to learn what pads each array, and how often it is read. This says whether that
  // would change anything, and then answers with what it has learnt.
  bool finish_survey();

 private:
  struct Side {
    Value index, offset;
    Padding padding = {};
  };

  std::optional<Side> side_of(Value read, Value index, int axis, Guard& guard);
  Side padded(Value offset, int axis, const Padding& padding);
  [[nodiscard]] bool can_pad(int array, int axis, halation_border border);
  [[nodiscard]] bool is_in_registers() const {
    return part_ == Part::registers || part_ == Part::padded_registers;
  }
  bool is_copied(Value read, const Tap& along_x);

  PlannedGraph& graph_;
  const Placements& placements_;
  Domain domain_;
  Part part_;
  Reach reach_;
  bool is_surveying_ = true;
  std::map<std::pair<int, int>, Padding> paddings_;  // by array and axis
  std::set<std::pair<int, int>> unpadded_;
  // The offsets at which each part of an array in memory is read.
  std::map<std::pair<int, std::vector<Value>>, std::map<Value, Halo>> taps_;
  std::set<std::pair<int, std::vector<Value>>> copied_;
};

}  // namespace halation::compiler
