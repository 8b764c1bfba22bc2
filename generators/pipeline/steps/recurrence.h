// A recurrence along lines. Those are the kernel's planes, from launch.z on.
#pragma once

#include "generators/pipeline/tile.h"

namespace halation::generators::pipeline {

// Its updates take the first steps, which may read before the start; then whole runs of steps; and
// then the rest. Each is over a run's steps; a group's lines and the runs, in either order; and the
// groups.
struct Lines {
  Halide::Func output;
  struct Loops {
    Halide::RVar step, line, group;
  };
  std::array<Loops, 3> parts;
};

// With `take_turns`, a group's lines each take one run before any takes the next.
Lines along_lines(const Kernel& kernel, int group_lines, int run_steps, bool take_turns);

}  // namespace halation::generators::pipeline
