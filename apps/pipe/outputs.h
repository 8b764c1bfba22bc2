// Where each of a pipeline's outputs goes: to a file that --out names, to --out-dir, or printed.
#pragma once

#include <map>

#include "apps/pipe/runner.h"

namespace halation::apps {

// NumPy has no bf16, and f32 holds each of its values.
inline halation_type file_type(int type) {
  return type == HALATION_BF16 ? HALATION_F32 : static_cast<halation_type>(type);
}

// Outputs are by position.
class Outputs {
 public:
  // Refuses flags that would lose a result, or replace an input. `files` are each input's, and each
  // run's results are named after its one of `leaders`.
  Outputs(const compiler::Pipeline& pipeline, const PipeRequest& request, const Flags& flags,
          const std::vector<std::vector<std::string>>& files,
          const std::vector<std::string>& leaders);

  [[nodiscard]] const std::set<size_t>& printed() const { return printed_; }
  [[nodiscard]] halation_type written_type(const View& output) const;
  // Of one run, before it computes anything. Refuses a result that its file cannot hold.
  [[nodiscard]] std::map<size_t, io::Destination> destinations(
      const Job& job, const Runner& runner, const std::vector<Array>& inputs) const;

 private:
  [[nodiscard]] io::Destination destination_at(const std::string& path) const;
  [[nodiscard]] Format format_for(const View& output, const io::SharedPicture& picture) const;

  const compiler::Pipeline& pipeline_;
  const Flags& flags_;
  const std::vector<Signature::Array>& declared_ = pipeline_.signature().outputs;
  std::map<size_t, io::Destination> named_;
  std::set<size_t> printed_;
  std::map<std::filesystem::path, std::string> taken_;  // what --out-dir must not replace
};

}  // namespace halation::apps
