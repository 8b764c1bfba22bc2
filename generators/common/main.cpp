// The program of a family's generators.
//
//   PROGRAM table MANIFEST FAMILY STEM   writes the kernel table, STEM.h and STEM.cpp
//   PROGRAM object STEM KERNEL           writes its object, STEM.o
//   PROGRAM registers KERNEL             prints the cap on registers that its schedule sets
//   PROGRAM fingerprint KERNEL           prints all that its object depends on
//   PROGRAM ...                          is Halide's own command line
//
// KERNEL is a Generator's name, and then target=... and its parameters, as Halide takes them.
#include <fstream>
#include <iostream>

#include "contract/packed_text.h"
#include "generators/common/instance.h"
#include "generators/common/table.h"

namespace halation::generators {
namespace {

void print_fingerprint(const char* program, const Instance& instance) {
  std::vector<uint8_t> bytes;
  Halide::Pipeline pipeline = instance.pipeline;
  Halide::serialize_pipeline(pipeline, bytes);
  std::cout.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  std::cout << HALIDE_VERSION_MAJOR << HALIDE_VERSION_MINOR << HALIDE_VERSION_PATCH
            << instance.max_registers;
  for (const Argument& argument : instance.arguments) std::cout << argument.name << argument.type;
  // An object that holds its PTX in another form would not be read.
  std::cout << contract::packed_text("\t%r1, %r2;\t%r2, %r3;\t%r3, %r4;");
  // A lowering pass is code, which only the program itself describes.
  if (!pipeline.custom_lowering_passes().empty()) std::cout << std::ifstream(program).rdbuf();
}

int run(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string command = words.empty() ? "" : words[0];
  if (command == "table") {
    write_table(words.at(1), words.at(2), words.at(3));
  } else if (command == "object") {
    write_object(words.at(1), {words.begin() + 2, words.end()});
  } else if (command == "registers") {
    std::cout << instantiate({words.begin() + 1, words.end()}).max_registers << '\n';
  } else if (command == "fingerprint") {
    print_fingerprint(argv[0], instantiate({words.begin() + 1, words.end()}));
  } else {
    return run_halide_command(argc, argv);
  }
  return 0;
}

}  // namespace
}  // namespace halation::generators

int main(int argc, char** argv) try {
  return halation::generators::run(argc, argv);
} catch (const Halide::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
