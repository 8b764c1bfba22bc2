// halation-pipe: checks, explains, runs, tunes and compiles a pipeline.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <regex>
#include <sstream>

#include "apps/common/command_line.h"
#include "apps/io/number_text.h"
#include "apps/pipe/operands.h"
#include "apps/pipe/runner.h"
#include "apps/pipe/signals.h"

namespace halation::apps {
namespace {

void add_assignments(CLI::App& app, const std::string& flag, Assignments& assignments,
                     const std::string& form, const std::string& help) {
  const auto take = [=, &assignments](const std::string& text) {
    const size_t sign = text.find('=');
    if (sign == std::string::npos || sign == 0 || sign + 1 == text.size()) {
      fail<UsageError>(flag, ": ", io::excerpt(text), " is not of the form ", form);
    }
    assignments.emplace_back(text.substr(0, sign), text.substr(sign + 1));
  };
  add_values(app, flag, take, help, form);
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) fail("standard output cannot be written");
}

// Only a call gives a param its value.
void require_no_params(const Checked& checked) {
  param_values(checked, false);
  if (!checked.params.empty())
    fail<UsageError>("--set: ", checked.params[0].first, " is a param, which each call gives");
}

// As make reads it, and so CMake and Ninja.
void write_depfile(const std::string& path, const std::filesystem::path& target,
                   const std::filesystem::path& source, const std::vector<compiler::Source>& used) {
  const auto escaped = [](const std::filesystem::path& file) {
    const std::string text = std::filesystem::absolute(file);
    return std::regex_replace(std::regex_replace(text, std::regex("[ #:]"), "\\$&"),
                              std::regex("[$]"), "$$$$");
  };
  std::string text = escaped(target) + ": " + escaped(source);
  for (const compiler::Source& file : used) text += ' ' + escaped(file.path);
  io::about(path, [&] {
    io::TemporaryFile file(path);
    file.output().print(text + '\n');
    file.close();
    file.publish();
  });
}

// Each file opens with a line that says what it does.
void list_library(const PipeRequest& /*request*/, Batch& /*batch*/) {
  constexpr int name_width = 17;
  std::ostringstream lines;
  for (const std::filesystem::path& file : compiler::library_files()) {
    std::string summary;
    std::getline(std::ifstream(file).ignore(2), summary);
    lines << std::left << std::setw(name_width) << file.stem().string() << summary << '\n';
  }
  print(lines.str());
}

void check_pipeline(const PipeRequest& request, Batch& batch) {
  const Checked checked = read_pipeline(request, batch);
  require_no_params(checked);
  checked.pipeline.check();
  print(checked.pipeline.describe_types());
}

void explain_pipeline(const PipeRequest& request, Batch& batch) {
  const Checked checked = read_pipeline(request, batch);
  const std::vector<uint64_t> params = param_values(checked, false);
  print(checked.pipeline.describe_types() + '\n' +
        checked.pipeline.describe_plan(addresses_of(params).data()));
}

void compile_pipeline(const PipeRequest& request, Batch& batch) {
  const std::string name =
      request.name.empty()
          ? compiler::identifier(std::filesystem::path(request.source).stem().string())
          : request.name;
  const Checked checked = read_pipeline(request, batch);
  require_no_params(checked);
  const std::filesystem::path folder = request.out_dir.empty() ? "." : request.out_dir;
  const DeferredSignals signals;
  checked.pipeline.write_library({.name = name,
                                  .folder = folder,
                                  .isas = request.isas,
                                  .with_runtime = !request.without_runtime,
                                  .listings = request.listings,
                                  .limits = signals.limits()});
  if (!request.depfile.empty())
    write_depfile(request.depfile, folder / ("lib" + name + ".a"), source_path(request),
                  checked.used);
}

class Commands {
 public:
  void declare(CLI::App& app) {
    describe(app, "Compiles a pipeline of your own formulas into fused kernels, and runs it.",
             "Example: halation-pipe run edges.pipe --in photo=photo.png --out edges=edges.png");
    add_command(app, "list", "Print the library's pipelines, which run by name",
                [this] { command_ = list_library; });
    add(app, "check", "Print the types, or the first error, without compiling", check_pipeline);
    add(app, "explain", "Print the plan: its rewrites, what is fused, the halos and the work",
        explain_pipeline);

    CLI::App& run =
        add(app, "run", "Run on files; what is compiled is kept for the next time", run_pipeline);
    add_operands(run);
    add_assignments(run, "--out", request_.outputs, "NAME=FILE",
                    "Write an output as .png, .jpg, .tif, .npy or .csv, or to - as CSV");
    add_output_flags(run, flags_);
    add_result_flags(run, flags_, Results::like_inputs);
    add_whole_number(
        run, "--steps", 1, INT32_MAX, [this](int steps) { request_.steps = steps; },
        "Run so many times");
    add_whole_number(
        run, "--repeat", 1, INT32_MAX, [this](int times) { request_.repeat = times; },
        "Compute the same so many times; --time then gives the fastest");
    add_assignments(run, "--feed", request_.feeds, "NAME=INPUT",
                    "Make an output, or another input, the next step's input");
    add_text(run, "--until", request_.until, "Stop after the first step in which this holds",
             "TEST");
    add_whole_number(
        run, "--every", 1, INT32_MAX, [this](int steps) { request_.every = steps; },
        "Write the outputs as frames, and print the numbers, after every so many steps");

    CLI::App& tune =
        add(app, "tune", "Time other plans, and write the best as a .schedule file", tune_pipeline);
    add_operands(tune);
    add_number(tune, "--seconds", request_.seconds, "Stop after so long; 60 by default")
        .check([](const std::string& text) {
          const double seconds = io::parse_number<double>(text).value_or(0);
          return seconds >= 1 && seconds <= 1e6 ? "" : "give 1 to 1000000";
        });

    CLI::App& compile = add(app, "compile", "Write NAME.h and libNAME.a", compile_pipeline);
    add_text(compile, "--out-dir", request_.out_dir, "Where they go; by default, here", "DIR");
    add_text(compile, "--name", request_.name, "By default, the source's own", "NAME")
        .check([](const std::string& name) {
          return compiler::identifier(name) == name
                     ? ""
                     : "it must be a letter, and then letters, digits and underscores";
        });
    const auto add_isa = [this](const std::string& name) {
      if (std::ranges::count(std::array{"baseline", "avx2", "avx512", "cuda"}, name) == 0) {
        fail<UsageError>("--isa: ", io::excerpt(name), " is not one of baseline|avx2|avx512|cuda");
      }
      request_.isas.push_back(name);
    };
    add_values(compile, "--isa", add_isa, "Compile for these alone", "baseline|avx2|avx512|cuda")
        .split_at_commas();
    add_text(compile, "--depfile", request_.depfile, "Write the files that it uses, for a build");
    add_switch(compile, "--no-runtime", request_.without_runtime,
               "Leave out what Halation::pipeline has");
    add_switch(compile, "--listings", request_.listings,
               "Also write each kernel's statement, and assembly or PTX");
  }

