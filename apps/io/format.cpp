#include "apps/io/format.h"

#include <strings.h>

#include <algorithm>

namespace halation::io {

std::string_view extension_of(Format format) {
  return std::ranges::find(extensions, format, &Extension::format)->word;
}

std::optional<Format> format_named_by(const std::filesystem::path& path) {
  for (const auto& [word, format] : extensions) {
    if (strcasecmp(path.extension().c_str(), ("." + std::string(word)).c_str()) == 0) return format;
  }
  return std::nullopt;
}

}  // namespace halation::io
