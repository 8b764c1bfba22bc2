#include <algorithm>
#include <array>

#include "compiler/syntax/lexer.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/syntax.h"

namespace halation::compiler {
namespace {

using enum Syntax::Form;

const std::vector<std::string>& keywords() {
  static const std::vector<std::string> all{"input", "output", "param", "const", "axis", "border",
                                            "and",   "or",     "not",   "in",    "by"};
  return all;
}

// From the loosest. `not` has the empty level.
const std::array<std::vector<std::string>, 6>& levels() {
  static const std::array<std::vector<std::string>, 6> all{
      {{"or"}, {"and"}, {}, {"==", "!=", "<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "//", "%"}}};
  return all;
}
constexpr size_t negation_level = 2, comparison_level = 3;

bool is_among(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(text) {}

  // file = { declaration }, each of which starts a line
  std::vector<Declaration> file() {
    std::vector<Declaration> declarations;
    while (!tokens_.at_end()) {
      declarations.push_back(declaration());
      if (tokens_.at("=")) reject(tokens_.peek().span, "a formula has one '='; compare with '=='");
      if (!tokens_.peek().starts_line) tokens_.unexpected("an operator, or the end of the line");
    }
    return declarations;
  }

 private:
  // declaration = "border" borders
  //             | "input" NAME [ axes ] ":" TYPE [ "border" borders ]
  //             | "param" NAME [ ":" TYPE ] [ "=" formula ]
  //             | "const" NAME [ ":" TYPE ] "=" formula
  //             | "axis" NAME "=" formula
  //             | [ "output" ] NAME [ axes ] [ ":" TYPE ] [ "border" borders ]
  //               "=" formula [ "by" formula [ "bins" formula ] ]
  // axes        = "[" [ axis { "," axis } ] "]"
  Declaration declaration() {
    using Form = Declaration::Form;
    if (tokens_.at("border")) {
      Declaration border{Form::border, leaf(name, tokens_.take())};
      border.borders = borders();
      return border;
    }
    if (tokens_.at("//")) reject(tokens_.peek().span, "a comment starts with '#'");
    if (const Token& next = tokens_.peek(1); next.form == Token::Form::name && !next.starts_line &&
                                             next.text != "border" &&
                                             !is_among(keywords(), tokens_.peek().text)) {
      reject(
          tokens_.peek().span, "a line cannot start with two names",
          suggestion(tokens_.peek().text, {"input", "output", "param", "const", "axis", "border"},
                     "; start with input, param, const, axis, border, output or a stage"));
    }
    const Form form = tokens_.accept("input")   ? Form::input
                      : tokens_.accept("param") ? Form::param
                      : tokens_.accept("const") ? Form::constant
                      : tokens_.accept("axis")  ? Form::axis
                                                : Form::stage;
    const bool output = form == Form::stage && tokens_.accept("output");
    Declaration declared{form, new_name(), output};
    const bool is_array = form == Form::input || form == Form::stage;
    if (is_array && tokens_.at("(")) reject(tokens_.peek().span, "axes go in square brackets");
    if (is_array && tokens_.at("[")) declared.axes = enclosed("]", &Parser::axis);
    if (form != Form::axis && tokens_.accept(":")) {
      declared.type = leaf(name, tokens_.expect(Token::Form::name, "a type, such as u8 or f32"));
    }
    if (form == Form::input && !declared.type) tokens_.unexpected("a type, as in ': u8'");
    // After an input, a line that starts with `border` is the file's.
    const bool own_line = form == Form::input && tokens_.peek().starts_line;
    if (is_array && !own_line && tokens_.accept("border")) declared.borders = borders();
    if (form == Form::input || (form == Form::param && !tokens_.at("="))) return declared;
    tokens_.expect("=", "'=' and a formula");
    declared.value = formula();
    if (form == Form::stage && tokens_.accept("by")) {
      declared.key = formula();
      if (!tokens_.peek().starts_line && tokens_.accept("bins")) declared.bins = formula();
    }
    return declared;
  }

  Syntax new_name() {
    const Token& token = tokens_.peek();
    if (is_among(keywords(), token.text)) {
      reject(token.span, "'", token.text, "' is a word of the language; choose another name");
    }
    if (token.form == Token::Form::symbol) {
      reject(token.span, "expected a name, not '", token.text, "'");
    }
    return leaf(name, tokens_.expect(Token::Form::name, "a name"));
  }

  // axis = NAME [ "=" formula ]
  Syntax axis() {
    Syntax axis = new_name();
    return tokens_.accept("=") ? around(labelled, axis, {formula()}) : axis;
  }

  // borders = [ NAME ":" ] border { "," [ NAME ":" ] border }
  std::vector<Syntax> borders() {
    std::vector<Syntax> items;
    do {
      items.push_back(maybe_labelled(&Parser::border));
    } while (tokens_.accept(","));
    return items;
  }

  // border = NAME [ "(" [ argument { "," argument } ] ")" ]
  Syntax border() {
    Syntax mode = leaf(name, tokens_.expect(Token::Form::name, "a border, such as edge"));
    return tokens_.at("(") ? around(call, mode, enclosed(")", &Parser::border_argument)) : mode;
  }

  // argument = [ NAME ":" ] formula
  Syntax border_argument() { return maybe_labelled(&Parser::formula); }

  Syntax maybe_labelled(Syntax (Parser::*item)()) {
    if (tokens_.peek(1).text != ":") return (this->*item)();
    const Syntax label = new_name();
    tokens_.take();
    return around(labelled, label, {(this->*item)()});
  }

  // formula     = conjunction { "or" conjunction }
  // conjunction = negation { "and" negation }
  // negation    = "not" negation | comparison
  // comparison  = sum [ ( "==" | "!=" | "<" | "<=" | ">" | ">=" ) sum ]
  // sum         = product { ( "+" | "-" ) product }
  // product     = signed { ( "*" | "/" | "//" | "%" ) signed }
  // signed      = ( "-" | "+" ) signed | atom
  Syntax formula() { return at_level(0); }

  Syntax at_level(size_t level) {
    if (level == levels().size())
      return tokens_.at("-") || tokens_.at("+") ? prefix(level) : atom();
    if (level == negation_level) return tokens_.at("not") ? prefix(level) : at_level(level + 1);
    Syntax left = at_level(level + 1);
    for (int count = 0; is_among(levels()[level], tokens_.peek().text); ++count) {
      const Token& sign = tokens_.take();
      if (level == comparison_level && count > 0) {
        reject(sign.span, "comparisons do not chain; write a < b and b < c");
      }
      const Syntax head{operation, sign.text, left.span};
      std::vector<Syntax> operands(1, head);
      operands[0] = std::move(left);
      operands.push_back(at_level(level + 1));
      left = around(operation, head, std::move(operands));
    }
    return left;
  }

  Syntax prefix(size_t level) {
    const Syntax sign = leaf(operation, enter());
    std::vector<Syntax> operand;
    operand.push_back(at_level(level));
    --nesting_;
    return around(operation, sign, std::move(operand));
  }

  // atom     = NUMBER | NAME | "(" formula ")" | "[" formulas "]"
  //          | NAME "[" formulas "]" | NAME "(" formulas ")" | NAME reduction
  // formulas = [ formula { "," formula } [ "," ] ]
  Syntax atom() {
    const Token& token = tokens_.peek();
    if (token.form == Token::Form::number) return leaf(number, tokens_.take());
    if (tokens_.at("[")) return around(list, leaf(list, token), enclosed("]", &Parser::formula));
    if (tokens_.at("(")) {
      enter();
      Syntax inner = formula();
      leave(token, ")");
      inner.span = tokens_.since(token.span);
      return inner;
    }
    if (token.form != Token::Form::name || is_among(keywords(), token.text)) {
      tokens_.unexpected("a number, a name or '('");
    }
    Syntax word = leaf(name, tokens_.take());
    if (tokens_.at("[")) {
      word = around(index, word, enclosed("]", &Parser::formula));
      if (tokens_.at("[")) reject(tokens_.peek().span, "indices share one bracket, as in a[y, x]");
      return word;
    }
    if (!tokens_.at("(")) return word;
    if (starts_binders(word.text)) return around(reduction, word, reduction_parts());
    return around(call, word, enclosed(")", &Parser::formula));
  }

  [[nodiscard]] bool starts_binders(const std::string& function) const {
    size_t ahead = 2;
    while (tokens_.peek(ahead).text == ",") ahead += 2;
    const std::string& next = tokens_.peek(ahead).text;
    return next == ":" || next == "in" || (next == ")" && function == "count");
  }

  // reduction = "(" binder { "," binder } [ ":" formula ] ")"
  // binder    = NAME [ "in" formula ".." formula ]
  std::vector<Syntax> reduction_parts() {
    const Token& opening = enter();
    std::vector<Syntax> parts;
    do {
      const Syntax variable = new_name();
      std::vector<Syntax> ends;
      if (tokens_.accept("in")) {
        ends.push_back(formula());
        tokens_.expect("..", "'..', as in i in -1..1");
        ends.push_back(formula());
      }
      parts.push_back(around(binder, variable, std::move(ends)));
    } while (tokens_.accept(","));
    if (!tokens_.at(")")) {
      tokens_.expect(":", "':' and a formula");
      parts.push_back(formula());
    }
    leave(opening, ")");
    return parts;
  }

  std::vector<Syntax> enclosed(std::string_view closing, Syntax (Parser::*item)()) {
    const Token& opening = enter();
    std::vector<Syntax> items;
    while (!tokens_.at(closing)) {
      items.push_back((this->*item)());
      if (!tokens_.accept(",")) break;
    }
    leave(opening, closing);
    return items;
  }

  const Token& enter() {
    if (++nesting_ > limits::nesting) {
      reject(tokens_.peek().span, "this is nested more than ", limits::nesting,
             " deep, which is the limit; make a part of it a stage");
    }
    return tokens_.take();
  }

  void leave(const Token& opening, std::string_view closing) {
    if (tokens_.peek().starts_line && !tokens_.at(closing)) {
      reject(opening.span, "this '", opening.text, "' is not closed; add a '", closing, "'");
    }
    tokens_.expect(closing, text_of("'", closing, "'"));
    --nesting_;
  }

  static Syntax leaf(Syntax::Form form, const Token& token) {
    return {form, token.text, token.span};
  }

  [[nodiscard]] Syntax around(Syntax::Form form, const Syntax& head,
                              std::vector<Syntax> parts) const {
    Syntax whole{form, head.text, tokens_.since(head.span), std::move(parts)};
    for (const Syntax& part : whole.parts) whole.depth = std::max(whole.depth, part.depth + 1);
    if (whole.depth > limits::chain) {
      reject(whole.span, "this chains more than ", limits::chain,
             " operations, which is the limit; use sum() or more stages");
    }
    return whole;
  }

  Tokens tokens_;
  int nesting_ = 0;
};

}  // namespace

std::vector<Declaration> parse(std::string_view text) {
  return Parser(text).file();
}

}  // namespace halation::compiler
