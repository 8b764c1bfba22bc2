// Debian 12 and Ubuntu 22.04 have Catch2 version 2, and newer systems version 3.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_session.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_adapters.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#define CATCH_WARN_OF_NO_CASES "UnmatchedTestSpec"

// NOLINTBEGIN(readability-identifier-naming): version 2's names
namespace Catch {
using Matchers::EndsWith;
using Matchers::StartsWith;

inline auto Contains(const std::string& part) {
  return Matchers::ContainsSubstring(part);
}
}  // namespace Catch
// NOLINTEND(readability-identifier-naming)
#else
#include <catch2/catch.hpp>

#define CATCH_WARN_OF_NO_CASES "NoTests"
#endif
