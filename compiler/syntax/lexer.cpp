#include "compiler/syntax/lexer.h"

#include <algorithm>
#include <array>

#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

using Form = Token::Form;

constexpr auto symbols = std::to_array<std::string_view>(
    {"...", "..", "//", "==", "!=", "<=", ">=", "<<", ">>", "<", ">", "=", "+", "-", "*",
     "/",   "%",  "&",  "|",  "^",  "~",  "(",  ")",  "[",  "]", "{", "}", ",", ":", "."});

// What people bring from other languages, or paste from a document.
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> strangers{{
    {"**", "there is no '**'; write pow(a, b)"},
    {"&&", "there is no '&&'; write 'and'"},
    {"||", "there is no '||'; write 'or'"},
    {"!", "there is no '!'; write 'not'"},
    {"?", "there is no '?'; write select(test, a, b)"},
    {";", "a line needs no ';'; remove it"},
    {"'", "a file's name goes in double quotes"},
    {"\xe2\x80\x9c", "this is a typographic quotation mark; type '\"'"},
    {"np.", "there is no 'np.'; write the function's name alone"},
    {"/*", "a comment starts with '#'"},
    {"\xe2\x88\x92", "this is a typographic minus sign; type '-'"},
    {"\xe2\x80\x93", "this is a dash; type '-'"},
    {"\xc2\xa0", "this is a no-break space; type a plain one"},
}};

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

bool is_word_byte(char byte) {
  return is_digit(byte) || byte == '_' || (byte >= 'a' && byte <= 'z') ||
         (byte >= 'A' && byte <= 'Z');
}

// Takes letters too, so that 3x is one wrong number.
size_t number_length(std::string_view text) {
  size_t length = 0;
  for (; length < text.size(); ++length) {
    const char byte = text[length];
    const bool in_exponent =
        (byte == '-' || byte == '+') && (text[length - 1] | ' ') == 'e' && !text.starts_with("0x");
    const bool point = byte == '.' && !text.substr(length).starts_with("..");
    if (!is_word_byte(byte) && !in_exponent && !point) break;
  }
  return length;
}

std::pair<Form, size_t> measure(std::string_view rest, size_t at, size_t file) {
  if (rest[0] == '"') {
    const size_t last = rest.find_first_of("\"\r\n", 1);
    if (last == std::string_view::npos || rest[last] != '"')
      reject({at, at + 1, file}, "this quotation is not closed; add a '\"'");
    return {Form::quoted, last + 1};
  }
  if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
    return {Form::number, number_length(rest)};
  }
  // In np..3, np is a name.
  if (is_word_byte(rest[0]) && (!rest.starts_with("np.") || rest.starts_with("np.."))) {
    return {Form::name, std::ranges::find_if_not(rest, is_word_byte) - rest.begin()};
  }
  for (const auto& [text, mend] : strangers) {
    if (rest.starts_with(text) && !rest.starts_with("!="))
      reject({at, at + text.size(), file}, mend);
  }
  for (const std::string_view symbol : symbols) {
    if (rest.starts_with(symbol)) return {Form::symbol, symbol.size()};
  }
  reject({at, at + 1, file},
         "this character has no meaning here; outside a comment, use ASCII letters, ",
         "digits and operators");
}

}  // namespace

Tokens::Tokens(std::string_view text, size_t file) {
  if (text.size() > limits::source_bytes) {
    reject({.file = file}, "the file is larger than the limit of ", limits::source_bytes >> 10,
           " KiB; give a large table as an input");
  }
  if (text.find('\0') != std::string_view::npos) {
    reject({.file = file}, "the file is UTF-16, or is not text; save it as UTF-8");
  }
  bool starts_line = true;
  for (size_t at = text.starts_with("\xef\xbb\xbf") ? 3 : 0; at < text.size();) {
    const char byte = text[at];
    if (byte == '#') {
      at = text.find_first_of("\r\n", at);
    } else if (byte == '\r' || byte == '\n' || byte == ' ' || byte == '\t' || byte == '\f') {
      starts_line |= byte == '\r' || byte == '\n';
      ++at;
    } else {
      const auto [form, length] = measure(text.substr(at), at, file);
      const Span span{at, at + length, file};
      if (length > limits::name_bytes && form != Form::quoted) {
        reject(span, "this is longer than the limit of ", limits::name_bytes, " characters");
      }
      tokens_.push_back({form, std::string(text.substr(at, length)), span, starts_line});
      starts_line = false;
      at += length;
    }
  }
  const size_t end = tokens_.empty() ? 0 : tokens_.back().span.end;
  tokens_.push_back({Form::end, "", {end, end, file}, true});
}

const Token& Tokens::peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

Span Tokens::since(Span start) const {
  return {start.begin, tokens_[next_ - 1].span.end, start.file};
}

const Token& Tokens::take() {
  const Token& token = peek();
  if (!at_end()) ++next_;
  return token;
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view text, std::string_view wanted) {
  if (!accept(text)) unexpected(wanted);
}

const Token& Tokens::expect(Form form, std::string_view wanted) {
  if (peek().form != form) unexpected(wanted);
  return take();
}

void Tokens::unexpected(std::string_view wanted) const {
  // What is missing belongs on the line before.
  if (peek().starts_line && next_ > 0) {
    const size_t end = tokens_[next_ - 1].span.end;
    reject({end, end, peek().span.file}, "expected ", wanted);
  }
  reject(peek().span, "expected ", wanted, ", not '", peek().text, "'");
}

}  // namespace halation::compiler
