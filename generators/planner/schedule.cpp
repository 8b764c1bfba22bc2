#include "generators/planner/schedule.h"

#include <algorithm>
#include <charconv>

#include "generators/language/lexer.h"
#include "runtime/pipeline/contract.h"

namespace halation::language {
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
    if (array.role == Array::Role::stage && !array.is_part) stages.push_back(array.name);
  }
  const Token& name = tokens.expect(Token::Form::name, "the name of a stage");
  if (std::ranges::count(stages, name.text) == 0) {
    reject(name.span, "the pipeline has no stage '", name.text, "'",
           suggestion(name.text, stages, "; remove this line, or tune again"));
  }
  const auto* const word = std::ranges::find(placement_names, tokens.peek().text);
  if (word == placement_names.end()) tokens.unexpected("inline, tile or store");
  tokens.take();
  schedule.stages[name.text] = static_cast<Placement>(word - placement_names.begin());
}

}  // namespace

Schedule parse_schedule(std::string_view text, const Graph& graph) {
  namespace sizes = contract::pipeline;
  Tokens tokens(text);
  Schedule schedule;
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
    } else if (tokens.accept("cpu")) {
      schedule.cpu = tile_size(tokens, {1 << 16, 1 << 12}, {sizes::cpu_columns, 1});
    } else if (!tokens.accept("cuda")) {
      tokens.unexpected("stage, cpu or cuda");
    } else if (tokens.accept("registers")) {
      schedule.registers = tile_size(tokens, {16, 16}, {sizes::aligned_elements, 1});
    } else {
      tokens.expect("shared", "registers or shared");
      schedule.shared = tile_size(tokens, {128, 64}, {sizes::threads_x, sizes::threads_y});
    }
  }
  return schedule;
}

std::string schedule_text(const Schedule& schedule) {
  std::string text = text_of("version ", format_version, '\n');
  for (const auto& [name, placement] : schedule.stages) {
    text += text_of("stage ", name, ' ', placement_names[static_cast<int>(placement)], '\n');
  }
  for (const auto& [words, size] :
       {std::pair("cpu", schedule.cpu), std::pair("cuda registers", schedule.registers),
        std::pair("cuda shared", schedule.shared)}) {
    if (size.columns > 0) text += text_of(words, ' ', size.columns, " by ", size.rows, '\n');
  }
  return text;
}

}  // namespace halation::language
