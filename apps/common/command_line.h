// The flags that the apps share, and how a failure ends the program.
#pragma once

#include <algorithm>
#include <complex>

#include "apps/common/batch.h"

// CLI11 takes longer to compile than any app, so only command_line.cpp includes it.
namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace halation::apps {

// A flag that has been added, for what else is to be said of it.
struct Flag {
  void required() const;
  void needs(Flag other) const;
  void excludes(Flag other) const;
  // The function returns what is wrong with a value, or nothing.
  void check(const std::function<std::string(const std::string&)>& complaint) const;
  // Its values are a list with commas.
  void split_at_commas() const;

  CLI::Option* option;
};

void describe(CLI::App& app, const std::string& description, const std::string& examples);
// One of the commands of which a run names exactly one.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help,
                      const std::function<void()>& choose);

Flag add_switch(CLI::App& app, const std::string& flag, bool& value, const std::string& help);
using Reader = std::function<void(const std::string&)>;
Flag add_value(CLI::App& app, const std::string& flag, const Reader& read, const std::string& help,
               const std::string& placeholder);
// The same for a flag that may be given many times.
Flag add_values(CLI::App& app, const std::string& flag, const Reader& read, const std::string& help,
                const std::string& placeholder);
Flag add_whole_number(CLI::App& app, const std::string& flag, int least, int most,
                      const std::function<void(int)>& set, const std::string& help);

// The exit status: 0, 1 for a failure, or 2 for wrong usage.
int parse_and_run(const char* name, int argc, char** argv,
                  const std::function<void(CLI::App&)>& declare,
                  const std::function<int()>& run) noexcept;

// What an app makes of each input, which decides its flags and the format that goes unsaid.
enum class Results { like_inputs, products, counts };

// The same, with the flags of an app that has one result for each input.
int parse_and_run(const char* name, int argc, char** argv,
                  const std::function<void(CLI::App&)>& declare,
                  const std::function<void(Batch&)>& run, Results results) noexcept;

// How files are read, and where the work runs.
void add_input_flags(CLI::App& app, Flags& flags);
// --out-dir, and how files are written.
void add_output_flags(CLI::App& app, Flags& flags);
// --type, and for any but counts the flags that make a picture of a result.
void add_result_flags(CLI::App& app, Flags& flags, Results results);
// It stays empty where the flag is absent.
void add_nan_rule(CLI::App& app, std::optional<halation_nan_rule>& rule);

// `declare` binds an app's own flags to a Request, and `run` acts on it.
template <class Request>
int run_app(const char* name, int argc, char** argv, void (*declare)(CLI::App&, Request&),
            void (*run)(const Request&, Batch&), Results results) noexcept {
  Request request;
  return parse_and_run(
      name, argc, argv, [&](CLI::App& app) { declare(app, request); },
      [&](Batch& batch) { run(request, batch); }, results);
}

inline constexpr const char* any_inputs =
    "PNG, JPEG, TIFF, .npy or CSV, or - for standard input. With --out-dir, many files or folders";

// One file, or with --out-dir many files and folders.
Flag add_inputs(CLI::App& app, const std::string& flag, std::vector<std::string>& paths,
                const std::string& help);

// A flag whose value stays empty only where the flag is absent.
Flag add_text(CLI::App& app, const std::string& flag, std::string& value, const std::string& help,
              const std::string& placeholder = "FILE");

// A flag that takes one of some words.
template <class Value>
Flag add_choice(CLI::App& app, const std::string& flag, Value& value,
                const std::vector<std::pair<std::string, Value>>& choices,
                const std::string& help) {
  std::string words;
  for (const auto& choice : choices) words += (words.empty() ? "" : "|") + choice.first;
  const auto choose = [=, &value](const std::string& word) {
    const auto found = std::ranges::find(choices, word, &std::pair<std::string, Value>::first);
    if (found == choices.end()) {
      fail<UsageError>(flag, ": ", io::excerpt(word), " is not one of ", words);
    }
    value = found->second;
  };
  return add_value(app, flag, choose, help, words);
}

// A flag that takes a number. CLI11's own reading takes 010 as octal, and rounds floats twice.
Flag add_number(CLI::App& app, const std::string& flag, double& value, const std::string& help);
Flag add_number(CLI::App& app, const std::string& flag, std::complex<double>& value,
                const std::string& help);

// The whole numbers of a flag's list, such as 1,2.
std::vector<int> parse_integers(const std::string& flag, const std::string& list);

void add_layout(CLI::App& app, Layout& layout);

}  // namespace halation::apps
