// One run of an app, once its flags are parsed: a job for each input.
#pragma once

#include "apps/common/job.h"

namespace halation::apps {

class Batch {
 public:
  // Without `usual`, a result whose name does not say has its input's format.
  Batch(std::string program, const Flags& flags, std::optional<Format> usual);

  [[nodiscard]] const Flags& flags() const { return *flags_; }

  // --page and --series are for an input alone. A map's palette only shows its numbers.
  enum class Operand { other, input, map };
  // A file that every job shares.
  Array read(const std::string& path, Operand kind = Operand::other);

  // Refuses further outputs, each a flag and its path, that clash with the result or each other.
  // convert() then refuses those that would replace an input.
  void check_other_outputs(std::vector<std::pair<std::string, std::string>> flags_and_paths);

  // Each job writes one result. With --out-dir, a folder stands for its files.
  void convert(const std::vector<std::string>& paths, const std::function<void(Job&)>& work);
  // Jobs run side by side. Where there are several, a failure is reported and the rest go on.
  void for_each(const std::vector<std::string>& inputs, const std::function<void(Job&)>& work);

 private:
  size_t run_many(const std::vector<std::string>& inputs, const std::function<void(Job&)>& work);

  std::string program_;
  const Flags* flags_;
  OutputNames names_;
  std::vector<std::string> operands_;
  std::vector<std::pair<std::string, std::string>> other_outputs_;
  Times times_;
};

}  // namespace halation::apps
