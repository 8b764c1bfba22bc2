#include "apps/io/files.h"

#include <strings.h>

#include <utility>

#include "apps/io/csv.h"
#include "apps/io/error.h"
#include "apps/io/npy.h"
#include "apps/io/png.h"

namespace halation::io {
namespace {

void refuse_known_formats(const Input& input) {
  constexpr std::array<std::pair<std::string_view, const char*>, 4> formats{
      {{"\xFF\xD8\xFF", "JPEG"},
       {"II*", "TIFF"},
       {{"MM\0*", 4}, "TIFF"},
       {"PK\x03\x04", "ZIP (such as .npz or .xlsx)"}}};
  for (const auto& [magic, name] : formats) {
    if (input.starts_with(magic)) fail(name, " cannot be read; use PNG, .npy or CSV");
  }
}

Format format_for(const std::filesystem::path& path) {
  for (const auto& [extension, format] :
       {std::pair{".png", Format::png}, {".npy", Format::npy}, {".csv", Format::csv}}) {
    if (strcasecmp(path.extension().c_str(), extension) == 0) return format;
  }
  fail<UsageError>(path.string(), ": an output's name must end in .png, .npy or .csv");
}

}  // namespace

Array read_array(const std::string& path, Domain domain) {
  return about(path, [&] {
    Input input(path);
    if (input.starts_with(png_magic)) return read_png(input);
    if (input.starts_with(npy_magic)) return read_npy(input, domain);
    refuse_known_formats(input);
    return read_csv(input.read_text(), domain);
  });
}

Destination::Destination(std::string path) : path_(std::move(path)) {
  if (!path_.empty()) format_ = format_for(path_);
}

void Destination::require_fits(halation_type type, const Shape& extents) const {
  about(name(), [&] {
    if (format_ == Format::png) require_fits_png(type, extents);
    if (format_ == Format::csv && extents.size() > 2) {
      fail("CSV holds up to two axes, and the result has shape ", shape_text(extents),
           "; use -o with a .npy or .png file");
    }
  });
}

Array Destination::make_result(halation_type type, const Shape& extents) const {
  require_fits(type, extents);
  return {type, extents};
}

bool Destination::is_same_file(const Destination& other) const {
  const auto resolved = [](const std::string& path) {
    std::error_code reported_on_writing;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path), reported_on_writing);
  };
  return !path_.empty() && !other.path_.empty() && !resolved(path_).empty() &&
         resolved(path_) == resolved(other.path_);
}

void Destination::write(const Array& result, std::string_view csv_header) const {
  draft(result, csv_header)();
}

std::function<void()> Destination::draft(const Array& result, std::string_view csv_header) const {
  require_fits(result.element_type(), result.extents());
  const Array dense = result.as(result.element_type());
  const Writer writer = [&](const Output& output) {
    switch (format_) {
      case Format::png: write_png(dense, output); break;
      case Format::npy: write_npy(dense, output); break;
      case Format::csv: output.print(csv_header); write_csv(dense, output);
    }
  };
  if (path_.empty()) {
    about(name(), [&] { write_standard_output(writer); });
    return [] {};
  }
  const auto file = about(path_, [&] {
    auto made = std::make_shared<Draft>(path_);
    writer(made->output());
    made->close();
    return made;
  });
  return [path = path_, file] { about(path, [&] { file->publish(); }); };
}

}  // namespace halation::io
