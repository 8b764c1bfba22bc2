// The compiler as a library, through its public headers.
#include <future>

#include "compiler/driver/files.h"
#include "halation/compiler.h"
#include "halation/compiler.hpp"
#include "halation/core.hpp"
#include "tests/support/catch.h"

namespace halation::test {
namespace {

using compiler::Cache;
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
  check(halation_pipeline_run(pipeline.load({from}, options).get(), &input, &output, nullptr,
                              nullptr));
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
      return result_of(times(factor), {.cache = Cache{cache.path()}});
    }));
  }
  CHECK(results[0].get() == Bytes{2, 4, 255});
  CHECK(results[1].get() == Bytes{2, 4, 255});
  CHECK(results[2].get() == Bytes{3, 6, 255});
  CHECK(results[3].get() == Bytes{0, 0, 0});
}

TEST_CASE("A pipeline needs no cache, and a compile that is out of time leaves nothing in one",
          "[pipe]") {
  CHECK(result_of(times(5), {.cache = Cache{}}) == Bytes{5, 10, 255});
  const compiler::TemporaryDirectory cache;
  CHECK_THROWS_AS(result_of(times(6), {.cache = Cache{cache.path()},
                                       .limits = {.deadline = compiler::Clock::now()}}),
                  compiler::Stopped);
  CHECK(std::filesystem::is_empty(cache.path()));
  CHECK(result_of(times(6), {.cache = Cache{cache.path()}}) == Bytes{6, 12, 255});
}

TEST_CASE("A halo is how far any result reads, where that has a bound", "[pipe]") {
  const auto halo = [](const std::string& stages) {
    return Pipeline({"a.pipe", "input a[y, x]: u8\n" + stages}).halo(1).value_or(-1);
  };
  CHECK(halo("output b[y, x] = a[y + 5, x] + x") == 0);
  CHECK(halo("s[y, x] = a[y, x - 2]\noutput b[y, x] = sum(i in 0..3: s[y, i + x])") == 5);
  CHECK(halo("output b[y, x] = a[y, x + a[y, x - 1] // 16]") == 15);
  CHECK(halo("output b[y, x] border interior(0, 4) = a[y, x]") == 4);
  CHECK(halo("output n = count(y, x: a[y, x + 1] > 3)") == 1);
  CHECK(halo("output b[y, x] = a[y, extent(x) - 1 - x]") == -1);
  CHECK(halo("output b[y, x] = a[y, 0]") == -1);
  CHECK(halo("output b[y, x] = a[y, x] - min(x: a[y, x])") == -1);
  CHECK(halo("output b[y, x] = cumsum(x: a[y, x])") == -1);
}

TEST_CASE("The C API compiles, describes, runs and frees", "[pipe]") {
  halation_compiled* compiled = nullptr;
  REQUIRE(halation_compile("input a[x]: u8\nparam p: i16 = 3\noutput b[x]: u8 = p * a[x + 1]",
                           nullptr, &compiled) == HALATION_OK);
  const halation_description& description = *halation_compiled_describe(compiled);
  REQUIRE(description.input_count + description.param_count + description.output_count == 3);
  CHECK(std::string(description.outputs[0].name) == "b");
  CHECK(description.outputs[0].type == HALATION_U8);
  CHECK(description.axes[description.inputs[0].axes[0]].halo == 1);
  CHECK(*static_cast<const int16_t*>(description.params[0].initial) == 3);

  const Bytes given{1, 2, 200};
  Bytes result(3);
  const View from(given);
  View to;
  const halation_view* const input = &from;
  halation_view* const output = &to;
  REQUIRE(halation_compiled_shapes(compiled, &input, &output, nullptr) == HALATION_OK);
  REQUIRE(to.extents() == Shape{3});
  to.data = result.data();
  size_t bytes = 1;
  CHECK(halation_compiled_workspace(compiled, &input, &output, nullptr, nullptr, &bytes) ==
        HALATION_OK);
  CHECK(bytes == 0);
  CHECK(halation_compiled_run(compiled, &input, &output, nullptr, nullptr) == HALATION_OK);
  CHECK(result == Bytes{6, 255, 255});
  const int16_t one = 1;
  const void* const param = &one;
  CHECK(halation_compiled_run(compiled, &input, &output, &param, nullptr) == HALATION_OK);
  CHECK(result == Bytes{2, 200, 200});
  CHECK(halation_compiled_run(compiled, nullptr, &output, nullptr, nullptr) ==
        HALATION_INVALID_ARGUMENT);
  to.type = HALATION_I8;
  CHECK(halation_compiled_run(compiled, &input, &output, nullptr, nullptr) ==
        HALATION_INVALID_ARGUMENT);
  CHECK_THAT(halation_last_error(), Catch::StartsWith("b is i8"));
  halation_compiled_free(compiled);
}

TEST_CASE("The C API says what is wrong with a text, and stops when asked", "[pipe]") {
  halation_compile_options options = halation_compile_defaults();
  options.name = "a.pipe";
  options.should_stop = [](void* /*context*/) { return 1; };
  halation_compiled* compiled = nullptr;
  CHECK(halation_compile("\noutput b = c", &options, &compiled) == HALATION_INVALID_ARGUMENT);
  CHECK_THAT(halation_last_error(), Catch::StartsWith("a.pipe:2:12:"));
  CHECK(compiled == nullptr);

  // No other test leaves this one in the cache.
  REQUIRE(halation_compile("output stopped: u8 = 7", &options, &compiled) == HALATION_OK);
  uint8_t number = 0;
  const View to(&number, {});
  const halation_view* const output = &to;
  CHECK(halation_compiled_run(compiled, nullptr, &output, nullptr, nullptr) == HALATION_STOPPED);
  halation_compiled_free(compiled);
}

}  // namespace
}  // namespace halation::test
