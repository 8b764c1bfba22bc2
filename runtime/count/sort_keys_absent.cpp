#include "runtime/count/sort_keys.h"

namespace halation::detail::count {

int halation_sort_keys(void* /*keys*/, int64_t /*size*/, void* /*space*/, void* /*stream*/,
                       KeyRuns* /*runs*/) {
  return 0;
}

}  // namespace halation::detail::count
