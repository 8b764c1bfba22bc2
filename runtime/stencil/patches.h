// The stage for ranks in large windows. generators/stencil/patches.h has the method.
#pragma once

#include "runtime/stencil/keys.h"
#include "runtime/stencil/stage.h"

namespace halation::detail::stencil {

// The numbers of generators/stencil/rank.h, for a window of so many elements of this type.
struct RankRule {
  RankRule(const Window& window, int64_t elements, int type);

  template <class Arguments>
  void give_to(Arguments& arguments) const {
    arguments.count = count;
    arguments.fraction = fraction;
    arguments.offset = offset;
    arguments.fewest = fewest;
  }

  int64_t count, offset, fewest;
  uint64_t fraction = 0;
};

// The patches that cost the least for these boxes of offsets.
class Patches {
 public:
  Patches(const Planner& planner, const Window& window, const std::vector<Box>& boxes, int type);

  [[nodiscard]] double cost() const { return cost_; }
  [[nodiscard]] Stage stage(Planner& planner, const Window& window, const RankRule& rule) const;

 private:
  void consider(const Planner& planner, const Point& bits, int type);

  Halo halo_;
  std::vector<int64_t> boxes_;                  // a range along x, y and z for each
  std::array<std::vector<int64_t>, 3> ranges_;  // the first and last offsets of each
  double cost_;
  Point bits_{}, outputs_{};
  int type_;  // which is wider than the image's where a key and its place need the room
};

}  // namespace halation::detail::stencil
