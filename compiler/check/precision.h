// Which formulas are computed in f64.
//
// That spreads both ways, from a stage to its readers and to the untyped stages that feed it. So a
// source is checked once to find the causes, and again if there were any.
#pragma once

#include <map>
#include <set>

#include "compiler/ir/graph.h"

namespace halation::compiler {

// What has one precision: a stage's formula, or what is inside f32(...).
struct Region {
  std::string name = {};      // the same in both checks. Empty outside a stage
  bool asks_for_f32 = false;  // then an integer is no cause
};

class Precision {
 public:
  [[nodiscard]] Kind of(const Region& region) const {
    return in_f64_.contains(region.name) ? Kind::f64 : Kind::f32;
  }

  void require_f64(const Region& region) {
    if (!region.name.empty()) causes_.insert(region.name);
  }

  // Where the first is f64, so is the second.
  void follow(const Region& leader, const Region& follower) {
    if (!follower.name.empty()) followers_[leader.name].insert(follower.name);
  }

  // Gives the causes their effect, and says whether there were any.
  bool spread();

 private:
  std::set<std::string> causes_, in_f64_;
  std::map<std::string, std::set<std::string>> followers_;
};

}  // namespace halation::compiler
