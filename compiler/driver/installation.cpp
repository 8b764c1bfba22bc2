#include "compiler/driver/installation.h"

#include <dlfcn.h>

namespace halation::compiler {

std::filesystem::path support_file(const std::string& name) {
  static const char in_this_library = 0;
  Dl_info library{};
  dladdr(&in_this_library, &library);
  return std::filesystem::absolute(library.dli_fname).parent_path() / "halation" / name;
}

}  // namespace halation::compiler
