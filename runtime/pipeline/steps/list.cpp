// The positions of a mask's ones. CUDA writes those that fit the limit. The CPU's threads take
// parts of the mask, whose positions wait in scratch until their places are known.
#include <algorithm>
#include <numeric>

#include "contract/count.h"
#include "runtime/core/error.h"
#include "runtime/core/positions.h"
#include "runtime/pipeline/step.h"
#include "runtime/platform/thread_pool.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {
namespace {

class Lister {
 public:
  Lister(Call& call, const Bindings& bindings, const Step& step)
      : call_(call),
        array_(bindings.plan.arrays.items[step.writes.items[0]]),
        mask_(mask_of(bindings, step)),
        list_(bindings.views[step.writes.items[0]]) {}

  int64_t list() {
    const int64_t elements = element_count(mask_);
    if (elements == 0) return launcher_.dry_run ? list_.shape[0] : 0;
    if (bytes_ > elements)
      call_.zero(dense_view(element_at(mask_, elements), HALATION_U8, {bytes_ - elements}));
    return launcher_.on_cuda() ? on_cuda() : on_cpu();
  }

 private:
  void require_room(int64_t count) const {
    if (count <= list_.shape[0]) return;
    const std::string name = array_.name;
    refuse(name.substr(0, name.find('.')), " has ", count, " entries, and its limit is ",
           list_.shape[0]);
  }

  int64_t on_cuda() {
    const View counts = call_.scratch(HALATION_I32, {position_counts(launcher_, bytes_)});
    const View span = call_.scratch(HALATION_I64, {2});
    call_.zero(span);
    launch_positions(launcher_, {mask_.data, HALATION_U8, {{bytes_}}}, counts.data, span.data,
                     {list_.data, HALATION_I32, {{list_.shape[0]}}});
    if (launcher_.dry_run) return list_.shape[0];
    std::array<int64_t, 2> ends{};
    call_.fetch(span, ends.data());
    require_room(ends[1]);
    return ends[1];
  }

  int64_t on_cpu() {
    const int64_t part = std::min<int64_t>(bytes_, tuning::pipeline::cpu::marks_per_task);
    const int64_t parts = ceil_div(bytes_, part);
    const int threads = launcher_.for_work(bytes_).threads;
    const View counts = call_.scratch(HALATION_I32, {threads, position_counts(launcher_, part)});
    const View found = call_.scratch(HALATION_I32, {parts, position_room(part)});
    if (launcher_.dry_run) return list_.shape[0];
    const auto row = [](const View& rows, int64_t own) {
      return element_at(rows, own * rows.shape[1]);
    };
    std::vector<int64_t> starts(parts + 1);
    parallel_for(parts, threads, [&](int64_t own, int worker) {
      const int64_t first = own * part;
      const Buffer marks(element_at(mask_, first), HALATION_U8, {{std::min(part, bytes_ - first)}});
      starts[own + 1] =
          find_positions(launcher_, marks, first, row(counts, worker), row(found, own));
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    require_room(starts.back());
    parallel_for(
        parts, launcher_.for_work(starts.back()).threads, [&](int64_t own, int /*worker*/) {
          std::copy_n(static_cast<const int32_t*>(row(found, own)), starts[own + 1] - starts[own],
                      static_cast<int32_t*>(list_.data) + starts[own]);
        });
    return starts.back();
  }

  Call& call_;
  const Launcher& launcher_ = call_.launcher();
  const Array& array_;
  const View &mask_, &list_;
  int64_t bytes_ = round_up(element_count(mask_), contract::count::mask_padding);
};

}  // namespace

const View& mask_of(const Bindings& bindings, const Step& step) {
  const View& mask = bindings.views[step.reads.items[0]];
  if (element_count(mask) > contract::pipeline::max_marks) {
    fail(HALATION_UNSUPPORTED, "a list or labels of ", element_count(mask),
         " elements are past the limit, ", contract::pipeline::max_marks);
  }
  return mask;
}

int64_t run_list(Call& call, const Bindings& bindings, const Step& step) {
  int64_t length = 0;
  call.with_reusable_scratch([&] { length = Lister(call, bindings, step).list(); });
  return length;
}

}  // namespace halation::detail::pipeline
