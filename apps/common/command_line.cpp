#include "apps/common/command_line.h"

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>

#include "apps/io/csv_dialect.h"
#include "apps/io/number_text.h"

namespace halation::apps {
namespace {

constexpr const char* reading = "Reading";
constexpr const char* writing = "Writing";
constexpr const char* running = "Running";

std::string refuse_empty(const std::string& text) {
  return text.empty() ? "it is empty" : "";
}

// Such as 500M or 1.5G.
uint64_t parse_size(const std::string& text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const double number = io::parse_number<double>(text.substr(0, digits)).value_or(0);
  double unit = 1;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    for (const char* suffix : {"", "b", "ib"}) {
      if (number * unit < 1 || !io::equal_in_any_case(text.substr(digits), prefix + suffix))
        continue;
      return static_cast<uint64_t>(std::min(number * unit, 0x1p62));
    }
    unit *= 1024;
  }
  fail<UsageError>("--max-bytes: ", io::excerpt(text), " is not a size such as 500M or 8G");
}

template <class Number>
Flag add_parsed(CLI::App& app, const std::string& flag, Number& value, const std::string& help,
                std::optional<Number> (*parse)(std::string_view)) {
  const auto read = [flag, parse, &value](const std::string& text) {
    const std::optional<Number> number = parse(text);
    if (!number) fail<UsageError>(flag, ": ", io::excerpt(text), " is not a number");
    value = *number;
  };
  return {app.add_option_function<std::string>(flag, read, help)->type_name("NUMBER")};
}

// In the order that CLI11 wants. It would take a folder called [2024] for a list that holds 2024.
std::vector<std::string> reversed_arguments(int argc, char** argv) {
  std::vector<std::string> words;
  for (int index = argc - 1; index > 0; --index) {
    const std::string word = argv[index];
    std::error_code unreadable;
    const bool looks_like_list = word.starts_with('[') && word.ends_with(']');
    words.push_back(looks_like_list && std::filesystem::exists(word, unreadable) ? "./" + word
                                                                                 : word);
  }
  return words;
}

}  // namespace

void Flag::required() const {
  option->required();
}

void Flag::needs(Flag other) const {
  option->needs(other.option);
}

void Flag::excludes(Flag other) const {
  option->excludes(other.option);
}

void Flag::check(const std::function<std::string(const std::string&)>& complaint) const {
  option->check(complaint);
}

void Flag::split_at_commas() const {
  option->delimiter(',');
}

void describe(CLI::App& app, const std::string& description, const std::string& examples) {
  app.description(description)->footer(examples);
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help,
                      const std::function<void()>& choose) {
  app.require_subcommand(1);
  return *app.add_subcommand(name, help)->callback(choose);
}

Flag add_switch(CLI::App& app, const std::string& flag, bool& value, const std::string& help) {
  return {app.add_flag(flag, value, help)};
}

Flag add_value(CLI::App& app, const std::string& flag, const Reader& read, const std::string& help,
               const std::string& placeholder) {
  return {app.add_option_function<std::string>(flag, read, help)->type_name(placeholder)};
}

Flag add_values(CLI::App& app, const std::string& flag, const Reader& read, const std::string& help,
                const std::string& placeholder) {
  const auto read_all = [read](const std::vector<std::string>& texts) {
    std::ranges::for_each(texts, read);
  };
  return {app.add_option_function<std::vector<std::string>>(flag, read_all, help)
              ->type_name(placeholder)
              ->allow_extra_args(false)};
}

