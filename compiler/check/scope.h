// What the declarations so far have made, and what the names of one file stand for.
#pragma once

#include "compiler/check/precision.h"
#include "compiler/check/typed.h"
#include "compiler/syntax/syntax.h"

namespace halation::compiler {

// What a constant border gives outside an array.
struct Fill {
  Typed value;
  // The file's border is that of every array, so these wait for a read that may take it.
  std::optional<CompileError> refusal = {};
  int param = none;  // that only a call can show the array's type to hold
};

// They belong to a name, since a callee reads its caller's array with its own.
struct Borders {
  std::vector<halation_border> modes = {};
  std::optional<Fill> fill = {};
  std::set<size_t> inherited = {};  // the positions whose border is the file's
};

struct Symbol {
  // `inner` is a stage of an iterate that has ended.
  enum class Form { axis, array, value, later, inner };

  Form form;
  int id = none;
  std::optional<Typed> value = {};  // of a param or a constant
  Borders borders = {};
};

// What a pipeline shares with those that it calls.
struct Whole {
  const std::vector<File>& files;
  Precision& precision;
  Graph graph = {};
  // By array.
  std::set<int> typed_arrays = {};  // those whose type is Typed::type
  // Those of floats that take the precision of the stage that reads them.
  std::set<int> adaptable_tables = {};
  std::map<int, Region> untyped_floats = {};  // stages, which share that precision too
  int iteration = none;                       // the innermost that is open
  size_t stages = 0;
  int64_t expanded_parts = 0;

  // A short source may expand to any size, through calls and repeats.
  void count_part(Span span);
};

// Of the pipeline's own file, or of one call of another.
struct Scope {
  Whole& whole;
  std::string prefix;  // of its stages' names, as in blurred/rows
  Graph& graph = whole.graph;
  Precision& precision = whole.precision;
  // The checker's own start with a point, so that no source can name them.
  std::map<std::string, Symbol> symbols = {};
  std::map<std::string, Declaration> functions = {};
  std::map<std::string, size_t> pipelines = {};  // the files that it uses

  void add(const Syntax& name, const Symbol& symbol);
  [[nodiscard]] const Symbol* find(const std::string& name, Symbol::Form form) const;
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] int axis(const Syntax& name) const;
};

// What `step` means, where the source has not taken that name.
inline constexpr const char* step_symbol = ".step";

void require_room(size_t count, size_t limit, const char* things, Span span);
void require_rank(size_t rank, Span span);

}  // namespace halation::compiler
