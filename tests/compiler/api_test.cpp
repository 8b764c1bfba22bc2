// The compiler as a library, through its public header.
#include <future>

#include "compiler/driver/files.h"
#include "halation/compiler.hpp"
#include "halation/core.hpp"
#include "tests/support/catch.h"

namespace halation::test {
namespace {

using compiler::Pipeline;
using compiler::SourceError;
using Bytes = std::vector<uint8_t>;

Pipeline times(int factor) {
  return Pipeline(
      {"times.pipe", "input a[x]: u8\noutput b[x]: u8 = a[x] * " + std::to_string(factor)});
}

Bytes result_of(const Pipeline& pipeline, const compiler::LoadOptions& options) {
  const Bytes given{1, 2, 200};
  Bytes result(given.size());
  const View from(given), to(result);
  const halation_view *input = &from, *output = &to;
  check(halation_pipeline_run(pipeline.load({from}, options), &input, &output, nullptr, nullptr));
  return result;
}

TEST_CASE("A pipeline says what it takes and gives", "[pipe]") {
  const Pipeline pipeline(
      {"a.pipe", "input a[y, x]: u8\nparam p: i16 = 7\noutput s[x] = max(y: a[y, x])"});
  const compiler::Signature& signature = pipeline.signature();
  REQUIRE(signature.inputs.size() == 1);
  REQUIRE(signature.outputs.size() == 1);
  REQUIRE(signature.params.size() == 1);
  CHECK(signature.outputs[0].name == "s");
  CHECK(signature.outputs[0].type == HALATION_U8);
  CHECK(signature.axis_names.at(signature.outputs[0].axes.at(0)) == "x");
  CHECK(signature.params[0].type == HALATION_I16);
  CHECK(signature.params[0].initial == 7);
}

TEST_CASE("What is wrong with either text is a SourceError that names its file", "[pipe]") {
  const auto names = [](const char* place) {
    return Catch::Predicate<SourceError>([=](const SourceError& error) {
      return std::string_view(error.what()).starts_with(place);
    });
  };
  CHECK_THROWS_MATCHES(Pipeline({"a.pipe", "input a[x]: u8\noutput b[x] = c[x]"}), SourceError,
                       names("a.pipe:2:"));
  CHECK_THROWS_MATCHES(Pipeline({"a.pipe", "input a[x]: u8\noutput b[x] = a[x]"},
                                {"a.schedule", "version 1\nstage c store"}),
                       SourceError, names("a.schedule:2:"));
}

TEST_CASE("Loading refuses inputs that the pipeline does not declare", "[pipe]") {
  const Bytes bytes(4);
  CHECK_THROWS_AS(times(2).load({}), std::exception);
  CHECK_THROWS_AS(times(2).load({View(bytes.data(), {2, 2})}), std::exception);
}

TEST_CASE("Threads compile at once, the same pipeline or others", "[pipe]") {
  const compiler::TemporaryDirectory cache;
  std::vector<std::future<Bytes>> results;
  for (const int factor : {2, 2, 3, 0}) {
    results.push_back(std::async(std::launch::async, [&, factor] {
      return result_of(times(factor), {.cache = cache.path()});
    }));
  }
  CHECK(results[0].get() == Bytes{2, 4, 255});
  CHECK(results[1].get() == Bytes{2, 4, 255});
  CHECK(results[2].get() == Bytes{3, 6, 255});
  CHECK(results[3].get() == Bytes{0, 0, 0});
}

TEST_CASE("A pipeline needs no cache, and a compile that is out of time leaves nothing in one",
          "[pipe]") {
  CHECK(result_of(times(5), {.cache = std::nullopt}) == Bytes{5, 10, 255});
  const compiler::TemporaryDirectory cache;
  CHECK_THROWS_AS(
      result_of(times(6), {.cache = cache.path(), .limits = {.deadline = compiler::Clock::now()}}),
      compiler::OutOfTime);
  CHECK(std::filesystem::is_empty(cache.path()));
  CHECK(result_of(times(6), {.cache = cache.path()}) == Bytes{6, 12, 255});
}

}  // namespace
}  // namespace halation::test
