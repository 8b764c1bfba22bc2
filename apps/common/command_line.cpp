#include "apps/common/command_line.h"

#include <iostream>

#include "apps/io/csv.h"

namespace halation::apps {
namespace {

void add_common_flags(CLI::App& app, Job::Flags& flags, io::Domain domain) {
  std::vector<std::pair<std::string, std::optional<halation_type>>> types;
  for (const halation_type type : io::file_types(domain)) {
    types.emplace_back(halation_type_name(type), type);
  }
  add_text(app, "-o,--output", flags.output, "A .png, .npy or .csv file. Without it, prints CSV");
  add_choice(app, "--type", flags.type, types, "The result's type; integers round and saturate");
  add_execution_flags(app, flags);
}

template <class Number>
CLI::Option* add_parsed(CLI::App& app, const std::string& flag, Number& value,
                        const std::string& help, std::optional<Number> (*parse)(std::string_view)) {
  const auto read = [flag, parse, &value](const std::string& text) {
    const std::optional<Number> number = parse(text);
    if (!number) fail<UsageError>(flag, ": ", io::excerpt(text), " is not a number");
    value = *number;
  };
  return app.add_option_function<std::string>(flag, read, help)->type_name("NUMBER");
}

}  // namespace

int parse_and_run(const char* name, int argc, char** argv,
                  const std::function<void(CLI::App&)>& declare,
                  const std::function<int()>& run) noexcept {
  const auto report = [&](const char* message, int status) {
    std::cerr << name << ": " << message << '\n';
    return status;
  };
  try {
    CLI::App app("", name);
    declare(app);
    app.set_version_flag("--version", app.get_name() + " " + halation_version());
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& help_or_version) {
      return app.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      fail<UsageError>(error.what(), "; see --help");
    }
    return run();
  } catch (const UsageError& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report("there is not enough memory", 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

int parse_and_run(const char* name, int argc, char** argv,
                  const std::function<void(CLI::App&)>& declare,
                  const std::function<void(Job&)>& run, io::Domain domain) noexcept {
  Job::Flags flags;
  const auto declare_all = [&](CLI::App& app) {
    declare(app);
    add_common_flags(app, flags, domain);
  };
  return parse_and_run(name, argc, argv, declare_all, [&] {
    Job job(flags);
    run(job);
    return 0;
  });
}

void add_execution_flags(CLI::App& app, Job::Flags& flags) {
  add_choice(app, "--device", flags.device,
             {{"auto", HALATION_DEVICE_DEFAULT}, {"cpu", HALATION_CPU}, {"cuda", HALATION_CUDA}},
             "auto, the default, takes the GPU only where that is faster");
  app.add_option("--threads", flags.threads, "CPU threads; by default, all that this process has")
      ->type_name("N")
      ->check(CLI::Range(1, HALATION_MAX_THREADS));
  app.add_flag("--time", flags.time, "Print the time of each step on standard error");
}

CLI::Option* add_text(CLI::App& app, const std::string& flag, std::string& value,
                      const std::string& help, const std::string& placeholder) {
  return app.add_option(flag, value, help)
      ->type_name(placeholder)
      ->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
}

CLI::Option* add_number(CLI::App& app, const std::string& flag, double& value,
                        const std::string& help) {
  return add_parsed(app, flag, value, help, io::parse_number<double>);
}

CLI::Option* add_number(CLI::App& app, const std::string& flag, std::complex<double>& value,
                        const std::string& help) {
  return add_parsed(app, flag, value, help, io::parse_complex);
}

std::vector<int> parse_integers(const std::string& flag, const std::string& list) {
  std::vector<int> numbers;
  std::istringstream items(list + ',');
  for (std::string item; std::getline(items, item, ',');) {
    const auto number = io::parse_number<int>(io::trimmed(item));
    if (!number) fail<UsageError>(flag, ": ", io::excerpt(item), " is not a whole number");
    numbers.push_back(*number);
  }
  return numbers;
}

void add_layout(CLI::App& app, Layout& layout) {
  add_choice(
      app, "--layout", layout,
      {{"hwc", Layout::hwc}, {"chw", Layout::chw}, {"nhwc", Layout::nhwc}, {"nchw", Layout::nchw}},
      "The order of the input's axes; by default, channels are last");
}

void check_layout(Layout layout, const Array& array) {
  if (layout == Layout::unstated || (layout == Layout::hwc && array.format == Format::png)) return;
  if (array.format == Format::png) fail("--layout: an image file is always hwc");
  const int rank = layout == Layout::hwc || layout == Layout::chw ? 3 : 4;
  if (array.rank != rank) {
    fail("--layout names ", rank, " axes, and the input has shape ",
         io::shape_text(array.extents()));
  }
}

}  // namespace halation::apps
