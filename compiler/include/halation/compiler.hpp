// The pipeline compiler, as a C++17 library: link Halation::compiler.
//
//   const halation::compiler::Pipeline twice({"twice.pipe", "input a[x]: u8\noutput b[x] = ..."});
//   halation_pipeline_run(twice.load({a}).get(), inputs, outputs, nullptr, nullptr);
//
// A source goes through these stages, each a folder of compiler/:
//
//   syntax    text to declarations
//   check     declarations to a typed graph, or the first error
//   ir        that graph, and the plan
//   planner   graph to plan: which kernels, with what fused into them
//   driver    plan to code: starts Halide for each kernel, then loads them or packs a library
//   api       halation/compiler.h, over this
//
// Halide is in a program of its own, beside this library. So it is never loaded into the caller, no
// abort of Halide's reaches it, and a pipeline that is compiled already starts without it. Any
// thread may call. It never forks without exec, and leaves signals alone.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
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
    bool is_list = false;   // whether only a run shows its extents
  };
  struct Param {
    std::string name;
    halation_type type;
    std::optional<uint64_t> initial;  // as an element of that type, in the low bytes
  };

  std::vector<std::string> axis_names;
  std::vector<Array> inputs, outputs;
  std::vector<Param> params;
  std::vector<int64_t> fixed_extents = {};  // by axis, or 0 where the source states none
};

using Clock = std::chrono::steady_clock;

// Compiling met its Limits. No file or process of it is left.
struct Stopped : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "compiling was stopped"; }
};

struct Limits {
  int processes = halation_default_threads();
  Clock::time_point deadline = Clock::time_point::max();
  // Asked on the caller's thread, every few milliseconds. It may also throw.
  std::function<bool()> should_stop = {};
};

// Where compiled code is kept for the next time.
struct Cache {
  std::filesystem::path folder;  // empty to keep none
  uintmax_t max_bytes = uintmax_t{256} << 20;
};

// $HALATION_CACHE, or halation/ in the user's cache folder, with $HALATION_CACHE_MIB.
Cache default_cache();

// For the functions of halation/pipeline.h.
using Code = std::shared_ptr<const halation_pipeline>;
using RuntimeLookup = const void* (*)(const char* symbol);

struct LoadOptions {
  halation_device device = HALATION_CPU;
  halation_isa isa = halation_best_isa();
  std::optional<Cache> cache = {};  // default_cache()
  Limits limits = {};
  // The runtime is linked into the caller, and not into this library.
  RuntimeLookup runtime = halation_pipeline_import;
  // As a run takes them. With these, the code is for their windows' sizes alone, and faster.
  const void* const* params = nullptr;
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

// The standard pipelines' files, in the order of their names.
std::vector<std::filesystem::path> library_files();

// What a Context may give to a source, which its syntax alone shows. This reads what it uses.
struct Blanks {
  // One that has no type, or has `...`.
  struct Input {
    std::string name;
    size_t position;  // among all the inputs
    int named_axes;
    bool has_type, has_rest;

    // The line that gives it an array's type and rank.
    [[nodiscard]] std::string declaration(halation_type type, int rank) const;
  };

  std::vector<std::string> all_inputs, constants;
  std::vector<Input> inputs;
  std::vector<Source> used;  // the files, however indirectly
};

// Without the inputs that the context gives. Throws a SourceError.
Blanks blanks_of(const Source& source, const Context& context = {});

struct Program;
struct Chunks;

// A source that has passed its checks, and the choices of its .schedule file. It is cheap to copy.
// What is wrong with either text is thrown as a SourceError, and any other failure as a
// std::exception.
class Pipeline {
 public:
  explicit Pipeline(const Source& source, const Source& schedule = {}, const Context& context = {});

  [[nodiscard]] const Signature& signature() const { return signature_; }
  [[nodiscard]] std::vector<std::string> warnings() const;
  // Whether every read stays near its own place along these axes: none mirrors, turns or warps
  // them.
  [[nodiscard]] bool keeps_places(const std::vector<int>& axes) const;

  // How far from its own place along an axis any result reads. Nothing where there is no bound.
  [[nodiscard]] std::optional<int64_t> halo(int axis) const;
  // For arrays that are cut along these axes. What cannot be is a SourceError, with the cause.
  [[nodiscard]] Chunks in_chunks(const std::vector<int>& axes) const;
  // As halation_pipeline_shapes(), with nothing compiled.
  halation_status shapes(const halation_view* const* inputs, halation_view* const* outputs,
                         const void* const* params = nullptr) const {
    return halation_pipeline_shapes(outline().get(), inputs, outputs, params);
  }

  // Plans it for every layout, which may meet a limit that the source alone does not show.
  void check() const;
  // As `halation-pipe check` and `explain` print them.
  [[nodiscard]] std::string describe_types() const;
  [[nodiscard]] std::string describe_plan(const void* const* params = nullptr) const;
  // The plan that load() would compile.
  [[nodiscard]] std::string describe_plan(const std::vector<halation_view>& inputs,
                                          const LoadOptions& options) const;

  // Code that takes inputs of any size that have as many channels as these, and as many elements
  // along a short axis that a median ranks. It is fastest where
  // they are dense. This keeps it for the next call. CUDA's is never unloaded.
  [[nodiscard]] Code load(const std::vector<halation_view>& inputs,
                          const LoadOptions& options = {}) const;
  // NAME.h and libNAME.a, for every layout, and the licences of what they hold.
  void write_library(const LibraryOptions& options) const;

  // Lines of a .schedule file that are worth timing on that device, the most promising first, and
  // the pipeline with one of them.
  [[nodiscard]] std::vector<std::string> choices(halation_device device) const;
  [[nodiscard]] Pipeline with_choice(const std::string& line) const;
  // Its .schedule file. The comments and blank lines of an `earlier` one are kept.
  [[nodiscard]] std::string schedule_text(std::string_view earlier = "") const;

 private:
  struct Loaded;

  explicit Pipeline(Program program);
  [[nodiscard]] Code outline() const;

  std::shared_ptr<const Program> program_;
  std::shared_ptr<Loaded> loaded_;
  Signature signature_;
};

// A pipeline for chunks that each come with a halo, which is dropped from their results.
//
// A reduction over a cut axis is a total. One pass has each chunk's share of it as an output, and
// later ones have the combined shares as an input of the same name. Each pass has four more params
// for each cut axis: AXIS.first and AXIS.end, between which the chunk's own elements lie;
// AXIS.offset, the place of its index 0 in the whole; and AXIS.extent, the whole's.
struct Chunks {
  struct Cut {
    int axis;
    int64_t halo;
    bool
        wraps;  // whether the halo at an end of the array is the other end. Otherwise there is none
  };
  struct Total {
    std::string name;
    std::string op;         // sum, prod, min or max. Integers wrap at 64 bits, and NaN wins
    std::vector<int> axes;  // the cut ones that it combines over
  };

  std::vector<Cut> cuts;
  std::vector<Total> totals;
  std::vector<Pipeline> passes;
};

}  // namespace halation::compiler
