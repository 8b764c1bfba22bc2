#include "compiler/driver/image.h"

#include <cstring>

#include "compiler/syntax/source.h"

namespace halation::compiler {

std::string serialized(const Image& image) {
  std::ostringstream text;
  text << image.code_start << ' ' << image.pointers.size() << ' ' << image.imports.size() << '\n';
  for (const auto& [word, target] : image.pointers) text << word << ' ' << target << '\n';
  for (const auto& [word, symbol] : image.imports) text << word << ' ' << symbol << '\n';
  return text.str() + image.bytes;
}

Image deserialized(const std::string& text) {
  std::istringstream stream(text);
  Image image;
  size_t pointers = 0, imports = 0;
  stream >> image.code_start >> pointers >> imports;
  for (uint64_t word = 0; pointers > 0 && stream >> word; --pointers)
    stream >> image.pointers[word];
  for (uint64_t word = 0; imports > 0 && stream >> word; --imports) stream >> image.imports[word];
  image.bytes = text.substr(static_cast<size_t>(stream.tellg()) + 1);
  return image;
}

std::string c_text(const Image& image, const std::string& name) {
  std::ostringstream text;
  for (const auto& [word, symbol] : image.imports) text << "int " << symbol << "(void**);\n";
  text << "const void* const " << name << "[] = {\n";
  for (uint64_t word = 0; word < image.bytes.size(); word += sizeof word) {
    if (image.pointers.contains(word)) {
      text << "(const char*)" << name << " + " << image.pointers.at(word) << ",\n";
    } else if (image.imports.contains(word)) {
      text << "(void*)" << image.imports.at(word) << ",\n";
    } else {
      uint64_t bits = 0;
      std::memcpy(&bits, &image.bytes[word], sizeof bits);
      text << "(void*)" << bits << "u,\n";
    }
  }
  return text.str() + "};\n";
}

}  // namespace halation::compiler
