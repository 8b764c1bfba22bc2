// Cards that the stand-in driver plays. CMakeLists.txt names those of each case.
#include "halation/halation.hpp"
#include "runtime/platform/cuda_device.h"
#include "tests/support/checks.h"
#include "tests/support/operations.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using detail::cuda::ContextScope;
using detail::cuda::driver;
using detail::cuda::Function;

int launches_on(int card) {
  int count = 0;
  Function<int*, int>{"standInLaunches"}(&count, card);
  return count;
}

void* context_of(int card) {
  void* context = nullptr;
  driver().retain_primary_context(&context, card);
  return context;
}

View row_on(int card) {
  const ContextScope scope(context_of(card));
  void* memory = nullptr;
  driver().allocate(&memory, 64);
  return {memory, HALATION_U8, {64}, HALATION_CUDA};
}

void filter(const View& input, const View& output, const Execution& on = on_cuda()) {
  stencil(input, box(3), output, {}, on);
}

TEST_CASE("a GPU that is too old is no device", "[.][stand-in][old]") {
  std::vector<uint8_t> host(64);
  CHECK(!cuda_available());
  require_refusal(HALATION_NO_DEVICE, "compute capability 6.1", [&] { filter(host, host); });
  Execution named = on_cuda();
  named.cuda_context = context_of(0);
  require_refusal(HALATION_NO_DEVICE, "compute capability 6.1", [&] { filter(host, host, named); });
  void* current = nullptr;
  driver().current_context(&current);
  CHECK(current == nullptr);
}

TEST_CASE("an old GPU does not hide a new one", "[.][stand-in][old-and-new]") {
  std::vector<uint8_t> host(64);
  CHECK(cuda_available());
  filter(host, host);
  const int launches = launches_on(1);
  CHECK(launches > 0);
  driver().push_context(context_of(0));
  filter(host, host);
  CHECK(launches_on(1) == 2 * launches);
}

TEST_CASE("a call runs on the GPU that holds its data", "[.][stand-in][two]") {
  const int current = GENERATE(0, 1);
  const int holder = GENERATE(0, 1);
  const bool has_stream = GENERATE(false, true);
  Execution settings;
  if (has_stream) {
    const ContextScope scope(context_of(holder));
    Function<void**, unsigned>{"cuStreamCreate"}(&settings.cuda_stream, 0);
  }
  const View row = row_on(holder);
  const ContextScope scope(context_of(current));
  const std::array before{launches_on(0), launches_on(1)};
  filter(row, row, settings);
  CHECK(launches_on(holder) > before[holder]);
  CHECK(launches_on(1 - holder) == before[1 - holder]);
  CHECK(detail::cuda::current_device().ordinal == current);
  require_refusal(HALATION_INVALID_ARGUMENT, "output is marked as on the GPU",
                  [&] { filter(row, row_on(1 - holder), settings); });
}

TEST_CASE("a GPU with no memory pools takes every call", "[.][stand-in][vgpu]") {
  for (const Operation& operation : operations(100, 1)) {
    CAPTURE(operation.name);
    const int before = launches_on(0);
    operation.run(execution());
    CHECK(launches_on(0) > before);
  }
}

TEST_CASE("a cuBLAS that cannot start is passed over", "[.][stand-in][cublas]") {
  const char* const starts = std::getenv("HALATION_TEST_CUBLAS");
  const bool has_none = starts == nullptr || starts == std::string("none");
  const Array square({8, 8}, HALATION_F32), product({8, 8}, HALATION_F32);
  GemmOptions options;
  options.library = HALATION_LIBRARY_CUBLAS;
  CHECK(gemm(square, square, {}, product, options, execution()) ==
        (has_none ? HALATION_LIBRARY_HALIDE : HALATION_LIBRARY_CUBLAS));
  CHECK((launches_on(0) > 0) == has_none);
}

TEST_CASE("the apps' auto turns to the CPU where the GPU will not do", "[.][stand-in][auto]") {
  const Shell shell;
  shell.write("a.npy", npy_file("'|u1'", "(1000, 1000)", std::string(1'000'000, '\7')));
  shell.write("turn.pipe", "input a[y, x]: u8\noutput b[y, x]: u8 = 255 - a[y, x]\n");
  // Each is work enough for a GPU, and changes nothing.
  const std::string command = GENERATE(
      as<std::string>(), "halation-stencil a.npy --filter gaussian:12.5 --steps 120 -o b.npy",
      "halation-pipe run turn.pipe --in a=a.npy --steps 1300 --feed b=a --out b=b.npy");
  const auto run_on = [&](const std::string& card, const std::string& device = "auto") {
    return shell.run("HALATION_TEST_GPUS=" + card + ' ' + command +
                     " --threads 1 --time --device " + device);
  };
  CAPTURE(command);
  for (const char* card : {"h100", "vgpu"})
    CHECK_THAT(run_on(card).err, Catch::Contains("on cuda"));
  for (const char* card : {"gtx1080", "full"}) {
    CAPTURE(card);
    shell.write("b.npy", "");
    CHECK_THAT(run_on(card).err, Catch::Contains("on cpu"));
    CHECK(shell.read("b.npy").ends_with(std::string(1'000'000, '\7')));
    CHECK(run_on(card, "cuda").status == 1);
  }
}

}  // namespace
}  // namespace halation::test
