#include "runtime/pipeline/iterate/states.h"

#include <algorithm>
#include <numeric>

namespace halation::detail::pipeline {
namespace {

size_t place_in(int64_t number, size_t size) {
  const auto places = static_cast<int64_t>(size);
  return ((number % places) + places) % places;
}

}  // namespace

int64_t States::Chain::written(const Position& at) const {
  return at.steps + (at.passes * std::ssize(levels));
}

// The starts are numbered from 0 down.
const View& States::Chain::value(int64_t number) const {
  return number <= 0 ? starts[-number] : ring[number % std::ssize(ring)];
}

States::States(const Loop& loop, bool has_passes)
    : loop_(loop), taken_(loop.call.scratch(HALATION_I32, {})) {
  for (const halation_program_state& state : each(program_.states)) {
    if (state.next >= 0) chains_.emplace_back();
    chains_.back().levels.push_back(state);
    chains_.back().starts.push_back(loop.views[state.start]);
  }
  if (program_.counter.next >= 0)
    chains_.push_back({{program_.counter}, {loop.call.scratch(HALATION_I32, {})}});
  for (Chain& chain : chains_) take_memory(chain, has_passes);
  set_counter({}, 0);
}

// `ring` has what is not an output's memory, in the places of the starts that are part of it.
void States::take_memory(Chain& chain, bool has_passes) {
  const Array& array = loop_.array(chain.levels[0].carried);
  const size_t levels = chain.levels.size(), size = has_passes ? 2 * levels : levels + 1;
  // After a test, outputs might have to trade their values.
  const bool may_lend = chain.levels[0].carried != program_.counter.carried &&
                        (program_.has_test == 0 || levels == 1);
  size_t lent = 0;
  for (const halation_program_state& state : chain.levels) {
    const View& given = loop_.views[state.last];
    const bool suits = may_lend && given.type != 0 && has_dense_rows(array, given) &&
                       (given.rank != 1 || given.strides[0] == 1);
    chain.outputs.push_back(suits ? given : View{});
    lent += suits ? 1 : 0;
  }
  chain.ring.resize(size - lent);
  for (size_t level = 0; lent == 0 && level < levels; ++level) {
    const int start = chain.levels[level].start;
    if (start >= 0 && loop_.array(start).kind == HALATION_PROGRAM_MAP)
      chain.ring[(size - level) % size] = chain.starts[level];
  }
  for (View& view : chain.ring) {
    if (view.type == 0)
      view = scratch_for(loop_.call, loop_.bindings.plan, array, loop_.bindings.extents);
  }
}

std::vector<int> States::outputs() const {
  std::vector<int> all;
  for (const Chain& chain : chains_) {
    for (size_t level = 0; level < chain.levels.size(); ++level) {
      if (chain.outputs[level].type != 0) all.push_back(chain.levels[level].last);
    }
  }
  return all;
}

void States::arrange(const Position& end) {
  for (Chain& chain : chains_) {
    const auto is_lent = [](const View& view) { return view.type != 0; };
    std::vector<View> ring(chain.ring.size() + std::ranges::count_if(chain.outputs, is_lent));
    for (int64_t number = chain.written(end); const View& output : chain.outputs)
      ring[place_in(number--, ring.size())] = output;
    for (auto own = chain.ring.begin(); View& view : ring) {
      if (!is_lent(view)) view = *own++;
    }
    chain.ring = std::move(ring);
  }
}

int64_t States::levels() const {
  int64_t most = 0;
  for (const Chain& chain : chains_) most = std::max(most, std::ssize(chain.levels));
  return most;
}

int64_t States::period() const {
  int64_t all = 1;
  for (const Chain& chain : chains_) all = std::lcm(all, std::ssize(chain.ring));
  return all;
}

void States::bind_step(const Position& at, std::vector<View>& views) const {
  for (const Chain& chain : chains_) {
    int64_t number = chain.written(at);
    views[chain.levels[0].next] = chain.value(number + 1);
    for (const halation_program_state& state : chain.levels)
      views[state.carried] = chain.value(number--);
  }
}

void States::bind_pass(const Position& at, std::vector<View>& views) const {
  bind_step(at, views);
  for (const Chain& chain : chains_) {
    int64_t number = chain.written(at) + std::ssize(chain.levels);
    for (const halation_program_state& state : chain.levels)
      views[state.last] = chain.value(number--);
  }
}

void States::finish(const Position& at, int64_t taken) {
  for (const Chain& chain : chains_) {
    int64_t number = chain.written(at);
    for (const halation_program_state& state : chain.levels)
      loop_.views[state.last] = chain.value(number--);
  }
  loop_.views[program_.counter.last] = taken_;
  loop_.call.launcher().set(taken_.data, static_cast<int32_t>(taken));
}

void States::set_counter(const Position& at, int64_t steps) const {
  if (program_.counter.next < 0) return;
  const Chain& chain = chains_.back();
  loop_.call.launcher().set(chain.value(chain.written(at)).data, static_cast<int32_t>(steps));
}

bool States::finish_if_stopped(const Position& at) {
  int32_t value = 0;
  if (program_.has_test != 0) loop_.call.fetch(chains_.back().value(at.steps), &value);
  if (value >= 0) return false;
  const int64_t taken = -int64_t{value} - program_.undoes_last;
  finish({taken}, taken);
  return true;
}

}  // namespace halation::detail::pipeline
