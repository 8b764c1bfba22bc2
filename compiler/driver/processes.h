// Work in other processes: the system's tools, and Halide, which may abort.
#pragma once

#include "compiler/driver/files.h"
#include "compiler/driver/signals.h"
#include "halation/compiler.hpp"

namespace halation::compiler {

// A process failed. The message is what it printed.
struct ProcessFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A program and its arguments. No shell reads them.
using Command = std::vector<std::string>;
// Commands that run one after another.
using Task = std::vector<Command>;

// Where such processes keep their files. Nothing is left of it, even after Ctrl-C.
struct WorkFolder : DeferredSignals, TemporaryDirectory {
  using TemporaryDirectory::TemporaryDirectory;
};

// The tasks run side by side. Whatever still runs when this throws is killed.
void run_in_subprocesses(const std::vector<Task>& tasks, const WorkFolder& folder,
                         const Limits& limits);

}  // namespace halation::compiler
