// halation/memory.h, and the look-up of a kernel's row.
#include "halation/memory.hpp"

#include "runtime/core/kernel.h"
#include "tests/support/checks.h"

namespace halation::test {
namespace {

Execution on_backend() {
  Execution settings = execution();
  settings.device = backend.device;
  return settings;
}

TEST_CASE("memory keeps an array on the device from one call to the next", "[runtime]") {
  const Execution settings = on_backend();
  const std::vector<float> given{1.5F, 2.5F, 300, -4};
  Memory floats(sizeof(float) * given.size(), settings);
  const Memory bytes(given.size(), settings);
  floats.write(given.data());
  const View as_floats(static_cast<float*>(floats.data()), {4}, backend.device);
  const View as_bytes(static_cast<uint8_t*>(bytes.data()), {4}, backend.device);
  copy(as_floats, as_bytes, settings);
  copy(as_bytes, as_floats, settings);
  wait(settings);
  std::vector<float> result(given.size());
  floats.read(result.data());
  CHECK(result == std::vector<float>{2, 2, 255, 0});
}

TEST_CASE("memory refuses what it cannot hold, and keeps what it has", "[runtime]") {
  const Execution settings = on_backend();
  halation_memory* memory = nullptr;
  check(halation_memory_create(2, &settings, &memory));
  check(halation_memory_write(memory, "ab", 2));
  require_refusal(HALATION_INVALID_ARGUMENT, "bytes is 3, and the memory has 2",
                  [&] { check(halation_memory_write(memory, "xyz", 3)); });
  require_refusal(HALATION_INVALID_ARGUMENT, "host",
                  [&] { check(halation_memory_read(memory, nullptr, 2)); });
  require_refusal(HALATION_INVALID_ARGUMENT, "memory",
                  [&] { check(halation_memory_create(2, &settings, nullptr)); });
  std::string kept(2, ' ');
  check(halation_memory_read(memory, kept.data(), 2));
  CHECK(kept == "ab");
  halation_memory_destroy(memory);
  halation_memory_destroy(nullptr);

  Memory none(0, settings);
  CHECK_NOTHROW(none.write(nullptr));
}

TEST_CASE("more memory than there is gives a status", "[runtime][memory]") {
  const size_t bytes = GENERATE(size_t{1} << 60, SIZE_MAX);
  require_refusal(HALATION_OUT_OF_MEMORY, "memory", [&] { Memory(bytes, on_backend()); });
}

TEST_CASE("a device takes the highest row that it can run", "[runtime]") {
  using detail::Isa;
  const auto row = [](Isa isa, int capability) {
    return detail::Row{isa, nullptr, nullptr, capability};
  };
  const std::array rows{row(Isa::baseline, 0), row(Isa::avx512, 0), row(Isa::cuda, 0),
                        row(Isa::cuda, 80), row(Isa::cuda, 90)};
  const detail::Kernel kernel{"example", rows};
  const auto chosen = [&](Isa isa, int capability) {
    return kernel.row_for(isa, capability) - rows.data();
  };
  CHECK(chosen(Isa::baseline, 0) == 0);
  CHECK(chosen(Isa::avx2, 0) == 0);
  CHECK(chosen(Isa::avx512, 0) == 1);
  CHECK(chosen(Isa::cuda, 75) == 2);
  CHECK(chosen(Isa::cuda, 86) == 3);
  CHECK(chosen(Isa::cuda, 120) == 4);
  CHECK(detail::Kernel{"for the CPU", std::span(rows).first(2)}.row_for(Isa::cuda, 90) == nullptr);
}

}  // namespace
}  // namespace halation::test
