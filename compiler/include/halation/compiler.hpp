// The pipeline compiler, as a C++17 library: link Halation::compiler.
//
//   const halation::compiler::Pipeline twice({"twice.pipe", "input a[x]: u8\noutput b[x] = ..."});
//   const halation_pipeline* code = twice.load({a});
//   halation_pipeline_run(code, inputs, outputs, nullptr, nullptr);
//
// A source goes through these stages, each a folder of compiler/:
//
//   syntax    text to declarations
//   check     declarations to a typed graph, or the first error
//   ir        that graph, and the plan
//   planner   graph to plan: which kernels, with what fused into them
//   driver    plan to a library: starts Halide for each kernel, and cc, objcopy and ar
//
// Halide is in a program of its own, beside this library. So it is never loaded into the caller, no
// abort of Halide's reaches it, and a pipeline that is compiled already starts without it. Any
// thread may call. While files are being made, SIGINT, SIGTERM and SIGHUP wait until those are
// removed.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

#include "halation/pipeline.h"
#include "halation/source.hpp"

namespace halation::compiler {

// What a caller gives and gets, each in the order of its declarations.
struct Signature {
  struct Array {
    std::string name;
    halation_type type;
    std::vector<int> axes;  // positions in `axis_names`
  };
  struct Param {
    std::string name;
    halation_type type;
    std::optional<uint64_t> initial;  // as an element of that type, in the low bytes
  };

  std::vector<std::string> axis_names;
  std::vector<Array> inputs, outputs;
  std::vector<Param> params;
};

using Clock = std::chrono::steady_clock;
struct OutOfTime : std::exception {};

struct Limits {
  int processes = halation_default_threads();
  Clock::time_point deadline = Clock::time_point::max();  // past it, compiling throws OutOfTime
};

// $HALATION_CACHE, or halation/ in the user's cache folder.
std::filesystem::path cache_folder();

struct LoadOptions {
  halation_device device = HALATION_CPU;
  halation_isa isa = halation_best_isa();
  // Where compiled code is kept for the next time, or nothing to keep none.
  std::optional<std::filesystem::path> cache = cache_folder();
  Limits limits = {};
};

struct LibraryOptions {
  std::string name;  // as identifier() leaves it
  std::filesystem::path folder;
  // Of baseline, avx2, avx512 and cuda. By default, all that were built.
  std::vector<std::string> isas = {};
  bool with_runtime = true;  // and its headers, so that the folder is all that a program needs
  bool listings = false;     // each kernel's lowered statement, and its assembly or PTX
  Limits limits = {};
};

// What a file's name becomes in C.
std::string identifier(std::string_view text);

struct Program;

// A source that has passed its checks, and the choices of its .schedule file. It is cheap to copy.
// What is wrong with either text is thrown as a SourceError, and any other failure as a
// std::exception.
class Pipeline {
 public:
  explicit Pipeline(const Source& source, const Source& schedule = {});

  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] std::vector<std::string> warnings() const;
  // Whether every read stays near its own place along these axes: none mirrors, turns or warps
  // them.
  [[nodiscard]] bool keeps_places(const std::vector<int>& axes) const;

  // Plans it for every layout, which may meet a limit that the source alone does not show.
  void check() const;
  // As `halation-pipe check` and `explain` print them. The last is for dense inputs of these
  // shapes.
  [[nodiscard]] std::string describe_types() const;
  [[nodiscard]] std::string describe_plan() const;
  [[nodiscard]] std::string describe_plan(const std::vector<halation_view>& inputs) const;

  // Code for the functions of halation/pipeline.h, which stays loaded. It takes inputs of any size
  // that have as many channels as these, and is fastest where they are dense.
  [[nodiscard]] const halation_pipeline* load(const std::vector<halation_view>& inputs,
                                              const LoadOptions& options = {}) const;
  // NAME.h and libNAME.a, for every layout, and the licences of what they hold.
  void write_library(const LibraryOptions& options) const;

  // Lines of a .schedule file that are worth timing on that device, and the pipeline with one of
  // them.
  [[nodiscard]] std::vector<std::string> choices(halation_device device) const;
  [[nodiscard]] Pipeline with_choice(const std::string& line) const;
  // Its .schedule file. The comments and blank lines of an `earlier` one are kept.
  [[nodiscard]] std::string schedule_text(std::string_view earlier = "") const;

 private:
  std::shared_ptr<const Program> program_;
  Signature signature_;
};

}  // namespace halation::compiler
