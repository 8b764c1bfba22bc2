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
// stack. parser.cpp has each rule of the grammar above its function.
#pragma once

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
    reduction,  // text(binders: formula), in that order
    labelled,   // text: part, or text = part
  };

  Form form;
  std::string text;
  Span span;
  std::vector<Syntax> parts = {};
  int depth = 1;
};

struct Declaration {
  enum class Form { input, param, constant, axis, border, stage };

  Form form;
  Syntax name;
  bool output = false;
  std::vector<Syntax> axes = {};  // names, or labelled extents
  std::optional<Syntax> type = {}, value = {}, key = {}, bins = {};
  std::vector<Syntax> borders = {};  // names and calls, each of which may be labelled with an axis
};

std::vector<Declaration> parse(std::string_view text);

}  // namespace halation::compiler
