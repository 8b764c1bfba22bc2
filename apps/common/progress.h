// What a run over many inputs tells its user. Any thread may call it.
#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <string>

namespace halation::apps {

class Progress {
 public:
  Progress(std::string program, size_t count);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // `printed` goes to standard output, in the order of the inputs, and any `message` to standard
  // error.
  void finish(size_t input, std::string printed, const std::string& message, bool has_failed);

  [[nodiscard]] size_t failures() const { return failures_; }

 private:
  void show() const;
  void erase() const;

  std::string program_;
  size_t count_, finished_ = 0, failures_ = 0, next_to_print_ = 0;
  bool is_shown_;  // only a terminal gets the line that counts
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::map<size_t, std::string> unprinted_;
  std::mutex mutex_;
};

}  // namespace halation::apps
