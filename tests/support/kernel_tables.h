// The kernel tables of the families that a test program links, by their tags. Each of their rows
// must run.
#pragma once

#include <map>
#include <string>

#include "runtime/core/kernel.h"

namespace halation::test {

inline std::map<std::string, std::span<const detail::Kernel>>& kernel_tables() {
  static std::map<std::string, std::span<const detail::Kernel>> all;
  return all;
}

struct CoveredTable {
  // NOLINTNEXTLINE(bugprone-exception-escape): a failure to start should end the run
  CoveredTable(const char* tag, std::span<const detail::Kernel> (*table)()) noexcept {
    kernel_tables()[tag] = table();
  }
};

}  // namespace halation::test
