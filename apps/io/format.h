// The file formats, and their names.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

namespace halation::io {

enum class Format { npy, csv, png, jpeg, tiff };

inline bool is_image(Format format) {
  return format != Format::npy && format != Format::csv;
}

struct Extension {
  std::string_view word;
  Format format;
};

// The first of each format is the one that we choose.
inline constexpr std::array<Extension, 7> extensions{{{"png", Format::png},
                                                      {"jpg", Format::jpeg},
                                                      {"jpeg", Format::jpeg},
                                                      {"tif", Format::tiff},
                                                      {"tiff", Format::tiff},
                                                      {"npy", Format::npy},
                                                      {"csv", Format::csv}}};

std::string_view extension_of(Format format);
// By the extension, in any case.
std::optional<Format> format_named_by(const std::filesystem::path& path);

}  // namespace halation::io
