// A source as it is written. Nothing here knows what a name stands for.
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
