// What the command line asks of halation-pipe, and its commands.
#pragma once

#include <map>

#include "apps/common/batch.h"
#include "halation/compiler.hpp"

namespace halation::apps {

using compiler::Signature;

inline bool is_integer(int type) {
  return type >= HALATION_U8 && type <= HALATION_I64;
}

// Each item's text, with `between` them.
template <class Items, class Show>
std::string listed(const Items& items, const std::string& between, const Show& show) {
  std::string text;
  for (const auto& item : items) text += between + show(item);
  return text.erase(0, between.size());
}

// Each is a flag's NAME=VALUE.
using Assignments = std::vector<std::pair<std::string, std::string>>;

struct PipeRequest {
  std::string source, schedule, out_dir, name;
  std::string declared_inputs, depfile;
  Assignments inputs, outputs, numbers, feeds;
  std::string until;
  int64_t steps = 0, every = 0;  // 0 where the flag is absent
  int64_t repeat = 1;
  double seconds = 60;
  std::vector<std::string> isas;
  bool without_runtime = false, listings = false;
};

// The source is a file, or the name of one of the library's.
bool names_library(const PipeRequest& request);
std::filesystem::path source_path(const PipeRequest& request);
// The flag's file, or the one beside the source, which need not exist. The library's have none.
std::filesystem::path schedule_path(const PipeRequest& request);

struct Checked {
  compiler::Pipeline pipeline;
  Assignments params;  // those of --set that are no consts
  std::vector<compiler::Source> used;
  // By path, the files that gave open inputs their types. A pipe cannot be read twice.
  std::map<std::string, Array> samples;

  // The same source, with these declarations given too.
  std::function<compiler::Pipeline(const std::string&)> with_given;

  [[nodiscard]] Array read_input(Batch& batch, const std::string& path) const;
};

Checked read_pipeline(const PipeRequest& request, Batch& batch);

void run_pipeline(const PipeRequest& request, Batch& batch);
void tune_pipeline(const PipeRequest& request, Batch& batch);

}  // namespace halation::apps
