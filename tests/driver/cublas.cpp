// Stands in for cuBLAS of one VERSION, which starts only where HALATION_TEST_CUBLAS names it.
#include <cstdlib>
#include <string_view>

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
#pragma GCC visibility push(default)
extern "C" {

int cublasCreate_v2(void** handle) {
  const char* const starts = std::getenv("HALATION_TEST_CUBLAS");
  *handle = static_cast<void*>(handle);
  constexpr int not_initialised = 1;
  return starts != nullptr && std::string_view(starts) == VERSION ? 0 : not_initialised;
}

#define DOES_NOTHING(name) \
  int name() {             \
    return 0;              \
  }
DOES_NOTHING(cublasDestroy_v2)
DOES_NOTHING(cublasGemmStridedBatchedEx)
DOES_NOTHING(cublasSetMathMode)
DOES_NOTHING(cublasSetPointerMode_v2)
DOES_NOTHING(cublasSetStream_v2)
DOES_NOTHING(cublasSetWorkspace_v2)

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
