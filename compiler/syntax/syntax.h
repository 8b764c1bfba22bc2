// The syntax: a source as it is written. Nothing here knows what a name stands for.
//
// The lexer cuts the text into tokens, and the parser, by recursive descent, makes a Declaration
// of each line that starts one. A formula is a tree of Syntax, whose text is its name or operator:
//
//   output b[x]: u8 = 2 * a[x + 1]     a stage b, with the axis x, the type u8, and the value
//                                      *(number 2, index a(+(name x, number 1)))
//
// Every part has its span of the text, for the caret of a later error. The first error ends the
// parse, and its message names the mend. limits.h bounds the depth, so no later pass overflows the
// stack. parser.cpp and formula_parser.cpp have each rule of the grammar above its function.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "compiler/syntax/source.h"

namespace halation::compiler {

struct Syntax {
  enum class Form {
    number,
    name,
    index,      // text[parts]
    call,       // text(parts)
    operation,  // text is the operator of one or two parts
    list,
    binder,     // a variable, with the two ends of its range or with none
    reduction,  // text(binders, clauses: formula), in that order
    clause,     // of a reduction: text is "if" for its condition, and "%" for its percentage
    labelled,   // text: part, or text = part
    rest,       // ...
  };

  Form form;
  std::string text;
  Span span;
  std::vector<Syntax> parts = {};
  int depth = 1;
  std::vector<Syntax> counts = {};  // for each {} in the text

  // Itself, or the first part at any depth, that passes the test. Null where none does.
  [[nodiscard]] const Syntax* find(const std::function<bool(const Syntax&)>& test) const {
    const Syntax* found = test(*this) ? this : nullptr;
    for (auto part = parts.begin(); found == nullptr && part != parts.end(); ++part)
      found = part->find(test);
    return found;
  }
};

struct Declaration {
  enum class Form {
    input,
    param,
    constant,
    axis,
    border,
    stage,
    function,
    use,
    repeat,
    iterate,  // its value is its count, and its keys are its states, each a labelled start
    next,     // with such keys
    until,
    end  // of an iterate, once expansion.h has written its body out
  };

  Form form;
  Syntax name;
  bool output = false;
  // Names, labelled extents, or the rest. Of a function, its arguments.
  std::vector<Syntax> axes = {};
  // The value of a use is its path, or the name of the library's pipeline.
  std::optional<Syntax> type = {}, value = {};
  std::vector<Syntax> borders = {};  // names and calls, each of which may be labelled with an axis
  std::vector<Syntax> range = {};    // the two ends, of a param or a repeat
  std::vector<Syntax> keys = {}, bins = {};
  std::optional<Syntax> along = {};   // an axis, or its negation
  std::optional<Syntax> option = {};  // a limit or a connectivity, as a clause
  // Of a repeat or an iterate, or the further stages that one call gives.
  std::vector<Declaration> body = {};
};

struct File {
  std::vector<Declaration> declarations;
  std::map<std::string, size_t> uses = {};  // by name, the positions of other files
};

std::vector<Declaration> parse(std::string_view text, size_t file = own_file);

}  // namespace halation::compiler
