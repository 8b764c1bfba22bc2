// Where each input's result goes, by -o, --out-dir and --format.
#pragma once

#include "apps/common/flags.h"
#include "apps/io/destination.h"

namespace halation::apps {

// Puts each folder's files of known extensions in its place, in the order of their names.
std::vector<std::string> with_folders_opened(const std::vector<std::string>& paths);

// Makes --out-dir, and refuses one that cannot be written.
void make_out_dir(const std::string& folder);

class OutputNames {
 public:
  // Without `usual`, a result has its input's format.
  OutputNames(const Flags& flags, std::optional<Format> usual);

  // Refuses a run in which a result would replace another, an input or an operand.
  void require_safe(const std::vector<std::string>& inputs,
                    const std::vector<std::string>& operands) const;

  // `content` is the format that the input was found to have.
  [[nodiscard]] io::Destination for_input(const std::string& input, Format content) const;

 private:
  const Flags* flags_;
  std::optional<Format> usual_;
};

}  // namespace halation::apps
