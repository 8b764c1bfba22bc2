#include <algorithm>
#include <memory>
#include <optional>
#include <set>

#include "runtime/core/wavefront.h"
#include "runtime/pipeline/cpu_tiles.h"
#include "runtime/pipeline/iterate/states.h"
#include "runtime/pipeline/step.h"
#include "schedules/tuning/pipeline.h"
#include "schedules/tuning/wavefront.h"

namespace halation::detail::pipeline {
namespace {

class Sweeper {
 public:
  Sweeper(const Loop& loop, const States& states) : loop_(loop), states_(states) {
    for (const Step* step : loop.body)
      (loop.result_of(*step).axes.count > 0 ? kernels_ : of_numbers_).push_back(step);
    const Launches first(loop.call, loop.bindings, *kernels_[0]);
    const std::array extents{first.whole.x.end, first.whole.y.end, first.depth};
    Wavefront::Sides sides;
    for (size_t place = 0; const halation_program_side& side : loop.step.loop.sides) {
      const int64_t extent = side.axis < 0 ? extents[place] : loop.bindings.extents[side.axis];
      sides[place++] = {extent, side.axis < 0 ? -1 : side.reach, side.wraps != 0};
    }
    const int64_t cells = std::max<int64_t>(sides[0].extent * sides[1].extent * sides[2].extent, 1);
    planes_ = first.depth / std::max<int64_t>(sides[2].extent, 1);
    const int64_t bytes = find_arrays();
    const int threads = loop.call.launcher()
                            .for_work(element_count(first.result) * std::ssize(kernels_) *
                                      tuning::pipeline::cpu::operations_per_element *
                                      tuning::wavefront::steps_per_meeting)
                            .threads;
    const int64_t elements = element_count(first.result);
    wavefront_ = std::make_unique<Wavefront>(
        Wavefront::with_pieces(sides, std::max<int64_t>(bytes / cells, 1)), threads,
        static_cast<int>(kernels_.size()),
        elements == 0 ? 1 : Wavefront::most_steps(elements, threads, loop.step.loop.depth));
    views_.assign(threads, loop.views);
  }

  [[nodiscard]] int next_pass(int64_t steps_left) const {
    return wavefront_->next_pass(steps_left);
  }

  void take(int64_t first, int steps) {
    compute_numbers(first, steps);
    const auto kernels = static_cast<int>(kernels_.size());
    wavefront_->run(steps * kernels, [&](int turn, const Wavefront::Piece& piece, int worker) {
      std::vector<View>& views = views_[worker];
      states_.bind_step({first + (turn / kernels)}, views);
      for (size_t place = turn / kernels * numbers_.size(); const int id : numbers_)
        views[id].data = &values_[place++];
      const Bindings bindings{loop_.bindings.plan, loop_.bindings.extents, views,
                              loop_.bindings.params};
      const Launches launches(loop_.call, bindings, *kernels_[turn % kernels]);
      const auto& [x, y, z] = piece;
      CpuKernels(launches).run({{x.begin, x.end}, {y.begin, y.end}},
                               {z.begin * planes_, z.end * planes_}, 0);
    });
  }

 private:
  // Returns the bytes of all that a step has.
  int64_t find_arrays() {
    std::set<int> all;
    for (const Step* step : kernels_) {
      all.insert(each(step->reads).begin(), each(step->reads).end());
      all.insert(each(step->writes).begin(), each(step->writes).end());
    }
    int64_t bytes = 0;
    for (const int id : all) {
      bytes += static_cast<int64_t>(byte_count(loop_.views[id]));
      if (loop_.views[id].rank == 0) numbers_.push_back(id);
    }
    return bytes;
  }

  // Pieces are at different steps, so each step's are kept.
  void compute_numbers(int64_t first, int steps) {
    values_.resize(steps * numbers_.size());
    auto value = values_.begin();
    for (int step = 0; step < steps && !(numbers_.empty() && of_numbers_.empty()); ++step) {
      states_.bind_step({first + step}, loop_.views);
      for (const Step* own : of_numbers_) run_step(loop_.call, loop_.bindings, *own);
      for (const int id : numbers_) loop_.call.fetch(loop_.views[id], &*value++);
    }
  }

  const Loop& loop_;
  const States& states_;
  std::vector<const Step*> kernels_, of_numbers_;
  int64_t planes_;  // of a kernel, for each index along z
  std::unique_ptr<Wavefront> wavefront_;
  std::vector<std::vector<View>> views_;  // by thread
  std::vector<int> numbers_;              // the arrays with no axes that the kernels read
  std::vector<uint64_t> values_;          // theirs, by step
};

}  // namespace

void iterate_on_cpu(const Loop& loop, int64_t count) {
  States states(loop, false);
  states.arrange({count});
  states.bind_step({}, loop.views);
  if (loop.call.launcher().dry_run) {
    loop.take_step();
    return states.finish({count}, count);
  }
  std::optional<Sweeper> sweeper;
  if (loop.step.loop.depth > 1 && count > 1) sweeper.emplace(loop, states);
  for (int64_t taken = 0; taken < count;) {
    loop.report(taken, count);
    const int steps = sweeper ? sweeper->next_pass(count - taken) : 1;
    if (sweeper && steps > 1) {
      sweeper->take(taken, steps);
    } else {
      states.bind_step({taken}, loop.views);
      loop.take_step();
    }
    taken += steps;
    if (states.finish_if_stopped({taken})) return;
  }
  states.finish({count}, count);
}

}  // namespace halation::detail::pipeline
