// The memory of an iteration's states.
//
// A state and its earlier time levels share a ring of buffers. Each new value goes to the next
// place in it, so the levels move on with no copy. Until they have, they are read from their
// starts.
#pragma once

#include "runtime/pipeline/iterate/iterate.h"

namespace halation::detail::pipeline {

// How far an iteration has come. A pass takes several steps, and writes every time level anew.
struct Position {
  int64_t steps = 0, passes = 0;
};

class States {
 public:
  // With passes, each state has a spare. Otherwise each ring has one.
  States(const Loop& loop, bool has_passes);

  // The caller's outputs that will be part of the rings.
  [[nodiscard]] std::vector<int> outputs() const;
  // So that those end with the last values, if the iteration ends there.
  void arrange(const Position& end);

  // The most time levels of a state, and the steps or the passes after which all rings are as
  // before.
  [[nodiscard]] int64_t levels() const;
  [[nodiscard]] int64_t period() const;

  void bind_step(const Position& at, std::vector<View>& views) const;
  // The kernels of a pass write the Last arrays.
  void bind_pass(const Position& at, std::vector<View>& views) const;
  void finish(const Position& at, int64_t taken);

  // It does nothing where the counter is never read.
  void set_counter(const Position& at, int64_t steps) const;
  // Ends the iteration if it has a test that has held. It waits for the device.
  bool finish_if_stopped(const Position& at);

 private:
  struct Chain {
    std::vector<halation_program_state> levels;  // from the newest
    std::vector<View> starts = {}, outputs = {}, ring = {};

    [[nodiscard]] int64_t written(const Position& at) const;
    [[nodiscard]] const View& value(int64_t number) const;
  };

  void take_memory(Chain& chain, bool has_passes);

  const Loop& loop_;
  const halation_program_iteration& program_ = loop_.step.loop;
  std::vector<Chain> chains_;  // the counter's is the last, where it has one
  View taken_;
};

}  // namespace halation::detail::pipeline
