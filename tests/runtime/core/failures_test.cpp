// After any failure the caller has a status, and its next call works.
#include <algorithm>

#include "runtime/platform/cuda_driver.h"
#include "tests/support/checks.h"
#include "tests/support/failing_allocations.h"
#include "tests/support/operations.h"

namespace halation::test {
namespace {

using detail::cuda::Function;

halation_status status_of(const std::function<void()>& call) {
  try {
    call();
    return HALATION_OK;
  } catch (const Error& error) {
    return error.status();
  } catch (const std::bad_alloc&) {
    return HALATION_OUT_OF_MEMORY;  // in the C++ layer; none can pass the C API
  }
}

Numbers result_of(const Operation& operation) {
  operation.run(execution());
  return operation.take_result();
}

TEST_CASE("any host allocation may fail", "[runtime]") {
  const int64_t failures = GENERATE(1, INT32_MAX);
  for (const Operation& operation : operations(70, 1)) {
    const Numbers right = result_of(operation);
    int64_t refusals = 0;
    for (int64_t successes = 0; successes == 0 || FailingAllocations::any_failed(); ++successes) {
      CAPTURE(operation.name, successes, failures);
      // A stencil plans anew only after one that is unlike it.
      operations(8, 1)[3].run(execution());
      const halation_status status = status_of([&] {
        const FailingAllocations failing(successes, failures);
        operation.run(execution());
      });
      if (status != HALATION_OK) {
        REQUIRE(status == HALATION_OUT_OF_MEMORY);
        ++refusals;
        operation.run(execution());
      }
      REQUIRE((operation.take_result() == right));
    }
    REQUIRE(refusals > 1);
  }
}

TEST_CASE("a misaligned pointer is refused, wherever it is", "[runtime]") {
  for (const Operation& operation : operations(20, 2)) {
    const Numbers right = result_of(operation);
    for (size_t index = 0; index < operation.arrays.size(); ++index) {
      CAPTURE(operation.name, index);
      Operation::Views views = operation.views();
      if (halation_type_size(views[index].type) == 1 || !operation.passes(index)) continue;
      views[index].data = static_cast<char*>(views[index].data) + 1;
      require_refusal(HALATION_INVALID_ARGUMENT, "needs a multiple of",
                      [&] { operation.call(views, execution()); });
      REQUIRE((result_of(operation) == right));
    }
  }
}

TEST_CASE("a workspace may start at any address", "[runtime]") {
  for (const Operation& operation : operations(70, 3)) {
    CAPTURE(operation.name);
    const Numbers right = result_of(operation);
    operation.run(WithWorkspace((64 << 20) + 1));
    REQUIRE((operation.take_result() == right));
  }
}

TEST_CASE("with no driver, asking for CUDA is a status and the CPU goes on", "[runtime]") {
  if (cuda_available()) {
    WARN("SKIPPED: this machine has a GPU");
    return;
  }
  for (const Operation& operation : operations(20, 4)) {
    CAPTURE(operation.name);
    const Numbers right = result_of(operation);
    Operation::Views on_device = operation.views();
    for (View& view : on_device) view.device = HALATION_CUDA;
    for (const Operation::Views& views : {operation.views(), on_device}) {
      const halation_status status = status_of([&] { operation.call(views, on_cuda()); });
      // A build without CUDA says that instead.
      REQUIRE((status == HALATION_NO_DEVICE || status == HALATION_UNSUPPORTED));
    }
    REQUIRE((result_of(operation) == right));
  }
}

TEST_CASE("a host pointer marked as on the GPU is refused, wherever it is", "[gpu]") {
  std::vector<double> host(1 << 16);
  for (const Operation& operation : operations(20, 5)) {
    const Numbers right = result_of(operation);
    for (size_t index = 0; index < operation.arrays.size(); ++index) {
      CAPTURE(operation.name, index);
      if (!operation.passes(index)) continue;
      Operation::Views views = operation.views();
      views[index].data = host.data();
      require_refusal(HALATION_INVALID_ARGUMENT, "is marked as on the GPU",
                      [&] { operation.call(views, execution()); });
      REQUIRE((result_of(operation) == right));
    }
  }
}

// Takes all of the GPU's free memory.
class FullGpu {
 public:
  FullGpu() {
    Function<>{"cuCtxSynchronize"}();
    const Function<void**, size_t> allocate("cuMemAlloc_v2");
    for (size_t bytes = size_t{1} << 36; bytes >= 256; bytes /= 4) {
      for (void* block = nullptr; allocate.unchecked(&block, bytes) == 0;) blocks_.push_back(block);
    }
  }
  ~FullGpu() {
    for (void* block : blocks_) static_cast<void>(free_.unchecked(block));
  }
  FullGpu(const FullGpu&) = delete;
  FullGpu& operator=(const FullGpu&) = delete;

 private:
  Function<void*> free_{"cuMemFree_v2"};
  std::vector<void*> blocks_;
};

TEST_CASE("a full GPU gives the result or a status", "[gpu][memory]") {
  int refusals = 0;
  for (const Operation& operation : operations(600, 6)) {
    CAPTURE(operation.name);
    const Numbers right = result_of(operation);
    const halation_status status = status_of([&] {
      const FullGpu full;
      operation.run(execution());
    });
    if (status != HALATION_OK) {
      REQUIRE(status == HALATION_OUT_OF_MEMORY);
      ++refusals;
      operation.run(execution());
    }
    REQUIRE((operation.take_result() == right));
  }
  REQUIRE(refusals > 0);
}

}  // namespace
}  // namespace halation::test
