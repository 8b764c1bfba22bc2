// halation-tests BACKEND [Catch2's arguments]
//
// Where the arguments are none or one family's tag, every row of the kernel table that belongs to
// them must also have run.
#define CATCH_CONFIG_RUNNER

#include <algorithm>
#include <iostream>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "kernels/addmv_table.h"
#include "kernels/count_table.h"
#include "kernels/gemm_table.h"
#include "kernels/pipeline_table.h"
#include "kernels/reduce_table.h"
#include "kernels/stencil_table.h"
#include "kernels/transfer_table.h"
#include "runtime/core/cpu.h"
#include "runtime/core/cuda_driver.h"
#include "tests/support/backend.h"
#include "tests/support/catch.h"

namespace {

using namespace halation::detail;

// What CTest is told means "skipped".
constexpr int skipped = 77;

class RowsRun {
 public:
  static RowsRun& instance() {
    static RowsRun rows;
    return rows;
  }

  static void record(const Kernel& kernel, Isa isa) {
    RowsRun& rows = instance();
    const std::scoped_lock lock(rows.mutex_);
    rows.seen_.emplace(&kernel, isa);
  }

  // Names the rows that did not run, and says whether all did.
  [[nodiscard]] bool covers(std::span<const Kernel* const> table, Isa isa) const {
    bool complete = true;
    for (const Kernel* kernel : table) {
      if (kernel->entry_points[static_cast<int>(isa)] == nullptr) continue;
      if (seen_.contains({kernel, isa})) continue;
      std::cout << "No test ran " << kernel->name << '_' << isa_names[static_cast<int>(isa)]
                << '\n';
      complete = false;
    }
    return complete;
  }

 private:
  std::mutex mutex_;
  std::set<std::pair<const Kernel*, Isa>> seen_;
};

bool every_row_ran(const std::string& filter, Isa isa) {
  const auto family = [&](const char* tag, std::span<const Kernel* const> table) {
    return (!filter.empty() && filter != tag) || RowsRun::instance().covers(table, isa);
  };
  return std::min(
      {family("[transfer]", kernels::transfer_table), family("[stencil]", kernels::stencil_table),
       family("[reduce]", kernels::reduce_table), family("[addmv]", kernels::addmv_table),
       family("[gemm]", kernels::gemm_table), family("[count]", kernels::count_table),
       family("[pipeline]", kernels::pipeline_table)});
}

std::optional<std::string> reason_to_skip(Isa isa) {
  if (kernels::transfer_convert_f32.entry_points[static_cast<int>(isa)] == nullptr) {
    return "this build leaves it out";
  }
  if (isa == Isa::cuda && !halation::cuda_available()) return halation_last_error();
  if (isa != Isa::cuda && isa > best_isa()) return "this CPU lacks it";
  return std::nullopt;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): a failure to start should end the run
int main(int argc, char** argv) {
  const auto* name = std::ranges::find(isa_names, std::string_view(argc > 1 ? argv[1] : ""));
  if (name == isa_names.end()) {
    std::cerr << "usage: halation-tests baseline|avx2|avx512|cuda [Catch2's arguments]\n";
    return 2;
  }
  const auto isa = static_cast<Isa>(name - isa_names.begin());
  if (const auto reason = reason_to_skip(isa)) {
    std::cout << "SKIPPED " << *name << ": " << *reason << '\n';
    return skipped;
  }

  std::optional<cuda::ContextScope> context;
  if (isa == Isa::cuda) {
    context.emplace(nullptr, nullptr);
    halation::test::backend.device = HALATION_CUDA;
  } else {
    halation::test::backend.isa =
        static_cast<halation_isa>(HALATION_ISA_BASELINE + static_cast<int>(isa));
  }
  if (halation::test::only_compiles()) return Catch::Session().run(argc - 1, argv + 1);
  launch_observer = RowsRun::record;
  if (Catch::Session().run(argc - 1, argv + 1) != 0) return 1;
  return argc > 3 || every_row_ran(
                         argc == 3 && argv[2] != std::string_view("~[pipe]") ? argv[2] : "", isa)
             ? 0
             : 1;
}
