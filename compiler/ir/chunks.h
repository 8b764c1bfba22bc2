// A pipeline over arrays that are cut into chunks, each of which comes with a halo.
//
// Near a cut a chunk's own border gives wrong values, but only within the halo, which is dropped.
// Two things must know of the whole array. An index that is used as a number gains the chunk's
// offset. A reduction over a cut axis becomes a total: one pass gives each chunk's share, the
// caller combines those, and later passes take the result as an input. So for
//
//   output scaled[y, x] = a[y, x] / max(y, x: a[y, x])
//
// pass 0 has the output scaled.total0, and pass 1 has that input and the output scaled.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// Which graph a Program has. With no axes, it is the source's own.
struct Pass {
  std::set<int> axes;  // that are cut
  int number = 0;
};

class Chunking {
 public:
  struct Cut {
    int64_t halo = 0;
    bool wraps = false;  // whether the halo at an end of the array is the other end
  };
  struct Total {
    int share, whole;  // the output of one pass, and the input of those after it
    Op op;
    std::vector<int> axes;  // the cut ones that it combines over
    int pass = 0;
  };

  // Throws a CompileError, which names what keeps an axis from being cut.
  Chunking(const Graph& source, const std::set<int>& axes);

  [[nodiscard]] const std::map<int, Cut>& cuts() const { return cuts_; }
  [[nodiscard]] const std::vector<Total>& totals() const { return totals_; }
  [[nodiscard]] int passes() const;
  // The first that has all that this array needs.
  [[nodiscard]] int pass_of(int array) const;
  // It has four more params for each cut axis: AXIS.first and AXIS.end, between which a chunk's own
  // elements lie; AXIS.offset, the place of its index 0 in the whole; and AXIS.extent, the whole's.
  [[nodiscard]] Graph graph_of(int pass) const;

 private:
  class Rewriter;

  Graph graph_;
  std::map<int, Cut> cuts_;
  std::vector<Total> totals_;
  std::map<int, int> passes_;  // by array
};

// How far from its own place along this axis any result reads. Nothing where there is no bound.
std::optional<int64_t> halo_along(const Graph& graph, int axis);

}  // namespace halation::compiler
