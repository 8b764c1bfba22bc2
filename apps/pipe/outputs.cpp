#include "apps/pipe/outputs.h"

#include <algorithm>

#include "apps/pipe/operands.h"
#include "apps/pipe/pictures.h"

namespace halation::apps {
namespace {

namespace fs = std::filesystem;

// Of a PNG: red, green, blue and alpha.
constexpr int max_picture_channels = 4;

void require_distinct_stems(const std::vector<std::string>& files) {
  std::map<fs::path, std::string> seen;
  for (const std::string& file : files) {
    const auto [first, is_new] = seen.emplace(fs::path(file).stem(), file);
    if (!is_new) fail(first->second, " and ", file, " would have the same outputs; rename one");
  }
}

}  // namespace

Outputs::Outputs(const compiler::Pipeline& pipeline, const PipeRequest& request, const Flags& flags,
                 const std::vector<std::vector<std::string>>& files,
                 const std::vector<std::string>& leaders)
    : pipeline_(pipeline), flags_(flags) {
  std::vector<std::pair<std::string, std::string>> paths;
  for (const auto& [name, path] : request.outputs) {
    const size_t output = position_of(declared_, name, "--out");
    if (!named_.emplace(output, destination_at(path)).second)
      fail<UsageError>("--out: ", name, " is given twice");
    paths.emplace_back("--out " + name, path);
  }
  if (leaders.size() > 1 && !named_.empty())
    fail<UsageError>("--out names one file, and there are ", leaders.size(),
                     " inputs; give --out-dir");
  for (size_t output = 0; output < declared_.size(); ++output) {
    if (!named_.contains(output) && declared_[output].axes.empty()) printed_.insert(output);
  }
  if (named_.empty() && printed_.empty() && flags_.out_dir.empty()) {
    if (declared_.size() > 1 || leaders.size() > 1) {
      fail<UsageError>("no result would be kept; add --out ", declared_[0].name,
                       "=FILE or --out-dir DIR");
    }
    named_.emplace(0, destination_at(std::string(io::standard_stream)));
  }
  if (!printed_.empty()) paths.emplace_back(declared_[*printed_.begin()].name, io::standard_stream);
  io::require_distinct(paths);
  if (flags_.out_dir.empty()) return;
  require_distinct_stems(leaders);
  for (const std::vector<std::string>& own : files) {
    for (const std::string& file : own) taken_.emplace(io::resolved(file), "the input " + file);
  }
}

io::Destination Outputs::destination_at(const std::string& path) const {
  if (path != io::standard_stream) return io::Destination(path);
  return {path, flags_.format.value_or(Format::csv)};
}

halation_type Outputs::written_type(const View& output) const {
  return flags_.type.value_or(flags_.normalize ? HALATION_U8 : file_type(output.type));
}

// In --out-dir, pictures stay pictures where they can, and lists are CSV.
Format Outputs::format_for(const View& output, const io::SharedPicture& picture) const {
  if (const std::optional<Format> asked = flags_.format) return *asked;
  if (!picture) return output.rank == 1 ? Format::csv : Format::npy;
  if (picture->has_pages() || !picture->metadata.georeferencing.empty() || picture->nodata)
    return Format::tiff;
  const halation_type type = written_type(output);
  if (picture->channels() > max_picture_channels || (type != HALATION_U8 && type != HALATION_U16))
    return Format::npy;
  return picture->alpha == io::Alpha::none && picture->channels() % 2 == 0 ? Format::tiff
                                                                           : Format::png;
}

std::map<size_t, io::Destination> Outputs::destinations(const Job& job, const Runner& runner,
                                                        const std::vector<Array>& inputs) const {
  std::map<size_t, io::Destination> all = named_;
  const bool has_pictures =
      std::ranges::any_of(inputs, [](const Array& input) { return input.picture != nullptr; });
  for (size_t output = 0; output < declared_.size(); ++output) {
    const View& view = runner.output(output);
    const io::SharedPicture picture = picture_of_output(pipeline_, declared_[output], view, inputs);
    if (!flags_.out_dir.empty() && !printed_.contains(output) && !named_.contains(output)) {
      const Format format = declared_[output].is_list && view.rank == 2
                                ? flags_.format.value_or(Format::csv)
                                : format_for(view, has_pictures ? picture : nullptr);
      const fs::path path = fs::path(flags_.out_dir) /
                            (fs::path(job.input()).stem().string() + '.' + declared_[output].name +
                             '.' + std::string(extension_of(format)));
      if (const auto other = taken_.find(io::resolved(path)); other != taken_.end())
        fail<UsageError>("--out-dir: a result would replace ", other->second,
                         "; choose another folder");
      all.emplace(output, io::Destination(path, format));
    }
    if (all.contains(output))
      job.require_fits(all.at(output), written_type(view), view.extents(), picture);
  }
  return all;
}

}  // namespace halation::apps