Flag add_whole_number(CLI::App& app, const std::string& flag, int least, int most,
                      const std::function<void(int)>& set, const std::string& help) {
  const auto read = [=](const std::string& text) {
    const int number = io::parse_number<int>(text).value_or(least - 1);
    if (number < least || number > most) {
      fail<UsageError>(flag, ": ", io::excerpt(text), " is not a whole number from ", least,
                       most == INT32_MAX ? " up" : " to " + std::to_string(most));
    }
    set(number);
  };
  return add_value(app, flag, read, help, "N");
}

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
      app.parse(reversed_arguments(argc, argv));
    } catch (const CLI::Success& help_or_version) {
      return app.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      fail<UsageError>(error.what(), "; see --help");
    }
    return run();
  } catch (const UsageError& error) {
    return report(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return report(io::out_of_memory, 1);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

int parse_and_run(const char* name, int argc, char** argv,
                  const std::function<void(CLI::App&)>& declare,
                  const std::function<void(Batch&)>& run, Results results) noexcept {
  Flags flags;
  std::optional<Format> usual;
  if (results != Results::like_inputs)
    usual = results == Results::counts ? Format::csv : Format::npy;
  if (results == Results::products) flags.reading.domain = io::Domain::complex;
  const auto declare_all = [&](CLI::App& app) {
    declare(app);
    CLI::Option* output =
        add_text(app, "-o,--output", flags.output,
                 "The result's file, or - for standard output. Without it, prints CSV")
            .option;
    add_output_flags(app, flags);
    output->group(writing)->excludes("--out-dir");
    add_result_flags(app, flags, results);
    add_input_flags(app, flags);
  };
  return parse_and_run(name, argc, argv, declare_all, [&] {
    Batch batch(name, flags, usual);
    run(batch);
    return 0;
  });
}

void add_result_flags(CLI::App& app, Flags& flags, Results results) {
  std::vector<std::pair<std::string, std::optional<halation_type>>> types;
  for (const halation_type type : io::file_types(flags.reading.domain)) {
    types.emplace_back(halation_type_name(type), type);
  }
  add_choice(app, "--type", flags.type, types, "The result's type; integers round and saturate")
      .option->group(writing);
  if (results == Results::counts) return;
  app.add_flag("--normalize", flags.normalize,
               "Scale the result's range to that of --type, which is then u8 by default")
      ->group(writing);
  app.add_option_function<std::string>(
         "--channels",
         [&flags](const std::string& list) { flags.channels = parse_integers("--channels", list); },
         "Write only these channels, such as 0,1,2")
      ->type_name("LIST")
      ->group(writing);
  app.add_option_function<std::string>(
         "--background",
         [&flags](const std::string& text) {
           flags.background = io::parse_number<double>(text);
           if (!flags.background)
             fail<UsageError>("--background: ", io::excerpt(text), " is not a number");
         },
         "Lay a result that has alpha on this grey")
      ->type_name("NUMBER")
      ->group(writing);
}

void add_nan_rule(CLI::App& app, std::optional<halation_nan_rule>& rule) {
  add_choice(app, "--nan", rule,
             {{"propagate", HALATION_NAN_PROPAGATE}, {"skip", HALATION_NAN_SKIP}},
             "By default NaN propagates, and a map's nodata is skipped");
}

void add_input_flags(CLI::App& app, Flags& flags) {
  io::ReadOptions& options = flags.reading;
  add_whole_number(
      app, "--page", 0, INT32_MAX, [&options](int page) { options.page = page; },
      "Read this page of a TIFF or frame of a PNG, counted from 0; by default, all")
      .option->group(reading);
  add_whole_number(
      app, "--series", 0, INT32_MAX, [&options](int series) { options.series = series; },
      "Read this image of an OME-TIFF that has several, counted from 0")
      .option->group(reading);
  app.add_flag("--palette-indices", options.palette_indices,
               "Read a palette's indices, and not its colours")
      ->group(reading);
  app.add_flag("--plain-nodata", options.plain_nodata, "Treat a map's nodata value as any other")
      ->group(reading);
  add_choice(app, "--empty-rows", options.empty_rows,
             {{"skip", io::EmptyRows::skip}, {"nan", io::EmptyRows::nan}},
             "What a row of CSV with only separators stands for")
      .option->group(reading);
  add_choice(app, "--header", options.has_header, {{"yes", true}, {"no", false}},
             "Whether a first row of numbers in CSV is a header")
      .option->group(reading);
  app.add_flag("--plain-alpha", options.plain_alpha, "Treat alpha as one more channel")
      ->group(reading);
  app.add_flag("--decimal-comma", options.decimal_comma, "Every comma in CSV is a decimal mark")
      ->group(reading);
  app.add_option_function<std::string>(
         "--max-bytes",
         [&options](const std::string& text) { options.max_bytes = parse_size(text); },
         "The most memory that a decoded input may take; by default, 3G")
      ->type_name("SIZE")
      ->group(reading);

  add_choice(app, "--device", flags.device,
             {{"auto", HALATION_DEVICE_DEFAULT}, {"cpu", HALATION_CPU}, {"cuda", HALATION_CUDA}},
             "auto, the default, takes the GPU only where that is faster")
      .option->group(running);
  add_whole_number(
      app, "--threads", 1, HALATION_MAX_THREADS, [&flags](int count) { flags.threads = count; },
      "CPU threads; by default, all that this process has")
      .option->group(running);
  app.add_flag("--time", flags.time, "Print the time of each step on standard error")
      ->group(running);
}

void add_output_flags(CLI::App& app, Flags& flags) {
  add_text(app, "--out-dir", flags.out_dir, "Write each input's result here, under its name", "DIR")
      .option->group(writing);
  std::vector<std::pair<std::string, std::optional<Format>>> formats;
  formats.reserve(io::extensions.size());
  for (const auto& [word, format] : io::extensions) formats.emplace_back(word, format);
  add_choice(app, "--format", flags.format, formats, "For --out-dir and standard output")
      .option->group(writing);
  io::WriteOptions& options = flags.writing;
  add_whole_number(
      app, "--quality", 1, 100, [&options](int quality) { options.quality = quality; },
      "Of JPEG, from 1 to 100; by default that of a JPEG input, or else 90")
      .option->group(writing);
  add_whole_number(
      app, "--compression", 0, 9, [&options](int level) { options.compression = level; },
      "Deflate's level, from 0 to 9. By default, PNG is quick and TIFF is compressed if its input "
      "was")
      .option->group(writing);
  app.add_option_function<std::string>(
         "--metadata",
         [&flags](const std::string& word) {
           flags.reading.reads_notes = word == "all";
           flags.writing.has_metadata = word == "all";
         },
         "all also copies EXIF, XMP and text. By default, only what gives the pixels their meaning")
      ->check(CLI::IsMember({"all", "none"}).description(""))
      ->type_name("all|none")
      ->group(writing);
  add_whole_number(
      app, "--jobs", 1, HALATION_MAX_THREADS, [&flags](int count) { flags.jobs = count; },
      "Work on so many inputs at once, whatever memory that takes")
      .option->group(running);
}

Flag add_inputs(CLI::App& app, const std::string& flag, std::vector<std::string>& paths,
                const std::string& help) {
  return {app.add_option(flag, paths, help)->type_name("FILE")->check(refuse_empty)};
}

Flag add_text(CLI::App& app, const std::string& flag, std::string& value, const std::string& help,
              const std::string& placeholder) {
  return {app.add_option(flag, value, help)->type_name(placeholder)->check(refuse_empty)};
}

Flag add_number(CLI::App& app, const std::string& flag, double& value, const std::string& help) {
  return add_parsed(app, flag, value, help, io::parse_number<double>);
}

Flag add_number(CLI::App& app, const std::string& flag, std::complex<double>& value,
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
  if (layout == Layout::unstated) return;
  const bool is_batch = layout == Layout::nhwc || layout == Layout::nchw;
  const bool has_rank = is_batch ? array.rank >= 4 : array.rank == 3;
  if (!array.picture) {
    if (has_rank) return;
    fail("--layout names ", is_batch ? 4 : 3, " axes, and the input has shape ",
         io::shape_text(array.extents()));
  }
  const std::string& axes = array.picture->axes;
  const bool is_planar = axes.ends_with("SYX");
  if (is_channels_first(layout) ? has_rank && axes.ends_with("YX")
                                : is_batch == array.has_pages() && !is_planar)
    return;
  fail("--layout: the image file says that its axes are ", axes);
}

}  // namespace halation::apps
