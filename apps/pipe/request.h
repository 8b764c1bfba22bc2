// What the command line asks of halation-pipe, and its commands.
#pragma once

#include "apps/common/batch.h"
#include "compiler/driver/cache.h"

namespace halation::apps {

// Each is a flag's NAME=VALUE.
using Assignments = std::vector<std::pair<std::string, std::string>>;

struct PipeRequest {
  std::string source, schedule, out_dir, name;
  Assignments inputs, outputs, params, feeds;
  int64_t steps = 0;  // 0 where the flag is absent
  double seconds = 60;
  std::vector<compiler::Isa> isas;
  bool without_runtime = false, listings = false;
};

// The flag's file, or the one beside the source, which need not exist.
std::filesystem::path schedule_path(const PipeRequest& request);
compiler::Program read_program(const PipeRequest& request);

void run_pipeline(const PipeRequest& request, Batch& batch);
void tune_pipeline(const PipeRequest& request, Batch& batch);

}  // namespace halation::apps
