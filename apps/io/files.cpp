#include "apps/io/files.h"

#include <utility>

#include "apps/io/csv.h"
#include "apps/io/jpeg.h"
#include "apps/io/npy.h"
#include "apps/io/png.h"
#include "apps/io/tiff.h"

namespace halation::io {
namespace {

using namespace std::string_view_literals;

constexpr std::array<std::pair<std::string_view, Format>, 7> formats{{{png_magic, Format::png},
                                                                      {jpeg_magic, Format::jpeg},
                                                                      {npy_magic, Format::npy},
                                                                      {"II*\0"sv, Format::tiff},
                                                                      {"MM\0*"sv, Format::tiff},
                                                                      {"II+\0"sv, Format::tiff},
                                                                      {"MM\0+"sv, Format::tiff}}};

// A magic's place in the file, the magic, and the format's name.
constexpr std::array<std::tuple<size_t, std::string_view, const char*>, 13> other_formats{
    {{0, "PK\x03\x04", "ZIP (such as .npz or .xlsx)"},
     {0, "\x1F\x8B", "gzip"},
     {0, "GIF8", "GIF"},
     {0, "%PDF", "PDF"},
     {0, "\x89HDF", "HDF5"},
     {0, "\xD0\xCF\x11\xE0", "An Office file"},
     {4, "jP  ", "JPEG 2000"},
     {0, "\xFF\x4F\xFF\x51", "JPEG 2000"},
     {4, "JXL ", "JPEG XL"},
     {0, "\xFF\x0A", "JPEG XL"},
     {4, "ftyp", "HEIC, AVIF or video"},
     {8, "WEBP", "WebP"},
     {8, "CR\x02", "A camera's raw file"}}};

}  // namespace

Format format_of(const Input& input) {
  for (const auto& [place, magic, name] : other_formats) {
    if (input.has_at(place, magic)) fail(name, " cannot be read; use PNG, JPEG, TIFF, .npy or CSV");
  }
  for (const auto& [magic, format] : formats) {
    if (input.has_at(0, magic)) return format;
  }
  return Format::csv;
}

Array read_array(const std::string& path, const ReadOptions& options) {
  return about(input_name(path), [&] {
    Input input(path);
    const Format format = format_of(input);
    if (format != Format::tiff && format != Format::png && options.page > 0)
      fail("--page: only a TIFF file or an animated PNG has pages");
    if (format != Format::tiff && options.series > 0) fail("--series: only an OME-TIFF has series");
    if (format == Format::png) return read_png(input, options);
    if (format == Format::jpeg) return read_jpeg(input, options);
    if (format == Format::tiff) return read_tiff(input, options);
    if (format == Format::npy) return read_npy(input, options);
    const std::optional<Format> named = format_named_by(path);
    if (!named || named == Format::csv) return read_csv(input, options);
    // Such a file is more often damaged than CSV.
    return about("it does not start as a ." + std::string(extension_of(*named)) +
                     " file does, nor is it CSV",
                 [&] { return read_csv(input, options); });
  });
}

}  // namespace halation::io
