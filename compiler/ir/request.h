// What the driver asks of the program that has Halide: the kernels of a plan.
//
// A plan is pointers, so it does not travel. The request names the source and the choices, and the
// program plans them again. compiler/driver/request.cpp has both ends.
#pragma once

#include <filesystem>

#include "compiler/ir/plan.h"

namespace halation::compiler {

struct KernelRequest {
  size_t step;
  Variant variant;
  std::string target;
  std::filesystem::path stem;  // of its files. The last part is its function's name too
};

struct Request {
  Plan plan;
  std::vector<KernelRequest> kernels;
  int processes;  // that may compile them side by side
  bool listings;
};

// From the program's arguments.
Request read_request(const std::vector<std::string>& words);

}  // namespace halation::compiler
