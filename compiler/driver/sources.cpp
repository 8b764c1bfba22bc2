#include "compiler/driver/sources.h"

#include <algorithm>
#include <fstream>

#include "compiler/driver/installation.h"
#include "compiler/syntax/limits.h"
#include "halation/compiler.hpp"

namespace halation::compiler {
namespace {

namespace fs = std::filesystem;

fs::path in_library(const Syntax& name) {
  std::vector<std::string> known;
  for (const fs::path& file : library_files()) {
    if (known.emplace_back(file.stem()) == name.text) return file;
  }
  reject(name.span, "the library has no pipeline '", name.text, "'",
         suggestion(name.text, known,
                    "; a file goes in quotes, as in use \"" + name.text + ".pipe\""));
}

class Loader {
 public:
  Loader(Sources& sources, bool reads_files) : sources_(sources), reads_files_(reads_files) {}

  std::vector<File> load() {
    for (const size_t file : {own_file, given_file})
      files_.push_back({parse(sources_[file].text, file)});
    load_uses(own_file);
    return std::move(files_);
  }

 private:
  Source read(const Syntax& name) const {
    const bool is_path = name.text.starts_with('"');
    const fs::path path = is_path ? fs::path(sources_[name.span.file].path).parent_path() /
                                        name.text.substr(1, name.text.size() - 2)
                                  : in_library(name);
    std::error_code error;
    std::ifstream stream;
    if (fs::is_regular_file(path, error)) stream.open(path, std::ios::binary);
    if (!stream.is_open()) {
      reject(name.span,
             fs::exists(path, error) ? "this is no file that can be read" : "there is no such file",
             "; its path starts from the folder of the file that uses it");
    }
    for (const size_t user : users_) {
      if (fs::equivalent(path, sources_[user].path, error))
        reject(name.span, "this makes a cycle, as that file uses this one; there is no recursion");
    }
    // One byte past the limit is enough for the lexer to refuse it.
    std::string text(limits::source_bytes + 1, '\0');
    text.resize(stream.read(text.data(), std::ssize(text)).gcount());
    return {path, text};
  }

  void load_uses(size_t user) {
    users_.push_back(user);
    for (size_t place = 0; place < files_[user].declarations.size(); ++place) {
      if (files_[user].declarations[place].form != Declaration::Form::use) continue;
      const Declaration use = files_[user].declarations[place];
      const size_t file = files_.size();
      if (file > given_file + limits::used_files)
        reject(use.name.span, "more than ", limits::used_files,
               " files are used, which is the limit");
      if (!files_[user].uses.emplace(use.name.text, file).second)
        reject(use.name.span, "'", use.name.text, "' is used already; rename this one with 'as'");
      if (reads_files_) sources_.push_back(read(use.value.value_or(use.name)));
      if (file >= sources_.size()) reject(use.name.span, "the text of this file was not given");
      called_from(use.name.span, [&] {
        files_.push_back({parse(sources_[file].text, file)});
        load_uses(file);
      });
    }
    users_.pop_back();
  }

  Sources& sources_;
  bool reads_files_;
  std::vector<File> files_;
  std::vector<size_t> users_;
};

}  // namespace

std::vector<fs::path> library_files() {
  std::error_code absent;
  std::vector<fs::path> files(fs::directory_iterator(support_file("library"), absent), {});
  std::ranges::sort(files);
  return files;
}

Sources sources_of(const Source& source, const Context& context) {
  Sources sources{source, context.given};
  if (context.used) sources.insert(sources.end(), context.used->begin(), context.used->end());
  return sources;
}

std::vector<File> parse_files(Sources& sources, bool reads_files) {
  return Loader(sources, reads_files).load();
}

}  // namespace halation::compiler
