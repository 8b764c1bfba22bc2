// Work in other processes: the system's tools, and Halide, which may abort.
#pragma once

#include "compiler/driver/files.h"
#include "halation/compiler.hpp"

namespace halation::compiler {

// A process failed. The message is what it printed.
struct ProcessFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A program and its arguments. No shell reads them.
using Command = std::vector<std::string>;

// Throws Stopped.
void require_time(const Limits& limits);

// The commands run side by side. Whatever still runs when this throws is killed.
void run_in_subprocesses(const std::vector<Command>& commands, const TemporaryDirectory& folder,
                         const Limits& limits);

}  // namespace halation::compiler
