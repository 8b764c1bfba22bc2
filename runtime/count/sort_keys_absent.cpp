#include "runtime/count/sort_keys.h"

namespace halation::detail::count {

int halation_sort_keys(void* /*keys*/, int64_t /*size*/, int /*bits*/, void* /*space*/,
                       void* /*stream*/, SortArrays* /*arrays*/) {
  return 0;
}

// With nothing sorted, nothing calls it.
int halation_encode_runs(const SortArrays* /*arrays*/, int64_t /*begin*/, int64_t /*end*/,
                         void* /*distinct*/, void* /*counts*/, void* /*stream*/) {
  return 0;
}

}  // namespace halation::detail::count
