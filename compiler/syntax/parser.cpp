// The declarations of a file.
#include <filesystem>
#include <set>

#include "compiler/syntax/formula_parser.h"

namespace halation::compiler {
namespace {

using enum Syntax::Form;
using Form = Declaration::Form;

class Parser : FormulaParser {
 public:
  using FormulaParser::FormulaParser;

  // file = { declaration }, each of which starts a line
  std::vector<Declaration> declarations(bool is_in_braces) {
    std::vector<Declaration> all;
    const auto at_brace = [&] { return is_in_braces && tokens().at("}"); };
    while (!tokens().at_end() && !at_brace()) {
      all.push_back(declaration());
      const Token& next = tokens().peek();
      if (next.text == "=") reject(next.span, "a formula has one '='; compare with '=='");
      if (next.starts_line || at_brace()) continue;
      if (next.text == "if") reject(next.span, "'if' is for ranges; write select(test, a, b)");
      tokens().unexpected("an operator, or the end of the line");
    }
    return all;
  }

 private:
  // Takes a word that is no keyword, where the line goes on with it.
  bool continues_with(std::string_view word) {
    return !tokens().peek().starts_line && tokens().accept(word);
  }

  // declaration = "border" borders | input | param | const | axis | stage | function | use | repeat
  //             | iterate | next | until
  Declaration declaration() {
    const Token& first = tokens().peek();
    if (first.text == "border") {
      Declaration border{Form::border, leaf(name, tokens().take())};
      border.borders = borders();
      return border;
    }
    if (first.text == "//") reject(first.span, "a comment starts with '#'");
    if (tokens().accept("input")) return input();
    if (tokens().accept("param")) return number(Form::param);
    if (tokens().accept("const")) return number(Form::constant);
    if (tokens().accept("axis")) return with_value({Form::axis, new_name()});
    const Token& next = tokens().peek(1);
    // These go on with a formula, where a stage of that name would go on with its head.
    static const std::set<std::string> in_head{"=", "[", ":", ",", "{", "border", "along"};
    if (!next.starts_line && !in_head.contains(next.text)) {
      if (first.text == "iterate") return iterate();
      if (first.text == "until")
        return {.form = Form::until, .name = leaf(name, tokens().take()), .value = formula()};
    }
    const bool has_two_words =
        (next.form == Token::Form::name || next.form == Token::Form::quoted) && !next.starts_line &&
        next.text != "border" && next.text != "along" && !is_keyword(first.text);
    if (!has_two_words) return stage();
    if (tokens().accept("def")) return function();
    if (tokens().accept("use")) return use();
    if (tokens().accept("repeat")) return repeat();
    if (first.text == "next")
      return {.form = Form::next, .name = leaf(name, tokens().take()), .keys = states()};
    reject(first.span, "a line cannot start with two names",
           suggestion(first.text,
                      {"input", "output", "param", "const", "axis", "border", "repeat", "iterate"},
                      "; start with input, param, const, axis, border, def, use, repeat, iterate, "
                      "output or a stage"));
  }

  Declaration with_value(Declaration declared) {
    tokens().expect("=", "'=' and a formula");
    declared.value = formula();
    return declared;
  }

  // head = name [ "[" [ axis { "," axis } ] "]" ] [ ":" type ]
  // axis = name [ "=" formula ] | "..."
  // type = TYPE | ( "type" | "float" ) "(" name ")"
  Declaration head(Form form) {
    Declaration declared{form, new_name()};
    const bool is_array = form == Form::input || form == Form::stage;
    if (is_array && tokens().at("(")) {
      reject(tokens().peek().span, "axes go in square brackets, and a function starts with 'def'");
    }
    if (is_array && tokens().at("[")) {
      declared.axes = enclosed("]", [this] {
        const Syntax axis = axis_name();
        return axis.form == name && tokens().accept("=") ? around(labelled, axis, {formula()})
                                                         : axis;
      });
    }
    if (!tokens().accept(":")) return declared;
    Syntax type = leaf(name, tokens().expect(Token::Form::name, "a type, such as u8 or f32"));
    if ((type.text == "type" || type.text == "float") && tokens().at("("))
      type = around(call, type, enclosed(")", [this] { return new_name(); }));
    declared.type = type;
    return declared;
  }

  // input = "input" head [ "border" borders ]
  Declaration input() {
    Declaration declared = head(Form::input);
    // A line that starts with `border` is the file's.
    if (continues_with("border")) declared.borders = borders();
    return declared;
  }

  // param = "param" name [ ":" type ] [ "in" range ] [ "=" formula ]
  // const = "const" name [ ":" type ] "=" formula
  Declaration number(Form form) {
    Declaration declared = head(form);
    if (form == Form::param && tokens().accept("in")) declared.range = range();
    return form == Form::param && !tokens().at("=") ? declared : with_value(declared);
  }

