// A Generator that has run, and what it declared. Halide keeps its Generators in Halide::Internal,
// so schedules/passes/instance.cpp defines these.
#pragma once

#include <Halide.h>

#include <filesystem>
#include <string>
#include <vector>

namespace halation::generators {

struct Argument {
  std::string name;  // one of an array, or of a Tuple, ends with its index
  Halide::Type type;
  bool is_buffer, is_output;
};

struct Instance {
  Halide::Pipeline pipeline;        // scheduled, but not lowered
  std::vector<Argument> arguments;  // in the order of the generated function's
  int max_registers;
};

// The words are the Generator's name, and then target=... and its parameters.
Instance instantiate(const std::vector<std::string>& words);

// Writes a row of the kernel table as STEM.o, and any PTX in it as STEM.ptx too.
void write_object(const std::filesystem::path& stem, const std::vector<std::string>& words);

int run_halide_command(int argc, char** argv);

}  // namespace halation::generators
