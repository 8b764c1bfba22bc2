// Streams, contexts, graphs and memory pools, which need a real driver.
#include "halation/halation.hpp"
#include "runtime/platform/cuda_code.h"
#include "runtime/platform/cuda_memory.h"
#include "tests/support/checks.h"
#include "tests/support/random.h"

namespace halation::test {
namespace {

using detail::cuda::driver;
using detail::cuda::Function;

// Capturing fails if the call allocates, waits, or uses another stream.
void require_replays(const Array& output, size_t workspace,
                     const std::function<void(const Execution&)>& call) {
  call(execution());
  const Numbers direct = output.read();
  copy(Array(Tensor::filled(output.extents(), 0), HALATION_U8), output);

  WithWorkspace settings(workspace);
  constexpr unsigned non_blocking = 1;
  Function<void**, unsigned>{"cuStreamCreate"}(&settings.cuda_stream, non_blocking);
  void* graph = nullptr;
  Function<void*, int>{"cuStreamBeginCapture_v2"}(settings.cuda_stream, 0);
  call(settings);
  Function<void*, void**>{"cuStreamEndCapture"}(settings.cuda_stream, &graph);
  require_values(output, Numbers(direct.size(), 0));

  void* executable = nullptr;
  Function<void**, void*, uint64_t>{"cuGraphInstantiateWithFlags"}(&executable, graph, 0);
  for (int replay = 0; replay < 2; ++replay) {
    Function<void*, void*>{"cuGraphLaunch"}(executable, settings.cuda_stream);
  }
  driver().wait_for_stream(settings.cuda_stream);
  require_values(output, direct);
}

TEST_CASE("with a workspace, every operation can be captured in a graph", "[gpu]") {
  Random random(1);
  const Array image(random.tensor({300, 400}, HALATION_F32), HALATION_F32);
  const Array filtered({300, 400}, HALATION_F32);
  for (const Filter& filter : {laplace4(), binomial(9)}) {
    require_replays(filtered, stencil_workspace(image, filter, filtered),
                    [&](const Execution& on) { stencil(image, filter, filtered, {}, on); });
  }
  const Array sums({400}, HALATION_F32);
  const ReduceOptions over_rows(HALATION_REDUCE_SUM, {0});
  require_replays(sums, reduce_workspace(image, sums, over_rows),
                  [&](const Execution& on) { reduce(image, sums, over_rows, on); });
  const Array product({300}, HALATION_F32);
  require_replays(product, addmv_workspace({}, image, sums, product),
                  [&](const Execution& on) { addmv({}, image, sums, product, {}, on); });
  const Array square({300, 300}, HALATION_F32);
  const Array alpha(Tensor{{}, {2}}, HALATION_F32);
  for (const halation_library library : {HALATION_LIBRARY_HALIDE, HALATION_LIBRARY_CUBLAS}) {
    GemmOptions options;
    options.alpha_view = &alpha;
    options.library = library;
    require_replays(square, gemm_workspace(image, image.transposed(), {}, square, options),
                    [&](const Execution& on) {
                      REQUIRE(gemm(image, image.transposed(), {}, square, options, on) == library);
                    });
  }
  const Array labels(random.integers({300, 400}, 0, 9), HALATION_U8);
  const Array bins({10}, HALATION_I64);
  const Pixels pixels(image, labels);
  require_replays(bins, count_workspace(pixels, 5.0, Bins(bins)),
                  [&](const Execution& on) { count(pixels, 5.0, Bins(bins), on); });
  const Array places(random.integers({300'000}, 0, 9), HALATION_I32);
  const Array values(random.tensor({300'000}, HALATION_F32), HALATION_F32);
  const Events events{places, places, places, values};
  const View area = image.slice(0, 0, 10);
  require_replays(bins, count_workspace(events, area, Bins(bins)),
                  [&](const Execution& on) { count(events, area, Bins(bins), on); });
  const Array indices({1000}, HALATION_I64);
  const Array total({1}, HALATION_I64);
  const Selected first{{}, indices, std::nullopt, total};
  require_replays(indices, select_workspace(events, area, first),
                  [&](const Execution& on) { select(events, area, first, on); });
}

TEST_CASE("a graph's own memory serves while it is captured", "[gpu]") {
  const Array row(Tensor{{4}, {1, 2, 3, 4}}, HALATION_F32), result({4}, HALATION_F32);
  const std::vector weights{1, 1, 1};
  Execution settings;
  constexpr unsigned non_blocking = 1;
  void*& stream = settings.cuda_stream;
  Function<void**, unsigned>{"cuStreamCreate"}(&stream, non_blocking);
  driver().wait_for_stream(nullptr);
  Function<void*, int>{"cuStreamBeginCapture_v2"}(stream, 0);
  const auto allocate = [&](size_t bytes) {
    void* memory = nullptr;
    Function<void**, size_t, void*>{"cuMemAllocAsync"}(&memory, bytes, stream);
    return memory;
  };
  const View own(allocate(16), HALATION_F32, {4}, HALATION_CUDA);
  copy(row, own, settings);
  // In place, so with scratch: first the call's own, and then the graph's.
  stencil(own, weights, own, {}, settings);
  settings.workspace = allocate(settings.workspace_bytes = 1 << 20);
  stencil(own, weights, own, {}, settings);
  copy(own, result, settings);
  std::vector<float> host(4);
  require_refusal(HALATION_INVALID_ARGUMENT, "is marked as on the GPU",
                  [&] { copy(View(host.data(), {4}, HALATION_CUDA), own, settings); });
  driver().free_in_stream(own.data, stream);
  driver().free_in_stream(settings.workspace, stream);

  void* graph = nullptr;
  Function<void*, void**>{"cuStreamEndCapture"}(stream, &graph);
  void* executable = nullptr;
  Function<void**, void*, uint64_t>{"cuGraphInstantiateWithFlags"}(&executable, graph, 0);
  Function<void*, void*>{"cuGraphLaunch"}(executable, stream);
  driver().wait_for_stream(stream);
  require_values(result, {14, 19, 26, 31});
}

TEST_CASE("scratch stays mapped when the caller waits", "[gpu]") {
  const Array image = Array::filled({2048, 2048}, HALATION_F32, 1);
  const auto pool_of_scratch = [] {
    void* pool = nullptr;
    constexpr int pool_handle = 17;
    driver().pointer_attribute(static_cast<void*>(&pool), pool_handle,
                               detail::cuda::allocate(1, nullptr).get());
    return pool;
  };
  stencil(image, box(3), image, {}, execution());
  driver().wait_for_stream(nullptr);
  void* const pool = pool_of_scratch();
  driver().wait_for_stream(nullptr);
  uint64_t reserved = 0;
  constexpr int reserved_now = 5;
  Function<void*, int, uint64_t*>{"cuMemPoolGetAttribute"}(pool, reserved_now, &reserved);
  CHECK(reserved >= stencil_workspace(image, box(3), image));
}

TEST_CASE("the driver is given one entry point of a module", "[threads]") {
  const auto entry = [](const std::string& name) {
    return "\n.visible .entry " + name + "(\n)\n{\n{\n}\n\tret;\n  // -- End function\n}";
  };
  const std::string helper = "\n.func helper()\n{\n  // -- End function\n}";
  const std::string module =
      ".version 6.0" + entry("a") + helper + entry("a_1") + entry("b") + '\n';
  using detail::cuda::with_entry_point_alone;
  CHECK(with_entry_point_alone(module, "a") == ".version 6.0" + entry("a") + helper + '\n');
  CHECK(with_entry_point_alone(module, "a_1") == ".version 6.0" + helper + entry("a_1") + '\n');
}

TEST_CASE("a call runs in the caller's own context, and leaves the current one", "[gpu]") {
  void* before = nullptr;
  driver().current_context(&before);
  // Twice, because nothing may be kept from a context that is gone.
  for (int round = 0; round < 2; ++round) {
    Execution settings;
    void* memory = nullptr;
    std::vector<float> values{1, 2, 3, 4};
    Function<void**, unsigned, int>{"cuCtxCreate_v2"}(&settings.cuda_context, 0, 0);
    Function<void**, size_t>{"cuMemAlloc_v2"}(&memory, 16);
    driver().upload(memory, values.data(), 16, nullptr);
    driver().pop_context(&settings.cuda_context);

    const View row(memory, HALATION_F32, {4}, HALATION_CUDA);
    stencil(row, std::vector{1, 1, 1}, row, {}, settings);
    void* after = nullptr;
    driver().current_context(&after);
    REQUIRE(after == before);

    driver().push_context(settings.cuda_context);
    driver().download(values.data(), memory, 16, nullptr);
    driver().wait_for_stream(nullptr);
    driver().pop_context(&settings.cuda_context);
    Function<void*>{"cuCtxDestroy_v2"}(settings.cuda_context);
    REQUIRE(values == std::vector<float>{4, 6, 9, 11});
  }
}

}  // namespace
}  // namespace halation::test
