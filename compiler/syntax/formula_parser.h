// The part of the grammar that is inside a declaration: names and formulas.
#pragma once

#include "compiler/syntax/lexer.h"
#include "compiler/syntax/syntax.h"

namespace halation::compiler {

bool is_keyword(const std::string& word);
Syntax leaf(Syntax::Form form, const Token& token);

class FormulaParser {
 public:
  using Rule = std::function<Syntax()>;

  FormulaParser(std::string_view text, size_t file) : tokens_(text, file) {}

 protected:
  Syntax formula() { return at_level(0); }
  Syntax new_name();
  // Of a name, or of the rest.
  Syntax axis_name();
  std::vector<Syntax> range();
  // `sign` is what stands after the label.
  Syntax maybe_labelled(std::string_view sign, const Rule& item);
  // From an opening bracket.
  std::vector<Syntax> enclosed(std::string_view closing, const Rule& item);
  const Token& enter();
  void leave(const Token& opening, std::string_view closing);
  [[nodiscard]] Syntax around(Syntax::Form form, const Syntax& head,
                              std::vector<Syntax> parts) const;
  Tokens& tokens() { return tokens_; }

 private:
  Syntax at_level(size_t level);
  Syntax prefix(size_t level);
  Syntax atom();
  Syntax counted_name();
  [[nodiscard]] bool starts_binders(const std::string& function) const;
  std::vector<Syntax> reduction_parts(const std::string& function);

  Tokens tokens_;
  int nesting_ = 0;
};

}  // namespace halation::compiler
