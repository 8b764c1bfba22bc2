// Cuts the text of a .pipe or .schedule file into tokens.
#pragma once

#include "compiler/syntax/source.h"

namespace halation::compiler {

struct Token {
  enum class Form { name, number, symbol, end };

  Form form;
  std::string text;
  Span span;
  bool starts_line;
};

class Tokens {
 public:
  explicit Tokens(std::string_view text);

  [[nodiscard]] const Token& peek(size_t ahead = 0) const;
  [[nodiscard]] bool at(std::string_view text) const { return peek().text == text; }
  [[nodiscard]] bool at_end() const { return peek().form == Token::Form::end; }
  // From there to the last token taken.
  [[nodiscard]] Span since(Span start) const;

  const Token& take();
  bool accept(std::string_view text);
  // `wanted` completes "expected ...".
  void expect(std::string_view text, std::string_view wanted);
  const Token& expect(Token::Form form, std::string_view wanted);
  [[noreturn]] void unexpected(std::string_view wanted) const;

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace halation::compiler
