#include "compiler/check/expansion.h"

#include "compiler/check/formulas.h"

namespace halation::compiler {
namespace {

using enum Syntax::Form;

class Expander {
 public:
  Expander(Scope& scope, std::optional<size_t> rest_axes,
           const std::function<void(Declaration)>& take)
      : scope_(scope), rest_(rest_axes), take_(take) {}

  void expand(const std::vector<Declaration>& declarations) {
    using Form = Declaration::Form;
    for (const Declaration& declaration : declarations) {
      const Form form = declaration.form;
      const bool is_of_file = form == Form::input || form == Form::param || form == Form::border ||
                              form == Form::function || form == Form::use;
      const Span span = declaration.name.span;
      if (is_of_file && (!counts_.empty() || iterations_ > 0)) {
        reject(span, counts_.empty() ? "an iterate" : "a repeat",
               " holds stages, consts and axes; move this above it");
      }
      if (iterations_ == 0 && (form == Form::next || form == Form::until))
        reject(span, "'", declaration.name.text, "' belongs inside iterate ... { }; move it there");
      if (iterations_ > 0 && declaration.output)
        reject(span, "an output has one value; make this a state, and output that after the '}'");
      if (form == Form::iterate) {
        iterate(declaration);
      } else {
        form == Form::repeat ? repeat(declaration) : take_(resolved(declaration));
      }
    }
  }

 private:
  int64_t count(const Syntax& formula, const char* what, const Range& allowed) {
    return Formulas(scope_).whole_number(resolved(formula), what, allowed);
  }

  void repeat(const Declaration& declaration) {
    const Syntax& counter = declaration.name;
    require_new(counter);
    const int64_t low = count(declaration.range[0], "a repeat's start", range_of(HALATION_I32));
    const int64_t high = count(declaration.range[1], "a repeat's end", range_of(HALATION_I32));
    if (turns_ += std::max<int64_t>(high - low + 1, 0); turns_ > limits::repeats) {
      reject(counter.span, "this makes more than ", limits::repeats,
             " repeats, which is the limit; 'iterate' takes any number of steps");
    }
    for (int64_t turn = low; turn <= high; ++turn) {
      counts_[counter.text] = turn;
      expand(declaration.body);
    }
    counts_.erase(counter.text);
  }

  void iterate(const Declaration& declaration) {
    Declaration head = declaration;
    head.body.clear();
    for (const Syntax& state : head.keys) require_new(state);
    take_(resolved(head));
    ++iterations_;
    expand(declaration.body);
    --iterations_;
    take_({Declaration::Form::end, declaration.name});
  }

  void require_new(const Syntax& declared) const {
    if (counts_.contains(declared.text)) {
      reject(declared.span, "'", declared.text, "' counts a repeat here; choose another name, or ",
             "put the count in one, as in level{", declared.text, "}");
    }
  }

  Declaration resolved(Declaration all) {
    require_new(all.name);
    for (const Syntax& axis : all.axes) require_new(axis);
    all.name = resolved(all.name);
    for (auto* list : {&all.axes, &all.borders, &all.range, &all.keys, &all.bins})
      *list = resolved(*list, name);
    for (auto* part : {&all.type, &all.value, &all.along, &all.option}) {
      if (*part) *part = resolved(**part);
    }
    for (Declaration& other : all.body) other = resolved(other);
    return all;
  }

  // The rest becomes items of that form.
  std::vector<Syntax> resolved(const std::vector<Syntax>& items, Syntax::Form form) {
    std::vector<Syntax> all;
    for (const Syntax& item : items) {
      if (item.form != rest) {
        all.push_back(resolved(item));
        continue;
      }
      if (!rest_) reject(item.span, "'...' stands for an input's further axes, and none has it");
      for (size_t position = 0; position < *rest_; ++position)
        all.push_back({form, rest_name(position, *rest_), item.span});
    }
    return all;
  }

  Syntax resolved(const Syntax& syntax) {
    scope_.whole.count_part(syntax.span);
    if (syntax.form == binder) require_new(syntax);
    if (syntax.form == name && counts_.contains(syntax.text)) {
      const int64_t turn = counts_.at(syntax.text);
      const Syntax size{number, std::to_string(std::abs(turn)), syntax.span};
      return turn < 0 ? Syntax{operation, "-", syntax.span, {size}} : size;
    }
    Syntax result{syntax.form, syntax.text, syntax.span,
                  resolved(syntax.parts, syntax.form == reduction ? binder : name)};
    for (const Syntax& formula : syntax.counts) {
      result.text.replace(result.text.find("{}"), 2,
                          std::to_string(count(formula, "the count in a name", {0, INT32_MAX})));
    }
    return result;
  }

  Scope& scope_;
  std::optional<size_t> rest_;
  const std::function<void(Declaration)>& take_;
  std::map<std::string, int64_t> counts_;
  int64_t turns_ = 0;
  int iterations_ = 0;  // that are open
};

}  // namespace

std::string rest_name(size_t position, size_t count) {
  return count == 1 ? ".rest" : text_of(".rest", position);
}

void expand(Scope& scope, const std::vector<Declaration>& declarations, std::optional<size_t> rest,
            const std::function<void(Declaration)>& take) {
  Expander(scope, rest, take).expand(declarations);
}

}  // namespace halation::compiler
