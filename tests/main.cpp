// The tests: halation-tests BACKEND [CASES] [Catch2's options]
//
// Their folders mirror the product's. One program has them all, and a run takes one backend:
//
//   halation-tests avx2 '[stencil]'
//
// A test calls the public API on arrays between guard pages (support/), and compares the result
// with reference/, which is scalar, in long double or GMP, and shares no code with the kernels.
//
// CASES is a filter of Catch2's. It never takes in a case that is for another kind of backend.
// Where it is a family's tag or nothing, with or without exclusions, every row of the kernel table
// that belongs to it must also have run.
#define CATCH_CONFIG_RUNNER

#include <algorithm>
#include <atomic>
#include <iostream>
#include <map>
#include <optional>
#include <regex>
#include <span>

#include "kernels/transfer_table.h"
#include "runtime/core/launcher.h"
#include "runtime/platform/cpu.h"
#include "runtime/platform/cuda_device.h"
#include "tests/support/backend.h"
#include "tests/support/catch.h"
#include "tests/support/kernel_tables.h"

namespace {

using namespace halation::detail;

// What CTest is told means "skipped".
constexpr int skipped = 77;

using halation::test::kernel_tables;
using Table = std::span<const Kernel>;

// It has no lock, which a child of fork could find held by a thread that is gone.
class RowsRun {
 public:
  static RowsRun& instance() {
    static RowsRun rows;
    return rows;
  }

  static void record(const Row& row) {
    auto& seen = instance().seen_;
    if (const auto found = seen.find(&row); found != seen.end()) found->second = true;
  }

  // Names the rows that did not run, and says whether all did.
  [[nodiscard]] bool covers(Table table, Isa isa) const {
    const int capability = isa == Isa::cuda ? cuda::current_device().capability : 0;
    bool complete = true;
    for (const Kernel& kernel : table) {
      const Row* const row = kernel.row_for(isa, capability);
      if (row == nullptr || row->isa != isa || seen_.at(row)) continue;
      std::cout << "No test ran " << kernel.name << '_' << isa_names[static_cast<int>(isa)] << '\n';
      complete = false;
    }
    return complete;
  }

 private:
  RowsRun() {
    for (const auto& family : kernel_tables()) {
      for (const Kernel& kernel : family.second) {
        for (const Row& row : kernel.rows) seen_.try_emplace(&row);
      }
    }
  }

  std::map<const Row*, std::atomic<bool>> seen_;
};

bool every_row_ran(const std::string& cases, Isa isa) {
  const std::string asked = std::regex_replace(cases, std::regex(R"(~\[[^\]]*\])"), "");
  bool complete = true;
  for (const auto& [tag, table] : kernel_tables()) {
    if (asked.empty() ? cases.find('~' + tag) != std::string::npos : asked != tag) continue;
    const bool ran = RowsRun::instance().covers(table, isa);
    if (ran) std::cout << "Every row of " << tag << " ran\n";
    complete &= ran;
  }
  return complete;
}

// Hiding a case is not enough, since Catch2 takes hidden ones for any filter that has an exclusion.
std::string for_backend(const std::string& cases, Isa isa) {
  std::string others =
      isa == Isa::cuda ? "~[threads]~[cblas]~[files]~[photos]~[language]~[pipe]" : "~[gpu]";
  if (cases.find("[stand-in]") == std::string::npos) others += "~[stand-in]";
  // A comma starts another filter.
  return others + std::regex_replace(cases, std::regex(R"([^\\],)"), "$&" + others);
}

std::optional<std::string> reason_to_skip(Isa isa) {
  const Row* const row = kernels::Convert::find({.type = HALATION_F32}).kernel->row_for(isa, 0);
  if (row == nullptr || row->isa != isa) {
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
    std::cerr << "usage: halation-tests baseline|avx2|avx512|cuda [CASES] [Catch2's options]\n";
    return 2;
  }
  const auto isa = static_cast<Isa>(name - isa_names.begin());
  if (const auto reason = reason_to_skip(isa)) {
    std::cout << "SKIPPED " << *name << ": " << *reason << '\n';
    return skipped;
  }

  std::optional<cuda::ContextScope> context;
  if (isa == Isa::cuda) {
    context.emplace();
    halation::test::backend.device = HALATION_CUDA;
  } else {
    halation::test::backend.isa =
        static_cast<halation_isa>(HALATION_ISA_BASELINE + static_cast<int>(isa));
  }
  const bool has_cases = argc > 2 && argv[2][0] != '-';
  const std::string cases = has_cases ? argv[2] : "";
  const std::string filter = for_backend(cases, isa);
  std::vector<const char*> arguments{argv[0], filter.c_str(), "--warn", CATCH_WARN_OF_NO_CASES};
  arguments.insert(arguments.end(), argv + (has_cases ? 3 : 2), argv + argc);
  RowsRun::instance();
  launch_observer = RowsRun::record;
  if (Catch::Session().run(static_cast<int>(arguments.size()), arguments.data()) != 0) return 1;
  // Such runs launch nothing, or only a part.
  const bool is_partial =
      halation::test::only_compiles() || std::ranges::any_of(arguments, [](std::string_view word) {
        return word.starts_with("--list") || word == "-l" || word == "-h" || word == "-c";
      });
  return is_partial || every_row_ran(cases, isa) ? 0 : 1;
}
