// Cuts the text of a .pipe or .schedule file into tokens.
#pragma once

#include "compiler/syntax/source.h"

namespace halation::compiler {

struct Token {
  enum class Form { name, number, symbol, quoted, end };

  Form form;
  std::string text;
  Span span;
  bool starts_line;
};

class Tokens {
 public:
  explicit Tokens(std::string_view text, size_t file = own_file);

  [[nodiscard]] const Token& peek(size_t ahead = 0) const;
  [[nodiscard]] bool at(std::string_view text) const { return peek().text == text; }
  [[nodiscard]] bool at_end() const { return peek().form == Token::Form::end; }
  // Whether the next token follows the last with no space between.
  [[nodiscard]] bool touches() const { return peek().span.begin == tokens_[next_ - 1].span.end; }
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
