// Levels of a window's term, each of which folds a few neighbours of the one before it. A run of
// equal terms is then a few pieces of those.
#pragma once

#include "compiler/planner/rewrites/slides.h"

namespace halation::compiler {

// 0 where the term's arrays have that axis as x, 1 for y, and more for any other.
int place_from_last(const PlannedGraph& graph, Value term, int axis);

class Levels {
 public:
  // The slides go down, if there are two, and then along the runs. Level 0 is the term.
  Levels(PlannedGraph& graph, const Array& parent, Op op, Value term, std::vector<Slide> slides);

  // False where the stage would have too many axes.
  [[nodiscard]] bool add(int radix);
  [[nodiscard]] int count() const { return static_cast<int>(levels_.size()); }
  [[nodiscard]] int64_t size_of(int level) const { return levels_[level].size; }

  // The piece that starts at these offsets from the window's own place, one for each slide.
  Value piece(int level, const std::vector<Value>& offsets);

  // The same, from a copy in memory, which passes the image's ends by as much as the slides do. A
  // CUDA tile that held such a halo would be mostly halo.
  Value stored_piece(int level, const std::vector<Value>& offsets);
  [[nodiscard]] bool may_be_stored() const;

 private:
  struct Level {
    Value value;  // in terms of unbounded indices
    int64_t size;
  };

  Value own_index(const Slide& slide) const;
  Value at(Value value, const std::vector<Value>& places);

  PlannedGraph& graph_;
  const Array& parent_;
  Op op_;
  std::vector<Slide> slides_;
  std::vector<Level> levels_;
  std::vector<int> padded_axes_;
};

}  // namespace halation::compiler
