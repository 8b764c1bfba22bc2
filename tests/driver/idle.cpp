// Takes real PTX and computes nothing, so that launches are checked on any machine, and quickly.
#include <string_view>

#include "tests/driver/code.h"

namespace halation::test::stand_in {

bool can_run_code() {
  return true;
}

std::optional<Code> compile(const char* source) {
  constexpr std::string_view opening = ".entry ";
  Code code;
  for (std::string_view rest = source; rest.find(opening) != std::string_view::npos;) {
    rest.remove_prefix(rest.find(opening) + opening.size());
    code.emplace(rest.substr(0, rest.find('(')), [](const auto&...) { return true; });
  }
  return code;
}

}  // namespace halation::test::stand_in
