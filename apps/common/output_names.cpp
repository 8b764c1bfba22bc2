#include "apps/common/output_names.h"

#include <unistd.h>

#include <algorithm>
#include <map>

namespace halation::apps {

namespace fs = std::filesystem;

std::vector<std::string> with_folders_opened(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    const auto before = std::ssize(files);
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
      // macOS leaves a hidden ._NAME beside each file on other disks.
      const bool is_hidden = entry.path().filename().string().starts_with('.');
      std::error_code reported_on_reading;
      if (is_hidden || entry.is_directory(reported_on_reading)) continue;
      if (io::format_named_by(entry.path())) files.push_back(entry.path());
    }
    if (error) fail(path, ": ", error.message());
    if (std::ssize(files) == before) fail(path, ": it has no PNG, JPEG, TIFF, .npy or CSV files");
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

void make_out_dir(const std::string& folder) {
  io::about(folder, [&] {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) fail(error.message());
    io::check_system(access(folder.c_str(), W_OK | X_OK) == 0);
  });
}

OutputNames::OutputNames(const Flags& flags, std::optional<Format> usual)
    : flags_(&flags), usual_(flags.format ? flags.format : usual) {
  const std::optional<Format> named = io::format_named_by(flags.output);
  if (flags.format && named && named != flags.format) {
    fail<UsageError>("--format and the extension of ", flags.output, " disagree");
  }
  if (!flags.format && !flags.output.empty()) static_cast<void>(io::Destination(flags.output));
}

void OutputNames::require_safe(const std::vector<std::string>& inputs,
                               const std::vector<std::string>& operands) const {
  if (flags_->out_dir.empty()) {
    if (inputs.size() > 1) fail<UsageError>("there are ", inputs.size(), " inputs; give --out-dir");
    return;
  }
  std::map<fs::path, std::string> read;
  std::map<fs::path, std::string> written;
  for (const auto* paths : {&inputs, &operands}) {
    for (const std::string& path : *paths) read.emplace(io::resolved(path), path);
  }
  for (const std::string& input : inputs) {
    if (input == io::standard_stream)
      fail<UsageError>("--out-dir: standard input has no name; use -o");
    // Where the content decides the name, publishing makes the check that counts.
    const std::string output = for_input(input, Format::csv).path();
    const fs::path place = io::resolved(output);
    if (read.contains(place)) {
      fail<UsageError>("--out-dir: a result would replace the input ", read[place],
                       "; choose another folder");
    }
    const auto [first, is_new] = written.emplace(place, input);
    if (is_new) continue;
    fail<UsageError>(first->second, " and ", input, " would both be written to ", output,
                     "; rename one, or run them into different folders");
  }
}

io::Destination OutputNames::for_input(const std::string& input, Format content) const {
  const std::string& output = flags_->output;
  if (!flags_->out_dir.empty()) {
    const std::optional<Format> named = io::format_named_by(input);
    const Format format = usual_.value_or(named.value_or(content));
    fs::path path = fs::path(flags_->out_dir) / fs::path(input).filename();
    if (named && named != format) path.replace_extension();
    if (named != format) (path += '.') += io::extension_of(format);
    return {path, format};
  }
  if (!output.empty() && output != io::standard_stream) {
    const bool by_flag = flags_->format && !io::format_named_by(output);
    return by_flag ? io::Destination(output, usual_.value_or(content)) : io::Destination(output);
  }
  const Format unflagged = output.empty() || usual_ ? Format::csv : content;
  return {std::string(io::standard_stream), flags_->format.value_or(unflagged)};
}

}  // namespace halation::apps
