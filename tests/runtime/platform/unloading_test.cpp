// The shared library, as a plug-in's host uses it.
#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <future>

#include "halation/halation.hpp"
#include "tests/support/checks.h"
#include "tests/support/process.h"

namespace halation::test {
namespace {

#define IN_LIBRARY(library, function) \
  reinterpret_cast<decltype(&(function))>(dlsym(library, #function))

// A stencil on several threads, a count of many attributes, and a refusal.
void use(void* library) {
  constexpr int64_t side = 600;
  std::vector<float> pixels(side * side, 2);
  std::vector<float> blurred(pixels.size());
  std::vector<uint64_t> attributes(pixels.size());
  for (size_t index = 0; index < attributes.size(); ++index) attributes[index] = index * index;
  const View input(pixels.data(), {side, side});
  const View output(blurred.data(), {side, side});
  const View labels(attributes.data(), {side, side});
  Execution settings = execution();
  settings.device = backend.device;

  const auto filter = IN_LIBRARY(library, halation_filter);
  REQUIRE(filter(&input, HALATION_FILTER_BINOMIAL, 9, &output, nullptr, &settings) == HALATION_OK);
  REQUIRE((blurred == pixels));

  size_t found = 0;
  std::vector<AttributeCount> counts(pixels.size());
  halation_count_results results = halation_count_results_defaults();
  results.counts = counts.data();
  results.capacity = counts.size();
  results.found = &found;
  REQUIRE(IN_LIBRARY(library, halation_count_image)(&input, &labels, nullptr, &results,
                                                    &settings) == HALATION_OK);
  REQUIRE(found == pixels.size());

  REQUIRE(filter(nullptr, HALATION_FILTER_BOX, 3, &output, nullptr, &settings) != HALATION_OK);
  REQUIRE(std::string(IN_LIBRARY(library, halation_last_error)()).starts_with("input is NULL"));
}

void load_use_and_unload() {
  const std::string path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/libhalation.so.0";
  void* library = dlopen(path.c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  use(library);
  // This thread outlives the library, and that one does not.
  std::async(std::launch::async, use, library).get();
  REQUIRE(dlclose(library) == 0);
  REQUIRE(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD) == nullptr);
}

TEST_CASE("the shared library unloads", "[threads]") {
  for (int round = 0; round < 3; ++round) load_use_and_unload();
}

TEST_CASE("loading and unloading leave nothing behind", "[endurance][memory]") {
  constexpr int rounds = 100;
  for (int round = 0; round < 10; ++round) load_use_and_unload();
  const Resources before = resources_in_use();
  for (int round = 0; round < rounds; ++round) load_use_and_unload();
  const Resources after = resources_in_use();
  // mallinfo2() counts the free blocks in a thread's cache as in use, and those pile up for long.
  const char* tunables = std::getenv("GLIBC_TUNABLES");
  if (tunables != nullptr && std::strstr(tunables, "tcache_count=0") != nullptr) {
    // No block of malloc's is smaller.
    CHECK((after.heap_bytes - before.heap_bytes) / rounds < 32);
  } else {
    WARN("SKIPPED: the heap's check needs GLIBC_TUNABLES=glibc.malloc.tcache_count=0");
  }
  CHECK(after.gpu_bytes <= before.gpu_bytes);
  CHECK(after.threads == before.threads);
  CHECK(after.open_files == before.open_files);
}

}  // namespace
}  // namespace halation::test
