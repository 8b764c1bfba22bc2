#include "apps/io/destination.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "apps/io/csv.h"
#include "apps/io/csv_dialect.h"
#include "apps/io/framing.h"
#include "apps/io/jpeg.h"
#include "apps/io/npy.h"
#include "apps/io/png.h"
#include "apps/io/tiff.h"

namespace halation::io {
namespace {

const char* name_of(Format image) {
  return image == Format::png ? "PNG" : image == Format::jpeg ? "JPEG" : "TIFF";
}

// A row of PNG is compressed in one piece, whose length has 31 bits.
int64_t longest_side(Format image) {
  return image == Format::jpeg ? 65500 : 1 << 27;
}

Format required_format(const std::string& path) {
  if (path == standard_stream) return Format::csv;
  if (const std::optional<Format> format = format_named_by(path)) return *format;
  fail<UsageError>(path, ": an output's name must end in .png, .jpg, .tif, .npy or .csv");
}

}  // namespace

Destination::Destination(const std::string& path)
    : path_(path), format_(required_format(path)), is_by_extension_(true) {}

Destination Destination::second(const std::string& path) {
  Destination destination(path);
  destination.takes_flags_ = false;
  return destination;
}

std::string Destination::mends(const std::string& flags, Format other) const {
  const std::string extension(extension_of(other));
  const std::string elsewhere =
      is_by_extension_ ? "write a ." + extension + " file" : "add --format " + extension;
  return "; " + (takes_flags_ && !flags.empty() ? flags + ", or " : "") + elsewhere;
}

void Destination::require_frame(const Shape& extents, const SharedPicture& known) const {
  if (extents.size() < 2 || std::ranges::count(extents, 0) > 0) {
    fail(name_of(format_), " holds images, and the result has shape ", shape_text(extents),
         mends("", Format::npy));
  }
  const Picture picture = picture_or_guess(known, extents, format_);
  const Frame frame = frame_in(format_, picture, extents);
  if (std::max(frame.height, frame.width) > longest_side(format_) || frame.channels > UINT16_MAX) {
    fail("the result's shape, ", shape_text(extents), ", is too large for ", name_of(format_),
         mends("", Format::npy));
  }
  if (format_ == Format::tiff) return;

  const bool is_animation =
      format_ == Format::png && std::ssize(picture.animation.delays) == frame.pages;
  if (frame.pages > 1 && !is_animation) {
    fail(name_of(format_), " holds one page, and the result has ", frame.pages,
         mends(known ? "read one with --page N" : "", Format::tiff));
  }
  if (format_ == Format::jpeg && picture.alpha != Alpha::none) {
    fail("JPEG holds no alpha",
         mends("add --background 255 to lay the picture on white", Format::png));
  }
  const bool may_have_alpha =
      picture.alpha != Alpha::none || (picture.axis('S') >= 0 && !picture.has_known_bands);
  if (frame.channels == 1 || frame.channels == 3 ||
      (format_ == Format::png && frame.channels <= 4 && may_have_alpha))
    return;
  fail(name_of(format_), " holds 1 or 3 channels", format_ == Format::png ? " and alpha" : "",
       ", and the result has ", frame.channels,
       picture.alpha == Alpha::none ? " with no alpha" : "",
       mends(frame.channels > 2 ? "choose some, as with --channels 0,1,2"
                                : "choose one, as with --channels 0",
             Format::tiff));
}

void Destination::require_fits(halation_type type, const Shape& extents,
                               const SharedPicture& picture) const {
  about(output_name(path_), [&] {
    if (format_ != Format::csv && path_ == standard_stream && isatty(STDOUT_FILENO) != 0) {
      fail<UsageError>("it is a terminal; redirect it, or add --format csv");
    }
    if (format_ == Format::csv && extents.size() > 2) {
      fail("CSV holds up to two axes, and the result has shape ", shape_text(extents),
           path_ == standard_stream ? "; name a file for it" : mends("", Format::npy));
    }
    if (!is_image(format_)) return;
    require_frame(extents, picture);
    if (is_complex(type))
      fail(name_of(format_), " holds no complex numbers", mends("", Format::npy));
    if (format_ == Format::tiff || type == HALATION_U8) return;
    if (format_ == Format::png && type == HALATION_U16) return;
    fail(name_of(format_), " holds u8", format_ == Format::png ? " or u16" : "",
         ", and the result is ", halation_type_name(type),
         mends("add --normalize to scale it or --type u8 to round and clip it", Format::tiff));
  });
}

Array Destination::make_result(halation_type type, const Shape& extents,
                               const SharedPicture& picture) const {
  require_fits(type, extents, picture);
  Array result(type, extents);
  result.picture = picture;
  return result;
}

void Destination::write(const Array& result, WriteOptions options, const Output& output) const {
  if (!is_image(format_)) {
    (format_ == Format::npy ? write_npy : write_csv)(result.as(result.element_type()), output);
    return;
  }
  const Array dense = framed(result, format_, options);
  const Image image{frame_in(format_, *dense.picture, dense.extents()), dense.element_type(),
                    dense.bytes().data(), dense.extents(), *dense.picture};
  options.is_ome =
      equal_in_any_case(std::filesystem::path(path_).stem().extension().string(), ".ome");
  (format_ == Format::png    ? write_png
   : format_ == Format::jpeg ? write_jpeg
                             : write_tiff)(image, options, output);
}

std::function<void()> Destination::write_unpublished(const Array& result,
                                                     const WriteOptions& options,
                                                     std::string_view csv_header) const {
  require_fits(result.element_type(), result.extents(), result.picture);
  const std::string name = output_name(path_);
  // TIFF seeks, which a pipe cannot.
  const bool is_direct = path_ == standard_stream && format_ != Format::tiff;
  const std::shared_ptr<TemporaryFile> file = about(name, [&] {
    auto made = is_direct ? nullptr : std::make_shared<TemporaryFile>(path_);
    const Output output = made ? made->output() : Output(stdout);
    if (format_ == Format::csv) output.print(csv_header);
    write(result, options, output);
    output.flush();
    if (made) made->close();
    return made;
  });
  return [name, file] {
    if (file) about(name, [&] { file->publish(); });
  };
}

void require_distinct(const std::vector<std::pair<std::string, std::string>>& flags_and_paths) {
  std::map<std::filesystem::path, std::string> taken;
  for (const auto& [flag, path] : flags_and_paths) {
    if (path.empty()) continue;
    const bool is_stream = path == standard_stream;
    const auto [other, is_new] = taken.emplace(is_stream ? "" : resolved(path), flag);
    if (is_new) continue;
    fail<UsageError>(other->second, " and ", flag, " would both be written to ", output_name(path));
  }
}

}  // namespace halation::io
