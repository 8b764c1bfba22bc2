#include "compiler/check/precision.h"

namespace halation::compiler {

bool Precision::spread() {
  for (std::vector pending(causes_.begin(), causes_.end()); !pending.empty();) {
    const std::string region = pending.back();
    pending.pop_back();
    if (!in_f64_.insert(region).second) continue;
    pending.insert(pending.end(), followers_[region].begin(), followers_[region].end());
  }
  return !in_f64_.empty();
}

}  // namespace halation::compiler
