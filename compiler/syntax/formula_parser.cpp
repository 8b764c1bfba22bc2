#include "compiler/syntax/formula_parser.h"

#include <algorithm>
#include <array>

#include "compiler/syntax/limits.h"

namespace halation::compiler {
namespace {

using enum Syntax::Form;

// From the loosest. `not` has the empty level.
const std::array<std::vector<std::string>, 10>& levels() {
  static const std::array<std::vector<std::string>, 10> all{{{"or"},
                                                             {"and"},
                                                             {},
                                                             {"==", "!=", "<", "<=", ">", ">="},
                                                             {"|"},
                                                             {"^"},
                                                             {"&"},
                                                             {"<<", ">>"},
                                                             {"+", "-"},
                                                             {"*", "/", "//", "%"}}};
  return all;
}
constexpr size_t negation_level = 2, comparison_level = 3;

bool is_among(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

// The grammar's other words are names wherever a name may stand.
bool is_keyword(const std::string& word) {
  static const std::vector<std::string> all{"input", "output", "param", "const", "axis", "border",
                                            "and",   "or",     "not",   "in",    "by"};
  return is_among(all, word);
}

Syntax leaf(Syntax::Form form, const Token& token) {
  return {form, token.text, token.span};
}

Syntax FormulaParser::new_name() {
  const Token& token = tokens_.peek();
  if (is_keyword(token.text)) {
    reject(token.span, "'", token.text, "' is a word of the language; choose another name");
  }
  if (token.form == Token::Form::symbol) {
    reject(token.span, "expected a name, not '", token.text, "'");
  }
  if (token.form != Token::Form::name) tokens_.unexpected("a name");
  return counted_name();
}

Syntax FormulaParser::axis_name() {
  return tokens_.at("...") ? leaf(rest, tokens_.take()) : new_name();
}

// name = NAME { "{" formula "}" [ NAME ] }, with no spaces
Syntax FormulaParser::counted_name() {
  Syntax word = leaf(name, tokens_.take());
  // A brace at the end of a line opens a repeat.
  while (tokens_.at("{") && tokens_.touches() && !tokens_.peek(1).starts_line) {
    const Token& opening = enter();
    word.counts.push_back(formula());
    leave(opening, "}");
    word.text += "{}";
    if (tokens_.touches() && tokens_.peek().form == Token::Form::name)
      word.text += tokens_.take().text;
  }
  word.span = tokens_.since(word.span);
  return word;
}

// range = formula ".." formula
std::vector<Syntax> FormulaParser::range() {
  std::vector<Syntax> ends{formula()};
  tokens_.expect("..", "'..', as in i in -1..1");
  ends.push_back(formula());
  return ends;
}

Syntax FormulaParser::maybe_labelled(std::string_view sign, const Rule& item) {
  if (tokens_.peek(1).text != sign) return item();
  const Syntax label = new_name();
  tokens_.expect(sign, text_of("'", sign, "'"));
  return around(labelled, label, {item()});
}

// formula     = conjunction { "or" conjunction }
// conjunction = negation { "and" negation }
// negation    = "not" negation | comparison
// comparison  = bits [ ( "==" | "!=" | "<" | "<=" | ">" | ">=" ) bits ]
// bits        = sum { ( "|" | "^" | "&" | "<<" | ">>" ) sum }, from the loosest
// sum         = product { ( "+" | "-" ) product }
// product     = signed { ( "*" | "/" | "//" | "%" ) signed }
// signed      = ( "-" | "+" | "~" ) signed | atom
Syntax FormulaParser::at_level(size_t level) {
  if (level == levels().size())
    return tokens_.at("-") || tokens_.at("+") || tokens_.at("~") ? prefix(level) : atom();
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

Syntax FormulaParser::prefix(size_t level) {
  const Syntax sign = leaf(operation, enter());
  std::vector<Syntax> operand;
  operand.push_back(at_level(level));
  --nesting_;
  return around(operation, sign, std::move(operand));
}

// atom     = NUMBER | name | "(" formula ")" | "[" formulas "]"
//          | name "[" indices "]" | name "(" arguments ")" | name reduction
// index    = formula | "..."
// argument = [ NAME "=" ] formula
Syntax FormulaParser::atom() {
  const Token& token = tokens_.peek();
  const auto any = [this] { return formula(); };
  if (token.form == Token::Form::number) return leaf(number, tokens_.take());
  if (tokens_.at("[")) return around(list, leaf(list, token), enclosed("]", any));
  if (tokens_.at("(")) {
    enter();
    Syntax inner = formula();
    leave(token, ")");
    inner.span = tokens_.since(token.span);
    return inner;
  }
  if (token.form != Token::Form::name || is_keyword(token.text)) {
    tokens_.unexpected("a number, a name or '('");
  }
  Syntax word = counted_name();
  if (tokens_.at("[")) {
    word = around(index, word,
                  enclosed("]", [this] { return tokens_.at("...") ? axis_name() : formula(); }));
    if (tokens_.at("[")) reject(tokens_.peek().span, "indices share one bracket, as in a[y, x]");
    return word;
  }
  if (!tokens_.at("(")) return word;
  if (starts_binders(word.text)) return around(reduction, word, reduction_parts(word.text));
  return around(call, word, enclosed(")", [&] { return maybe_labelled("=", any); }));
}

// Whether the parentheses hold, outside any others, what only a reduction has.
bool FormulaParser::starts_binders(const std::string& function) const {
  bool has_names_alone = true;
  for (size_t ahead = 1, depth = 0;; ++ahead) {
    const Token& token = tokens_.peek(ahead);
    const std::string& text = token.text;
    const bool closes = text == ")" || text == "]" || text == "}";
    if (token.form == Token::Form::end || (closes && depth == 0))
      return closes && has_names_alone && ahead > 1 && function == "count";
    const Token& before = tokens_.peek(ahead - 1);
    const bool follows_value = (before.form != Token::Form::symbol && !is_keyword(before.text)) ||
                               before.text == "]" || before.text == ")";
    const bool conditions = text == "if" && follows_value;
    if (depth == 0 &&
        (text == ":" || text == "in" || text == "..." || (conditions && function == "count"))) {
      return true;
    }
    // The next declaration, after parentheses that were left open.
    if (token.starts_line && token.form == Token::Form::name && follows_value && !conditions &&
        text != "and" && text != "or" && text != "in" && before.text != "if") {
      return false;
    }
    has_names_alone &= depth > 0 || token.form == Token::Form::name || text == "," || text == "{";
    if (text == "(" || text == "[" || text == "{") ++depth;
    if (closes) --depth;
  }
}

// reduction = "(" [ formula "," ] binder { "," binder } [ "if" formula ] [ ":" formula ] ")"
// binder    = name [ "in" range ] | "..."
std::vector<Syntax> FormulaParser::reduction_parts(const std::string& function) {
  const Token& opening = enter();
  std::vector<Syntax> parts, clauses;
  const auto add_clause = [&](const char* text) {
    const Syntax head{clause, text, tokens_.peek().span};
    clauses.push_back(around(clause, head, {formula()}));
  };
  if (function == "percentile") {
    add_clause("%");
    tokens_.expect(",", "',', as in percentile(90, i in -2..2: a[x + i])");
  }
  do {
    const Syntax variable = axis_name();
    parts.push_back(
        variable.form == rest
            ? variable
            : around(binder, variable, tokens_.accept("in") ? range() : std::vector<Syntax>()));
  } while (tokens_.accept(","));
  if (tokens_.accept("if")) add_clause("if");
  std::ranges::move(clauses, std::back_inserter(parts));
  if (!tokens_.at(")")) {
    tokens_.expect(":", "':' and a formula");
    parts.push_back(formula());
  }
  leave(opening, ")");
  return parts;
}

std::vector<Syntax> FormulaParser::enclosed(std::string_view closing, const Rule& item) {
  const Token& opening = enter();
  std::vector<Syntax> items;
  while (!tokens_.at(closing)) {
    items.push_back(item());
    if (!tokens_.accept(",")) break;
  }
  leave(opening, closing);
  return items;
}

const Token& FormulaParser::enter() {
  if (++nesting_ > limits::nesting) {
    reject(tokens_.peek().span, "this is nested more than ", limits::nesting,
           " deep, which is the limit; make a part of it a stage");
  }
  return tokens_.take();
}

void FormulaParser::leave(const Token& opening, std::string_view closing) {
  if (tokens_.peek().starts_line && !tokens_.at(closing)) {
    reject(opening.span, "this '", opening.text, "' is not closed; add a '", closing, "'");
  }
  if (tokens_.at("if")) reject(tokens_.peek().span, "'if' is for ranges; write select(test, a, b)");
  tokens_.expect(closing, text_of("'", closing, "'"));
  --nesting_;
}

Syntax FormulaParser::around(Syntax::Form form, const Syntax& head,
                             std::vector<Syntax> parts) const {
  Syntax whole{form, head.text, tokens_.since(head.span), std::move(parts), 1, head.counts};
  for (const Syntax& part : whole.parts) whole.depth = std::max(whole.depth, part.depth + 1);
  if (whole.depth > limits::chain) {
    reject(whole.span, "this chains more than ", limits::chain,
           " operations, which is the limit; use sum() or more stages");
  }
  return whole;
}

}  // namespace halation::compiler
