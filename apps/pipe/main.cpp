// halation-pipe: checks, explains, runs, tunes and compiles a pipeline.
#include <iostream>

#include "apps/common/command_line.h"
#include "apps/pipe/request.h"
#include "compiler/driver/header_text.h"
#include "compiler/planner/explain.h"

namespace halation::apps {
namespace {

void add_assignments(CLI::App& app, const std::string& flag, Assignments& assignments,
                     const std::string& form, const std::string& help) {
  const auto take = [=, &assignments](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const size_t sign = text.find('=');
      if (sign == std::string::npos || sign == 0 || sign + 1 == text.size()) {
        fail<UsageError>(flag, ": ", io::excerpt(text), " is not of the form ", form);
      }
      assignments.emplace_back(text.substr(0, sign), text.substr(sign + 1));
    }
  };
  app.add_option_function<std::vector<std::string>>(flag, take, help)
      ->type_name(form)
      ->allow_extra_args(false);
}

void print(const std::string& text) {
  if (!(std::cout << text << std::flush)) fail("standard output cannot be written");
}

void check_pipeline(const PipeRequest& request, Batch& /*batch*/) {
  const compiler::Program program = read_program(request);
  for (const compiler::Layout& layout : library_layouts(program.graph))
    static_cast<void>(program.plan(layout));
  print(describe_types(program.graph));
}

void explain_pipeline(const PipeRequest& request, Batch& /*batch*/) {
  const compiler::Program program = read_program(request);
  print(describe_types(program.graph) + '\n' +
        describe_plan(program.plan(library_layouts(program.graph).front())));
}

void compile_pipeline(const PipeRequest& request, Batch& /*batch*/) {
  const std::string name =
      request.name.empty()
          ? compiler::identifier(std::filesystem::path(request.source).stem().string())
          : request.name;
  compiler::LibraryOptions options{name, request.out_dir.empty() ? "." : request.out_dir};
  if (!request.isas.empty()) {
    std::erase_if(options.isas,
                  [&](compiler::Isa isa) { return std::ranges::count(request.isas, isa) == 0; });
  }
  if (options.isas.empty()) fail("--isa: this Halation was built without those");
  options.with_runtime = !request.without_runtime;
  options.listings = request.listings;
  write_library(read_program(request), options);
}

class Commands {
 public:
  void declare(CLI::App& app) {
    app.description("Compiles a pipeline of your own formulas into fused kernels, and runs it.");
    app.footer("Example: halation-pipe run edges.pipe --in photo=photo.png --out edges=edges.png");
    app.require_subcommand(1);
    add(app, "check", "Print the types, or the first error, without compiling", check_pipeline);
    add(app, "explain", "Print the plan: what is fused, its reach, and the bytes moved",
        explain_pipeline);

    CLI::App& run =
        add(app, "run", "Run on files; what is compiled is kept for the next time", run_pipeline);
    add_operands(run);
    add_assignments(run, "--out", request_.outputs, "NAME=FILE",
                    "Write an output as .png, .jpg, .tif, .npy or .csv, or to - as CSV");
    add_output_flags(run, flags_);
    add_result_flags(run, flags_, Results::like_inputs);
    run.add_option("--steps", request_.steps, "Run so many times")
        ->type_name("N")
        ->check(CLI::Range(1, INT32_MAX));
    add_assignments(run, "--feed", request_.feeds, "OUTPUT=INPUT",
                    "Make an output the next step's input");

    CLI::App& tune =
        add(app, "tune", "Time other plans, and write the best as a .schedule file", tune_pipeline);
    add_operands(tune);
    tune.add_option("--seconds", request_.seconds, "Stop after so long; 60 by default")
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000));

    CLI::App& compile = add(app, "compile", "Write NAME.h and libNAME.a", compile_pipeline);
    add_text(compile, "--out-dir", request_.out_dir, "Where they go; by default, here", "DIR");
    add_text(compile, "--name", request_.name, "By default, the source's own", "NAME")
        ->check([](const std::string& name) {
          return compiler::identifier(name) == name
                     ? ""
                     : "it must be a letter, and then letters, digits and underscores";
        });
    std::map<std::string, compiler::Isa> isas;
    for (int isa = 0; const char* name : detail::isa_names)
      isas[name] = static_cast<compiler::Isa>(isa++);
    compile
        .add_option_function<std::vector<std::string>>(
            "--isa",
            [this, isas](const std::vector<std::string>& names) {
              for (const std::string& name : names) request_.isas.push_back(isas.at(name));
            },
            "Compile for these alone")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(isas));
    compile.add_flag("--no-runtime", request_.without_runtime,
                     "Leave out what Halation::pipeline has");
    compile.add_flag("--listings", request_.listings,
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
    CLI::App& own = *app.add_subcommand(name, help);
    own.callback([this, command] { command_ = command; });
    add_text(own, "source", request_.source, "A .pipe file")->required();
    add_text(own, "--schedule", request_.schedule,
             "By default, the .schedule file beside the source, if any");
    return own;
  }

  void add_operands(CLI::App& command) {
    add_assignments(command, "--in", request_.inputs, "NAME=FILE",
                    "An input's file, or a pattern in quotes");
    add_assignments(command, "--set", request_.params, "NAME=NUMBER", "A param's value");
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
