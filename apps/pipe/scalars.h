// Prints the outputs that are one number each: as lines, or as a table of files or steps.
#pragma once

#include "apps/pipe/runner.h"

namespace halation::apps {

class ScalarPrinter {
 public:
  // `printed` are positions among the signature's outputs.
  ScalarPrinter(const Signature& signature, std::set<size_t> printed, bool has_files,
                bool has_steps)
      : signature_(&signature),
        printed_(std::move(printed)),
        has_files_(has_files),
        has_steps_(has_steps) {}

  // Before the first of many files.
  [[nodiscard]] std::string header() const;
  void print(const Runner& runner, Job& job, int64_t step, bool is_first) const;

 private:
  [[nodiscard]] std::string row(const std::string& file, const std::string& step,
                                const std::function<std::string(size_t)>& cell) const;

  const Signature* signature_;
  std::set<size_t> printed_;
  bool has_files_, has_steps_;
};

}  // namespace halation::apps
