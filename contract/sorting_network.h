// Batcher's odd-even merge sort, for values that are formulas.
#pragma once

#include <vector>

namespace halation {

// The steps whose results go unused are dropped later, with any other dead code.
template <class T, class Pick, class OtherPick>
std::vector<T> sorted_by_network(std::vector<T> values, const Pick& smaller,
                                 const OtherPick& larger) {
  const int count = static_cast<int>(values.size());
  for (int run = 1; run < count; run *= 2) {
    for (int gap = run; gap >= 1; gap /= 2) {
      for (int low = 0; low + gap < count; ++low) {
        const bool in_one_merge = low / (2 * run) == (low + gap) / (2 * run);
        if (!in_one_merge || ((low & gap) == 0) != (gap == run)) continue;
        const T first = smaller(values[low], values[low + gap]);
        values[low + gap] = larger(values[low], values[low + gap]);
        values[low] = first;
      }
    }
  }
  return values;
}

}  // namespace halation
