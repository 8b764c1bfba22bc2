// The host runs ahead of the GPU. Once a test has held, the kernels that write states store nothing
// more, so the host may learn of it some steps later.
#include <algorithm>

#include "runtime/pipeline/iterate/states.h"
#include "schedules/tuning/pipeline.h"

namespace halation::detail::pipeline {
namespace {

namespace tuned = tuning::pipeline::steps;

class CudaLoop {
 public:
  CudaLoop(const Loop& loop, int64_t count)
      : loop_(loop), count_(count), states_(loop, has_passes()) {}

  void run() {
    // Starts that the kernel cannot read have gone after so many single steps.
    const halation_program_kernel* const kernel = choose_kernel();
    const int64_t lead =
        kernel == nullptr || suits_starts(*kernel) ? 0 : std::min(states_.levels(), count_);
    const int64_t passes = kernel == nullptr ? 0 : (count_ - lead) / kernel->depth;
    const int64_t rest = count_ - lead - (passes > 0 ? passes * kernel->depth : 0);
    states_.arrange({lead + rest, passes});
    if (loop_.call.launcher().dry_run) {
      take_step();
      return states_.finish({lead + rest, passes}, count_);
    }
    if (repeat(lead, nullptr) || repeat(passes, kernel) || repeat(rest, nullptr)) return;
    if (!states_.finish_if_stopped(at_)) states_.finish(at_, count_);
  }

 private:
  [[nodiscard]] bool has_passes() const {
    const Step& step = loop_.step;
    return is_compiled(step.aligned_interior) || is_compiled(step.unaligned_interior) ||
           is_compiled(step.cuda_general);
  }

  [[nodiscard]] int64_t elements() const {
    int64_t most = 0;
    for (const int id : each(loop_.step.writes))
      most = std::max(most, element_count(shape_of(loop_.array(id), loop_.bindings.extents)));
    return most;
  }

  [[nodiscard]] bool suits(const halation_program_kernel& kernel, int id, bool is_streamed) const {
    const View& view = loop_.views[id];
    if (&kernel == &loop_.step.cuda_general) return true;
    if (!has_short_offsets(view)) return false;
    return !is_streamed ||
           (has_dense_rows(loop_.array(id), view) &&
            (&kernel != &loop_.step.aligned_interior || has_aligned_rows(loop_.array(id), view)));
  }

  [[nodiscard]] bool suits_starts(const halation_program_kernel& kernel) const {
    return std::ranges::all_of(each(loop_.step.loop.states),
                               [&](const auto& state) { return suits(kernel, state.start, true); });
  }

  // The rings' own buffers suit any kernel that the extents do.
  [[nodiscard]] bool suits_fields(const halation_program_kernel& kernel) const {
    const Step& step = loop_.step;
    if (!is_compiled(kernel) || kernel.depth > count_) return false;
    for (size_t place = 0; const halation_program_side& side : step.loop.sides) {
      const int64_t extent = side.axis < 0 ? 1 : loop_.bindings.extents[side.axis];
      const bool is_aligned = place > 0 || extent % contract::pipeline::aligned_elements == 0;
      if (extent < kernel.least[place++] || (&kernel == &step.aligned_interior && !is_aligned))
        return false;
    }
    const auto suits_read = [&](int id) {
      const bool is_carried = loop_.array(id).kind == HALATION_PROGRAM_CARRIED && is_own(id);
      return is_carried || suits(kernel, id, std::ranges::count(each(step.streamed), id) > 0);
    };
    return elements() <= INT32_MAX / 2 && std::ranges::all_of(each(step.reads), suits_read) &&
           std::ranges::all_of(states_.outputs(), [&](int id) { return suits(kernel, id, true); });
  }

  [[nodiscard]] bool is_own(int carried) const {
    return std::ranges::count(states_of(loop_.step.loop), carried,
                              &halation_program_state::carried) > 0;
  }

  [[nodiscard]] const halation_program_kernel* choose_kernel() const {
    const Step& step = loop_.step;
    if (elements() <= tuned::max_small_cells && suits_fields(step.cuda_general))
      return &step.cuda_general;
    for (const auto* kernel : {&step.aligned_interior, &step.unaligned_interior}) {
      if (suits_fields(*kernel)) return kernel;
    }
    return nullptr;
  }

  void take_step() {
    states_.bind_step(at_, loop_.views);
    loop_.take_step();
    ++at_.steps;
    ++taken_;
  }

  void take_pass(const halation_program_kernel& kernel) {
    states_.bind_pass(at_, loop_.views);
    Launches(loop_.call, loop_.bindings, loop_.step).launch(kernel, {});
    ++at_.passes;
    taken_ += kernel.depth;
    states_.set_counter(at_, taken_);
  }

  // Whether each step is the same launches, with nothing for the host to do between them.
  [[nodiscard]] bool only_launches() const {
    return std::ranges::none_of(loop_.body, [&](const Step* step) {
      const int kind = loop_.result_of(*step).kind;
      return kind == HALATION_PROGRAM_LIST || kind == HALATION_PROGRAM_COMPONENTS ||
             kind == HALATION_PROGRAM_LAST || is_listed(loop_.bindings.plan, each(step->extents));
    });
  }

  // So many passes by that kernel, or single steps. Returns whether a test has ended the iteration.
  bool repeat(int64_t times, const halation_program_kernel* kernel) {
    const auto take = [&] { kernel != nullptr ? take_pass(*kernel) : take_step(); };
    const int64_t group = round_up(tuned::recorded_launches, states_.period());
    const bool runs_ahead = only_launches();
    const bool is_recorded = runs_ahead && elements() <= tuned::max_recorded_elements &&
                             (kernel == nullptr || loop_.step.loop.counter.next < 0);
    cuda::Recording recording;
    for (int64_t done = 0, next_poll = 0; done < times;) {
      loop_.report(taken_, count_);
      if (is_recorded && done == tuned::unrecorded_groups * group && times >= 2 * done) {
        const std::pair before(at_, taken_);
        recording = loop_.call.record([&] {
          for (int64_t own = 0; own < group; ++own) take();
        });
        std::tie(at_, taken_) = before;
      }
      if (recording && times - done >= group) {
        cuda::replay(recording, loop_.call.launcher().stream);
        (kernel != nullptr ? at_.passes : at_.steps) += group;
        taken_ += group * (kernel != nullptr ? kernel->depth : 1);
        done += group;
      } else {
        take();
        ++done;
      }
      if (runs_ahead && done < next_poll) continue;
      if (states_.finish_if_stopped(at_)) return true;
      next_poll =
          done + std::clamp(done / tuned::poll_share, tuned::min_poll_steps, tuned::max_poll_steps);
    }
    return false;
  }

  const Loop& loop_;
  int64_t count_, taken_ = 0;
  States states_;
  Position at_;
};

}  // namespace

void iterate_on_cuda(const Loop& loop, int64_t count) {
  CudaLoop(loop, count).run();
}

}  // namespace halation::detail::pipeline
