#include "compiler/planner/schedule_file.h"

#include <algorithm>
#include <charconv>
#include <iterator>
#include <sstream>

#include "compiler/syntax/lexer.h"
#include "contract/pipeline.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

constexpr int format_version = 1;

int number(Tokens& tokens, const std::string& what, int most, int multiple = 1) {
  const Token& token = tokens.expect(Token::Form::number, "the number of " + what);
  const std::string_view text = token.text;
  int value = 0;
  const bool whole = std::from_chars(text.begin(), text.end(), value).ptr == text.end();
  if (!whole || value < 1 || value > most || value % multiple != 0) {
    reject(token.span, "these are ", text, ' ', what, "; give ",
           multiple > 1 ? text_of("a multiple of ", multiple, " up") : "from 1", " to ", most);
  }
  return value;
}

TileSize tile_size(Tokens& tokens, TileSize most, TileSize multiple) {
  const int columns = number(tokens, "columns", most.columns, multiple.columns);
  tokens.expect("by", "'by', as in 64 by 8");
  return {columns, number(tokens, "rows", most.rows, multiple.rows)};
}

void place_stage(Tokens& tokens, const Graph& graph, Schedule& schedule) {
  std::vector<std::string> stages;
  for (const Array& array : graph.arrays) {
    if (array.is<Map>() && !array.is_part) stages.push_back(array.name);
  }
  Token name = tokens.expect(Token::Form::name, "the name of a stage");
  // A callee's stage, as in blurred/rows.
  while (tokens.accept("/"))
    name.text += '/' + tokens.expect(Token::Form::name, "the name of a stage").text;
  name.span = tokens.since(name.span);
  if (std::ranges::count(stages, name.text) == 0) {
    reject(name.span, "the pipeline has no stage '", name.text, "'",
           suggestion(name.text, stages, "; remove this line, or tune again"));
  }
  const auto* const word = std::ranges::find(placement_names, tokens.peek().text);
  if (word == placement_names.end()) tokens.unexpected("inline, tile or store");
  tokens.take();
  schedule.stages[name.text] = static_cast<Placement>(word - placement_names.begin());
}

struct Line {
  std::string choice, value;
};

std::vector<Line> lines_of(const Schedule& schedule) {
  std::vector<Line> lines{{"version", std::to_string(format_version)}};
  if (!schedule.rewrites) lines.push_back({"rewrites", "off"});
  if (schedule.depth > 0) lines.push_back({"depth", std::to_string(schedule.depth)});
  for (const auto& [name, placement] : schedule.stages)
    lines.push_back({"stage " + name, placement_names[static_cast<int>(placement)]});
  for (const auto& [words, size] :
       {std::pair("cpu", schedule.cpu), std::pair("cuda registers", schedule.registers),
        std::pair("cuda shared", schedule.shared)}) {
    if (size.columns > 0) lines.push_back({words, text_of(size.columns, " by ", size.rows)});
  }
  return lines;
}

}  // namespace

Schedule parse_schedule(std::string_view text, const Graph& graph, Schedule schedule) {
  namespace sizes = contract::pipeline;
  Tokens tokens(text);
  if (tokens.accept("version")) {
    const Token& version = tokens.expect(Token::Form::number, "the version's number");
    if (version.text != std::to_string(format_version)) {
      reject(version.span, "this Halation reads schedules of version ", format_version,
             "; use a later one, or tune again");
    }
  }
  while (!tokens.at_end()) {
    if (tokens.accept("stage")) {
      place_stage(tokens, graph, schedule);
    } else if (tokens.accept("rewrites")) {
      tokens.expect("off", "'off'");
      schedule.rewrites = false;
    } else if (tokens.accept("depth")) {
      schedule.depth = number(tokens, "steps", 1 << 10);
    } else if (tokens.accept("cpu")) {
      schedule.cpu = tile_size(tokens, {1 << 16, 1 << 12}, {sizes::cpu_columns, 1});
    } else if (!tokens.accept("cuda")) {
      tokens.unexpected("stage, cpu or cuda, depth, or rewrites off");
    } else if (tokens.accept("registers")) {
      schedule.registers = tile_size(tokens, {16, 16}, {sizes::aligned_elements, 1});
    } else {
      tokens.expect("shared", "registers or shared");
      schedule.shared =
          tile_size(tokens, {128, 64},
                    {tuning::pipeline::cuda::threads_x, tuning::pipeline::cuda::threads_y});
    }
  }
  return schedule;
}

std::string schedule_text(const Schedule& schedule, std::string_view earlier) {
  if (earlier.starts_with("\xEF\xBB\xBF")) earlier.remove_prefix(3);
  std::vector<Line> unwritten = lines_of(schedule);
  std::string text;
  const auto write = [&](std::vector<Line>::iterator line) {
    text += line->choice + ' ' + line->value;
    unwritten.erase(line);
  };
  std::istringstream lines{std::string(earlier)};
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    const size_t mark = std::min(line.find('#'), line.size());
    const size_t comment = mark == 0 ? 0 : line.find_last_not_of(" \t", mark - 1) + 1;
    std::istringstream code(line.substr(0, mark));
    const std::string words =
        joined(std::vector(std::istream_iterator<std::string>(code), {}), " ") + ' ';
    const auto own = [&] {
      return std::ranges::find_if(
          unwritten, [&](const Line& known) { return words.starts_with(known.choice + ' '); });
    };
    // The version comes before any other choice.
    if (comment > 0 && !unwritten.empty() && unwritten[0].choice == "version" &&
        own() != unwritten.begin()) {
      write(unwritten.begin());
      text += '\n';
    }
    const bool is_kept = own() != unwritten.end();
    if (is_kept) write(own());
    if (is_kept || comment == 0 || mark < line.size())
      text += line.substr(is_kept || comment == 0 ? comment : mark) + '\n';
  }
  for (; !unwritten.empty(); text += '\n') write(unwritten.begin());
  return text;
}

}  // namespace halation::compiler
