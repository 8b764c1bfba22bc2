#include "runtime/count/list_columns.h"

#include <algorithm>

#include "runtime/core/copy.h"
#include "schedules/tuning/count.h"

namespace halation::detail::count {

bool ListColumns::are_plain() const {
  return halation_type_size(attributes.type) == sizeof(int64_t) && attributes.strides[0] == 1 &&
         counts.strides[0] == 1;
}

ListColumns ListColumns::part(int64_t begin, int64_t count) const {
  return {slice(attributes, 0, begin, count), slice(counts, 0, begin, count)};
}

void copy_columns(const Launcher& launcher, const ListColumns& from, const ListColumns& to) {
  const ListColumns target = to.part(0, from.room());
  copy(launcher, from.attributes, target.attributes);
  copy(launcher, from.counts, target.counts);
}

void write_columns(Call& call, const CountList& list, const ListColumns& to) {
  const bool on_cuda = call.launcher().on_cuda();
  const int64_t most =
      on_cuda ? std::min(to.room(), tuning::count::cuda::fetched_elements) : std::ssize(list);
  const View staging = call.scratch(HALATION_I64, {on_cuda ? most : 0, 2});
  for (int64_t first = 0; first < std::ssize(list) && !call.launcher().dry_run; first += most) {
    const int64_t size = std::min(most, std::ssize(list) - first);
    if (on_cuda) call.send(&list[first], slice(staging, 0, 0, size));
    View counts = dense_view(on_cuda ? staging.data : list.data(), HALATION_I64, {size});
    counts.strides[0] = 2;
    View attributes = counts;
    if (to.attributes.type == HALATION_U64) attributes.type = HALATION_U64;
    counts.data = element_at(counts, 1);
    copy_columns(call.launcher(), {attributes, counts}, to.part(first, size));
  }
}

}  // namespace halation::detail::count
