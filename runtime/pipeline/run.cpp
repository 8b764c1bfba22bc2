#include "runtime/pipeline/run.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "contract/extent_formula.h"
#include "runtime/core/copy.h"
#include "runtime/pipeline/bands.h"
#include "runtime/pipeline/iterate/iterate.h"
#include "runtime/pipeline/step.h"

namespace halation::detail::pipeline {
namespace {

class Run {
 public:
  Run(Call& call, const Plan& plan, Extents extents, const Arguments& arguments)
      : call_(call), plan_(plan), arguments_(arguments), extents_(std::move(extents)) {}

  Extents run() {
    bind_arguments();
    find_steps();
    give_memory();
    run_steps(steps_of(-1));
    for (size_t operand = 0; const int id : arguments_.arrays) {
      const View given = shortened(arguments_.views[operand++], array_of(id), extents_);
      if (!same_elements(views_[id], given)) copy(call_.launcher(), views_[id], given);
    }
    return std::move(extents_);
  }

 private:
  [[nodiscard]] const Array& array_of(size_t id) const { return plan_.arrays.items[id]; }

  [[nodiscard]] std::vector<const Step*> steps_of(int iteration) const {
    std::vector<const Step*> own;
    std::ranges::copy_if(std::views::reverse(steps_), std::back_inserter(own),
                         [&](const Step* step) { return step->iteration == iteration; });
    return own;
  }

  void run_steps(const std::vector<const Step*>& steps) {
    const Bindings bindings{plan_, extents_, views_, arguments_.params};
    for (const Step* step : steps) {
      const Array& array = array_of(step->writes.items[0]);
      if (array.kind == HALATION_PROGRAM_LIST) {
        take_length(array.axes.items[0], run_list(call_, bindings, *step));
      } else if (array.kind == HALATION_PROGRAM_LAST) {
        iterate(bindings, *step);
      } else if (const auto first = banded_.find(step); first != banded_.end()) {
        call_.with_reusable_scratch([&] { run_in_bands(call_, bindings, *first->second, *step); });
      } else if (step->band_reader < 0) {
        run_step(call_, bindings, *step);
      }
    }
  }

  void iterate(const Bindings& bindings, const Step& step) {
    const std::vector<const Step*> body = steps_of(step.loop.id);
    const bool is_plain = std::ranges::none_of(body, [&](const Step* own) {
      const int kind = array_of(own->writes.items[0]).kind;
      return kind == HALATION_PROGRAM_LIST || kind == HALATION_PROGRAM_LAST;
    });
    // A list's room, and what an inner iteration took, are there again for the next step.
    const auto take_step = [&] {
      if (is_plain) return run_steps(body);
      const std::pair before(extents_, views_);
      call_.with_reusable_scratch([&] { run_steps(body); });
      std::tie(extents_, views_) = before;
    };
    const int64_t count =
        arguments_.is_query ? 0
                            : contract::value_of(each(step.loop.count), extents_, arguments_.sizes);
    run_iteration({call_, bindings, views_, step, body, take_step}, count);
  }

  // An output goes by way of scratch where its step needs it dense, and it is not or may not stay
  // so.
  void bind_arguments() {
    for (size_t operand = 0; const int id : arguments_.arrays) {
      const View& view = arguments_.views[operand++];
      const Array& array = array_of(id);
      View dense = shape_of(array, extents_);
      dense.data = view.data;
      if (array.is_dense == 0 ||
          (same_elements(view, dense) && !is_listed(plan_, each(array.axes))))
        views_[id] = view;
      wanted_[id] = true;
    }
  }

  void want_lists_of(std::span<const int32_t> axes) {
    for (const int id : axes) {
      const halation_program_axis& axis = plan_.axes.items[id];
      if (axis.is_listed == 0 || !wanted_lists_.insert(id).second) continue;
      for (const auto& [operation, value] : each(axis.formula)) {
        if (operation == 'e') want_lists_of(std::array{static_cast<int32_t>(value)});
      }
    }
  }

  void want_states(const halation_program_iteration& loop) {
    for (const halation_program_state& state : states_of(loop)) {
      for (const int id : {state.start, state.next}) {
        if (id >= 0) wanted_[id] = true;
      }
      for (const int id : {state.carried, state.next, state.last}) {
        if (id >= 0) placed_later_.insert(id);
      }
    }
  }

  void find_steps() {
    for (const Step& step : std::views::reverse(each(plan_.steps))) {
      const Array& array = array_of(step.writes.items[0]);
      const bool gives_length =
          array.kind == HALATION_PROGRAM_LIST && wanted_lists_.contains(array.axes.items[0]);
      const bool is_loop = array.kind == HALATION_PROGRAM_LAST;
      if (!gives_length && !(is_loop && wanted_[step.loop.counter.last]) &&
          std::ranges::none_of(each(step.writes), [&](int id) { return wanted_[id]; })) {
        continue;
      }
      steps_.push_back(&step);
      if (is_loop) want_states(step.loop);
      if (step.band_reader >= 0) {
        banded_[&plan_.steps.items[step.band_reader]] = &step;
        placed_later_.insert(step.writes.items[0]);
      }
      for (const int id : each(step.reads)) wanted_[id] = true;
      for (const int id : each(step.writes)) wanted_[id] = true;
      want_lists_of(each(step.extents));
    }
  }

  void give_memory() {
    for (size_t id = 0; id < views_.size(); ++id) {
      const Array& array = array_of(id);
      require_needs(plan_, array, extents_);
      if (!wanted_[id] || views_[id].type != 0 || array.kind == HALATION_PROGRAM_PAST ||
          placed_later_.contains(static_cast<int>(id))) {
        continue;
      }
      View table = shape_of(array, extents_);
      table.data = const_cast<uint64_t*>(array.entries.items);
      views_[id] = array.kind == HALATION_PROGRAM_TABLE
                       ? call_.constants(table)
                       : scratch_for(call_, plan_, array, extents_);
    }
    for (size_t id = 0; id < views_.size(); ++id) {
      if (const int own = array_of(id).past_of; own >= 0) views_[id] = views_[own];
    }
  }

  void take_length(int axis, int64_t length) {
    shorten(plan_, axis, length, arguments_.sizes, extents_);
    for (size_t id = 0; id < views_.size(); ++id) {
      const Array& array = array_of(id);
      View& view = views_[id];
      require_needs(plan_, array, extents_);
      if (view.type == 0 || !is_listed(plan_, each(array.axes))) continue;
      view = shortened(view, array, extents_);
      if (array.is_dense != 0) view = dense_like(view, view.data, view.type);
    }
  }

  Call& call_;
  const Plan& plan_;
  const Arguments& arguments_;
  Extents extents_;
  std::vector<View> views_ = std::vector<View>(plan_.arrays.count);
  std::vector<bool> wanted_ = std::vector<bool>(plan_.arrays.count);
  std::set<int> wanted_lists_;                 // by their axes
  std::set<int> placed_later_;                 // whose memory their iteration gives, or their bands
  std::map<const Step*, const Step*> banded_;  // by the step that reads each
  std::vector<const Step*> steps_;             // that are needed, from the last
};

}  // namespace

Extents run_plan(Call& call, const Plan& plan, Extents extents, const Arguments& arguments) {
  return Run(call, plan, std::move(extents), arguments).run();
}

}  // namespace halation::detail::pipeline
