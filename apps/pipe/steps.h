// What --steps, --feed, --until and --every ask for. The compiler puts an `iterate` around the
// source, so a call takes all the steps up to the next that is written or printed.
#pragma once

#include "apps/pipe/runner.h"

namespace halation::apps {

class Steps {
 public:
  Steps(const Checked& checked, const PipeRequest& request);

  // It has the source's inputs, outputs and params, and may have more of the last two.
  [[nodiscard]] const compiler::Pipeline& pipeline() const { return pipeline_; }
  [[nodiscard]] int64_t most() const { return most_; }
  // Refuses a feed of another shape than its input.
  void require_fit(const Runner& runner, const std::vector<Array>& inputs) const;

  // `shown` is called with each step that is written or printed, and whether it is the last. The
  // runner then has `printed`, and `written` too for a frame or the last.
  struct Watcher {
    std::set<size_t> printed, written;
    std::function<void(int64_t step, bool is_last)> shown;
  };
  void take(Runner& runner, const Watcher& watcher) const;
  [[nodiscard]] bool is_frame(int64_t step) const { return every_ > 0 && step % every_ == 0; }
  // Before the extension, the step in as many digits as the last.
  [[nodiscard]] io::Destination frame_of(const io::Destination& result, int64_t step) const;

 private:
  void find_feeds(const PipeRequest& request);

  Signature signature_;
  int64_t most_, every_;
  bool has_test_, has_loop_ = most_ > 1 || has_test_;
  std::map<size_t, size_t>
      feeds_;  // from an output's position to that of the input that it becomes
  compiler::Pipeline pipeline_;
};

}  // namespace halation::apps