  int run() {
    try {
      io::remove_temporary_files_on_signals();
      Batch batch("halation-pipe", flags_, std::nullopt);
      command_(request_, batch);
      return 0;
    } catch (const compiler::SourceError& error) {
      // It starts with its place, which editors look for.
      std::cerr << error.what() << '\n';
      return 1;
    }
  }

 private:
  using Command = void (*)(const PipeRequest&, Batch&);

  CLI::App& add(CLI::App& app, const std::string& name, const std::string& help, Command command) {
    CLI::App& own = add_command(app, name, help, [this, command] { command_ = command; });
    add_text(own, "source", request_.source, "A .pipe file, or a name that 'list' prints")
        .required();
    add_text(own, "--schedule", request_.schedule,
             "By default, the .schedule file beside the source, if any");
    add_assignments(own, "--set", request_.numbers, "NAME=NUMBER", "A param's or a const's value");
    add_values(
        own, "--input",
        [this](const std::string& text) { request_.declared_inputs += "input " + text + '\n'; },
        "Declare an input that has no type, or has ...", "'NAME[AXES]: TYPE'");
    return own;
  }

  void add_operands(CLI::App& command) {
    add_assignments(command, "--in", request_.inputs, "NAME=FILE",
                    "An input's file, or a pattern in quotes");
    add_input_flags(command, flags_);
  }

  PipeRequest request_;
  Flags flags_;
  Command command_ = nullptr;
};

}  // namespace
}  // namespace halation::apps

int main(int argc, char** argv) {
  halation::apps::Commands commands;
  return halation::apps::parse_and_run(
      "halation-pipe", argc, argv, [&](CLI::App& app) { commands.declare(app); },
      [&] { return commands.run(); });
}
