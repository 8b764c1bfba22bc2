#include "apps/io/destination.h"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "apps/io/csv.h"
#include "apps/io/jpeg.h"
#include "apps/io/npy.h"
#include "apps/io/png.h"
#include "apps/io/retouch.h"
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

// An array that no image file described, such as a .npy of [64, 512, 512], may be a stack.
bool looks_like_pages(const Shape& extents) {
  return extents[0] > 1 && extents[2] > 4 && extents[2] >= std::min(extents[0], extents[1]);
}

// Two or four channels that nothing describes end with alpha.
Picture picture_for(const Frame& frame, const SharedPicture& known) {
  if (known) return *known;
  if (frame.channels != 2 && frame.channels != 4) return {.colours = frame.channels};
  return {.colours = frame.channels - 1, .alpha = Alpha::straight};
}

Format required_format(const std::string& path) {
  if (path == standard_stream) return Format::csv;
  if (const std::optional<Format> format = format_named_by(path)) return *format;
  fail<UsageError>(path, ": an output's name must end in .png, .jpg, .tif, .npy or .csv");
}

}  // namespace

Destination::Destination(const std::string& path)
    : path_(path), format_(required_format(path)), is_by_extension_(true) {}

std::string Destination::or_write(Format other) const {
  const std::string extension(extension_of(other));
  return is_by_extension_ ? "write a ." + extension + " file" : "add --format " + extension;
}

Frame Destination::required_frame(const Shape& extents, const SharedPicture& picture) const {
  const size_t rank = extents.size();
  if (rank < 2 || rank > 4 || std::ranges::count(extents, 0) > 0) {
    fail(name_of(format_), " holds images, and the result has shape ", shape_text(extents), "; ",
         or_write(Format::npy));
  }
  const bool has_pages =
      rank == 4 || (rank == 3 && (picture ? picture->has_pages
                                          : format_ == Format::tiff && looks_like_pages(extents)));
  const size_t y = has_pages ? 1 : 0;
  const Frame frame{has_pages ? extents[0] : 1, extents[y], extents[y + 1],
                    rank > y + 2 ? extents.back() : 1};
  if (std::max(frame.height, frame.width) > longest_side(format_) || frame.channels > UINT16_MAX) {
    fail("the result's shape, ", shape_text(extents), ", is too large for ", name_of(format_), "; ",
         or_write(Format::npy));
  }
  if (format_ == Format::tiff) return frame;

  if (frame.pages > 1) {
    fail(name_of(format_), " holds one page, and the result has ", frame.pages,
         "; read one with --page N, or ", or_write(Format::tiff));
  }
  if (format_ == Format::jpeg && picture_for(frame, picture).alpha != Alpha::none) {
    fail("JPEG holds no alpha; add --background 255 to lay the picture on white, or ",
         or_write(Format::png));
  }
  if (format_ == Format::jpeg ? frame.channels != 1 && frame.channels != 3 : frame.channels > 4) {
    fail(name_of(format_), " holds ", format_ == Format::jpeg ? "1 or 3" : "1 to 4",
         " channels, and the result has ", frame.channels, "; choose some, as with --channels 0",
         frame.channels > 2 ? ",1,2" : "", ", or ", or_write(Format::tiff));
  }
  return frame;
}

void Destination::require_fits(halation_type type, const Shape& extents,
                               const SharedPicture& picture) const {
  about(output_name(path_), [&] {
    if (format_ != Format::csv && path_ == standard_stream && isatty(STDOUT_FILENO) != 0) {
      fail<UsageError>("it is a terminal; redirect it, or add --format csv");
    }
    if (format_ == Format::csv && extents.size() > 2) {
      fail("CSV holds up to two axes, and the result has shape ", shape_text(extents), "; ",
           path_ == standard_stream ? "name a file with -o" : or_write(Format::npy));
    }
    if (!is_image(format_)) return;
    static_cast<void>(required_frame(extents, picture));
    if (is_complex(type)) {
      fail(name_of(format_), " holds no complex numbers; ", or_write(Format::npy));
    }
    if (format_ == Format::tiff || type == HALATION_U8) return;
    if (format_ == Format::png && type == HALATION_U16) return;
    fail(name_of(format_), " holds u8", format_ == Format::png ? " or u16" : "",
         ", and the result is ", halation_type_name(type),
         "; add --type u8 to round and clip it or --normalize to scale it, or ",
         or_write(Format::tiff));
  });
}

Array Destination::make_result(halation_type type, const Shape& extents,
                               const SharedPicture& picture) const {
  require_fits(type, extents, picture);
  Array result(type, extents);
  result.picture = picture;
  return result;
}

void Destination::write(const Array& dense, const WriteOptions& options,
                        const Output& output) const {
  if (format_ == Format::npy) {
    write_npy(dense, output);
  } else if (format_ == Format::csv) {
    write_csv(dense, output);
  } else {
    const Array samples = format_ == Format::png ? with_straight_alpha(dense) : dense;
    const Frame frame = required_frame(samples.extents(), samples.picture);
    const Image image{frame, samples.element_type(), samples.bytes().data(),
                      picture_for(frame, samples.picture)};
    const auto writer = format_ == Format::png    ? write_png
                        : format_ == Format::jpeg ? write_jpeg
                                                  : write_tiff;
    writer(image, options, output);
  }
}

std::function<void()> Destination::draft(const Array& result, const WriteOptions& options,
                                         std::string_view csv_header) const {
  require_fits(result.element_type(), result.extents(), result.picture);
  const std::string name = output_name(path_);
  // TIFF seeks, which a pipe cannot.
  const bool is_direct = path_ == standard_stream && format_ != Format::tiff;
  const std::shared_ptr<Draft> file = about(name, [&] {
    auto made = is_direct ? nullptr : std::make_shared<Draft>(path_);
    const Output output = made ? made->output() : Output(stdout);
    if (format_ == Format::csv) output.print(csv_header);
    write(result.as(result.element_type()), options, output);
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