  // stage = [ "output" ] head { "," head } [ along ] [ "border" borders ] [ along ] "=" formula
  //         [ "by" formulas [ "bins" formulas ] | "limit" formula | "connectivity" formula ]
  // along = "along" [ "-" ] name
  Declaration stage() {
    const bool is_output = tokens().accept("output");
    Declaration declared = head(Form::stage);
    declared.output = is_output;
    while (tokens().accept(",")) declared.body.emplace_back(head(Form::stage)).output = is_output;
    const auto take_along = [&] {
      if (declared.along || !tokens().accept("along")) return;
      const Syntax sign = leaf(operation, tokens().peek());
      declared.along = tokens().accept("-") ? around(operation, sign, {new_name()}) : new_name();
    };
    take_along();
    if (tokens().accept("border")) declared.borders = borders();
    take_along();
    declared = with_value(std::move(declared));
    const Syntax word = leaf(clause, tokens().peek());
    if (tokens().accept("by")) {
      declared.keys = formulas();
      if (continues_with("bins")) declared.bins = formulas();
    } else if (continues_with("limit") || continues_with("connectivity")) {
      declared.option = around(clause, word, {formula()});
    }
    return declared;
  }

  std::vector<Syntax> formulas() {
    std::vector<Syntax> all{formula()};
    while (tokens().accept(",")) all.push_back(formula());
    return all;
  }

  // function = "def" NAME "(" [ NAME { "," NAME } ] ")" "=" formula
  Declaration function() {
    Declaration declared{Form::function, new_name()};
    if (!tokens().at("(")) tokens().unexpected("its arguments, as in def twice(a) = 2 * a");
    declared.axes = enclosed(")", [this] { return new_name(); });
    if (tokens().at(":")) reject(tokens().peek().span, "a function is one formula; write '='");
    return with_value(declared);
  }

  // use = "use" ( QUOTED | NAME ) [ "as" NAME ]
  Declaration use() {
    const Syntax file = leaf(name, tokens().take());
    Declaration declared{.form = Form::use, .name = file, .value = file};
    if (file.text.starts_with('"')) {
      declared.name.text = std::filesystem::path(file.text.substr(1, file.text.size() - 2)).stem();
    } else if (tokens().at(".") || tokens().at("/")) {
      reject(file.span, "a file's name goes in quotes, as in use \"soft.pipe\"");
    }
    if (continues_with("as")) declared.name = new_name();
    return declared;
  }

  // repeat = "repeat" NAME "in" range "{" { declaration } "}"
  Declaration repeat() {
    Declaration declared{Form::repeat, new_name()};
    tokens().expect("in", "'in', as in repeat n in 1..3 {");
    declared.range = range();
    return with_body(std::move(declared));
  }

  // iterate = "iterate" formula "from" states "{" { declaration } "}"
  // next    = "next" states
  // until   = "until" formula
  Declaration iterate() {
    Declaration declared{Form::iterate, leaf(name, tokens().take())};
    if (tokens().at("from") && tokens().peek(2).text == "=")
      tokens().unexpected("the number of steps, as in iterate 100 from u = start {");
    declared.value = formula();
    tokens().expect("from", "'from', as in iterate 100 from u = start {");
    declared.keys = states();
    return with_body(std::move(declared));
  }

  // states = name "=" formula { "," name "=" formula }
  std::vector<Syntax> states() {
    std::vector<Syntax> all;
    do {
      const Syntax state = new_name();
      tokens().expect("=", "'=' and a stage's name; a state is a whole array");
      all.push_back(around(labelled, state, {formula()}));
    } while (tokens().accept(","));
    return all;
  }

  Declaration with_body(Declaration declared) {
    if (!tokens().at("{")) tokens().unexpected("'{'");
    const Token& opening = enter();
    declared.body = declarations(true);
    leave(opening, "}");
    return declared;
  }

  // borders = [ name ":" ] border { "," [ name ":" ] border }
  // border  = NAME [ "(" [ [ name ":" ] formula { "," [ name ":" ] formula } ] ")" ]
  std::vector<Syntax> borders() {
    const auto argument = [this] { return maybe_labelled(":", [this] { return formula(); }); };
    const auto border = [&] {
      Syntax mode = leaf(name, tokens().expect(Token::Form::name, "a border, such as edge"));
      return tokens().at("(") ? around(call, mode, enclosed(")", argument)) : mode;
    };
    std::vector<Syntax> items{maybe_labelled(":", border)};
    while (tokens().accept(",")) items.push_back(maybe_labelled(":", border));
    return items;
  }
};

}  // namespace

std::vector<Declaration> parse(std::string_view text, size_t file) {
  return Parser(text, file).declarations(false);
}

}  // namespace halation::compiler
