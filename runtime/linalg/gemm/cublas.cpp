#include "runtime/linalg/gemm/cublas.h"

#include <dlfcn.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>

#include "runtime/core/copy.h"
#include "runtime/core/error.h"
#include "runtime/platform/cuda_device.h"
#include "runtime/platform/cuda_driver.h"
#include "runtime/platform/unload.h"

namespace halation::detail::linalg {
namespace {

// From cublas_api.h, which the build does not need.
enum Operation { as_stored, transposed, conjugate_transposed };
constexpr int status_out_of_memory = 3, status_not_supported = 15;
constexpr int no_reduced_precision_sums = 16;
constexpr int default_algorithm = -1;
// What NVIDIA recommends for its largest GPUs.
constexpr size_t workspace_bytes = 32 << 20;

int data_type(int type) {
  switch (type) {
    case HALATION_F64: return 1;
    case HALATION_F16: return 2;
    case HALATION_C64: return 4;
    case HALATION_C128: return 5;
    case HALATION_BF16: return 14;
    default: return 0;
  }
}

int compute_type(int type, halation_math math) {
  constexpr int f32 = 68, f64 = 70, fast_f16 = 74, fast_tf32 = 77;
  if (sum_type(type) == HALATION_F64) return f64;
  if (math == HALATION_MATH_EXACT || halation_type_size(type) == 2) return f32;
  return math == HALATION_MATH_TF32 ? fast_tf32 : fast_f16;
}

// Each is opened when those before it are missing, or will not start.
constexpr std::array library_names{"libcublas.so.13", "libcublas.so.12"};

void* library(size_t choice) {
  static std::array<std::once_flag, library_names.size()> tried;
  static std::array<void*, library_names.size()> opened;
  std::call_once(tried[choice], [&] {
    if (HALATION_USE_CUBLAS) opened[choice] = dlopen(library_names[choice], RTLD_NOW | RTLD_LOCAL);
  });
  return opened[choice];
}

bool is_installed() {
  for (size_t choice = 0; choice < library_names.size(); ++choice) {
    if (library(choice) != nullptr) return true;
  }
  return false;
}

// The current context's handle, for one caller at a time. Contexts are told apart by their ids,
// since a new one may have the address of one that is gone.
class Handle {
 public:
  // One that was not asked for is not started where that could fail the call.
  Handle(bool is_asked_for, void* stream) : lock_(mutex()) {
    static std::map<uint64_t, Started> handles;
    uint64_t id = 0;
    context_id()(nullptr, &id);
    if (!handles.contains(id)) {
      if (!is_asked_for && cuda::is_captured(stream)) return;
      const std::optional<Started> started = start(id);
      if (!started && is_asked_for) require_success(status_out_of_memory, "cublasCreate_v2");
      if (!started) return;
      handles[id] = *started;
    }
    started_ = handles[id];
  }

  // A cuBLAS may be installed and still be too new for the driver, or for the GPU.
  explicit operator bool() const { return started_.handle != nullptr; }

  template <class... Arguments>
  void operator()(const char* name, Arguments... arguments) const {
    require_success(invoke(started_.library, name, started_.handle, arguments...), name);
  }

 private:
  struct Started {
    void* library = nullptr;
    void* handle = nullptr;
  };

  template <class... Arguments>
  static int invoke(void* from, const char* name, Arguments... arguments) {
    auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(from, name));
    return function != nullptr ? function(arguments...) : status_not_supported;
  }

  static void require_success(int status, const char* name) {
    if (status == 0) return;
    fail(status == status_out_of_memory ? HALATION_OUT_OF_MEMORY : HALATION_DEVICE_ERROR, name,
         " failed with cuBLAS status ", status);
  }

  // Nothing for want of memory, which a later call may find.
  static std::optional<Started> start(uint64_t context) {
    for (size_t choice = 0; choice < library_names.size(); ++choice) {
      Started started{library(choice)};
      if (started.library == nullptr) continue;
      const int status = invoke(started.library, "cublasCreate_v2", &started.handle);
      if (status == status_out_of_memory) return std::nullopt;
      if (status != 0) continue;
      at_unload([context, started] { destroy(started, context); });
      return started;
    }
    return Started{};
  }

  static const cuda::Function<void*, uint64_t*>& context_id() {
    static const cuda::Function<void*, uint64_t*> function("cuCtxGetId");
    return function;
  }

  // Any context but the current one may be gone, and cuBLAS would then use freed memory.
  static void destroy(const Started& started, uint64_t context) {
    uint64_t current = 0;
    if (context_id().unchecked(nullptr, &current) != 0 || current != context) return;
    invoke(started.library, "cublasDestroy_v2", started.handle);
  }

  static std::mutex& mutex() {
    static std::mutex shared;
    return shared;
  }

  std::scoped_lock<std::mutex> lock_;
  Started started_;
};

// How cuBLAS, whose matrices are stored by columns, is told of a view.
struct Layout {
  Operation operation;
  int leading;
};

std::optional<Layout> layout_of(const View& view, bool conjugate) {
  if (view.strides[0] < 0 || !is_aligned(view.data, halation_type_size(view.type)) ||
      *std::max_element(view.shape, view.shape + 3) > std::numeric_limits<int>::max()) {
    return std::nullopt;
  }
  conjugate = conjugate && is_complex(view.type);
  for (const int dense : {1, 2}) {
    const int other = 3 - dense;
    const int64_t leading = view.shape[other] == 1 ? view.shape[dense] : view.strides[other];
    if ((view.shape[dense] > 1 && view.strides[dense] != 1) || leading < view.shape[dense] ||
        leading > std::numeric_limits<int>::max() || (dense == 1 && conjugate)) {
      continue;
    }
    return Layout{dense == 1 ? as_stored : (conjugate ? conjugate_transposed : transposed),
                  static_cast<int>(leading)};
  }
  return std::nullopt;
}

struct Plan {
  Product product;
  Layout left, right, output;
};

std::optional<Plan> plan_for(const Product& given) {
  for (const Product& product : {given, given.transposed()}) {
    const auto left = layout_of(product.left, product.conjugate_left);
    const auto right = layout_of(product.right, product.conjugate_right);
    const auto output = layout_of(product.output, false);
    if (left && right && output && output->operation == as_stored) {
      return Plan{product, *left, *right, *output};
    }
  }
  return std::nullopt;
}

// [alpha, beta] as the product's result type. cuBLAS takes both from one place.
View factors_for(Call& call, const Factors& factors, const View& on_host) {
  const std::array values{factors.alpha.value, factors.beta.value};
  const View exact = dense_view(values.data(), HALATION_C128, {2});
  copy(host_launcher(), is_complex(on_host.type) ? exact : complex_part(exact, 0), on_host);
  if (!factors.on_device()) return on_host;
  const View stored = call.constants(on_host);
  store_factors(call.launcher(), factors, stored);
  return stored;
}

}  // namespace

bool cublas_takes(const Product& product) {
  // Its sums of integers wrap, where ours are exact.
  return result_type(product.left.type) != HALATION_I64 && element_count(product.output) > 0 &&
         product.depth() > 0 && plan_for(product) && is_installed();
}

bool multiply_with_cublas(Call& call, const Product& product, const Factors& factors,
                          halation_math math, bool is_asked_for) {
  const std::optional<Plan> plan = plan_for(product);
  if (!plan) fail(HALATION_INTERNAL_ERROR, "cuBLAS was given a layout that it does not take");
  const auto& [left, right, addend, output, conjugate_left, conjugate_right] = plan->product;
  std::array<std::complex<double>, 2> host_memory{};
  const Factors used{factors.alpha, addend ? factors.beta : Factor{}};
  const View scalars =
      factors_for(call, used, dense_view(host_memory.data(), result_type(left.type), {2}));
  void* workspace = call.scratch(workspace_bytes);
  if (call.launcher().dry_run) return true;

  const Handle cublas(is_asked_for, call.launcher().stream);
  if (!cublas) return false;
  if (addend && !same_elements(*addend, output)) copy(call.launcher(), *addend, output);
  cublas("cublasSetStream_v2", call.launcher().stream);
  cublas("cublasSetWorkspace_v2", workspace, workspace_bytes);
  cublas("cublasSetMathMode", no_reduced_precision_sums);
  cublas("cublasSetPointerMode_v2", used.on_device() ? 1 : 0);
  const auto extent = [](const View& view, int axis) { return static_cast<int>(view.shape[axis]); };
  cublas("cublasGemmStridedBatchedEx", plan->left.operation, plan->right.operation,
         extent(output, 1), extent(output, 2), extent(left, 2), element_at(scalars, 0), left.data,
         data_type(left.type), plan->left.leading, left.strides[0], right.data,
         data_type(right.type), plan->right.leading, right.strides[0], element_at(scalars, 1),
         output.data, data_type(output.type), plan->output.leading, output.strides[0],
         extent(output, 0), compute_type(left.type, math), default_algorithm);
  return true;
}

}  // namespace halation::detail::linalg
