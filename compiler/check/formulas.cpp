#include "compiler/check/formulas.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numbers>

#include "compiler/ir/rewrite.h"

namespace halation::compiler {
namespace {

const std::map<std::string, double>& built_in() {
  static const std::map<std::string, double> all{{"pi", std::numbers::pi},
                                                 {"inf", std::numeric_limits<double>::infinity()},
                                                 {"nan", std::numeric_limits<double>::quiet_NaN()}};
  return all;
}

Value literal(Graph& graph, const Syntax& syntax) {
  const std::string_view text = syntax.text;
  const auto parse = [&](auto number) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (end != text.end()) {
      reject(syntax.span, "'", text, "' is not a number; write one such as 3, 0.5 or 1e-3, and a ",
             "'*' before a name");
    }
    if (error != std::errc()) reject(syntax.span, "no type holds this number; use a smaller one");
    return number;
  };
  if (text.find_first_not_of("0123456789") == std::string_view::npos) {
    return graph.integer(parse(uint64_t{}));
  }
  return graph.real(parse(double{}));
}

}  // namespace

std::vector<std::string> Scope::names() const {
  std::vector<std::string> all;
  all.reserve(symbols.size());
  for (const auto& symbol : symbols) all.push_back(symbol.first);
  return all;
}

int Scope::axis(const Syntax& name) const {
  const auto found = symbols.find(name.text);
  if (name.form != Syntax::Form::name) reject(name.span, "expected the name of an axis");
  if (found == symbols.end() || found->second.form != Symbol::Form::axis) {
    reject(name.span, "'", name.text,
           "' is not an axis; use one of an input's, or declare it, as in ", "axis ", name.text,
           " = 3");
  }
  return found->second.id;
}

Formulas::Formulas(Scope& scope, const Region& region, Use use)
    : scope_(&scope),
      graph_(&scope.graph),
      arithmetic_(scope.graph, *scope.precision, region),
      use_(use) {}

void Formulas::bind(int axis) {
  variables_[graph_->axes[axis].name] = graph_->axes[axis].variable;
}

Value Formulas::reads_are_inside() {
  return inside_.empty() ? graph_->integer(1) : combined(*graph_, Op::minimum, inside_);
}

int64_t Formulas::whole_number(const Syntax& syntax, const std::string& what,
                               const Range& allowed) {
  const Typed typed = value(syntax);
  if (!typed.is_constant() || !typed.is_integer()) {
    reject(syntax.span, what, " must be a whole number that is known when compiling; use a number ",
           "or a const, and '//' to divide");
  }
  const Range number = bounds(typed.limbs);
  if (!allowed.contains(number)) {
    reject(syntax.span, what, " is ", is_known(number) ? decimal(number.low) : "too large",
           "; give one from ", decimal(allowed.low), " to ", decimal(allowed.high));
  }
  return static_cast<int64_t>(number.low);
}

Typed Formulas::value(const Syntax& syntax) {
  return value_for(syntax, std::nullopt);
}

Typed Formulas::value_for(const Syntax& syntax, std::optional<halation_type> type) {
  Typed typed = within_limits(syntax.span, [&] { return unchecked_value(syntax); });
  if (typed.kind() == Kind::f64) scope_->precision->require_f64(arithmetic_.region());
  if (!type || !is_integer(*type)) arithmetic_.take_as_float(typed);
  return typed;
}

std::vector<Typed> Formulas::values(const std::vector<Syntax>& parts) {
  std::vector<Typed> all;
  all.reserve(parts.size());
  for (const Syntax& part : parts) all.push_back(value(part));
  return all;
}

Typed Formulas::unchecked_value(const Syntax& syntax) {
  using enum Syntax::Form;
  switch (syntax.form) {
    case number: return literal(*graph_, syntax);
    case name: return named(syntax);
    case call: return called(syntax);
    case operation: return arithmetic_.operation(syntax.text, values(syntax.parts));
    case reduction: return this->reduction(syntax);
    case index: {
      if (variables_.contains(syntax.text) || symbol(syntax).form != Symbol::Form::array) {
        reject(syntax.span, "'", syntax.text, "' is one number; remove its index");
      }
      return read(symbol(syntax).id, syntax);
    }
    case list:
      reject(syntax.span, "a list must have a name; declare it, as in const k = [1, 2, 1]");
    default: reject(syntax.span, "a label has no meaning here; remove it");
  }
}

const Symbol& Formulas::symbol(const Syntax& syntax) const {
  const auto found = scope_->symbols.find(syntax.text);
  if (found == scope_->symbols.end()) {
    std::vector<std::string> known = scope_->names();
    for (const auto& variable : variables_) known.push_back(variable.first);
    reject(
        syntax.span, "'", syntax.text, "' is not declared",
        suggestion(syntax.text, known, "; declare it above, as an input, param, const or stage"));
  }
  if (found->second.form == Symbol::Form::later) {
    reject(syntax.span, "'", syntax.text, "' is not computed yet; a stage reads only those above ",
           "it, and --steps with --feed iterates");
  }
  return found->second;
}

Typed Formulas::named(const Syntax& syntax) {
  const std::string& name = syntax.text;
  if (variables_.contains(name)) return graph_->variable(variables_.at(name));
  if (!scope_->symbols.contains(name) && built_in().contains(name)) {
    return graph_->real(built_in().at(name));
  }
  const Symbol& found = symbol(syntax);
  if (found.value) return *found.value;
  if (found.form == Symbol::Form::array) return read(found.id, syntax);
  if (use_ == Use::extent) return graph_->make(Op::extent, {}, AxisId{found.id});
  reject(syntax.span, "axis '", name, "' has no index here; add it to the stage's axes, or reduce ",
         "over it, as in sum(", name, ": ...)");
}

Typed Formulas::called(const Syntax& syntax) {
  const std::string& name = syntax.text;
  const std::optional<halation_type> type = type_named(name);
  if ((type || name == "extent") && syntax.parts.size() != 1) {
    reject(syntax.span, name, " takes 1 argument; write ", name, type ? "(a)" : "(x)");
  }
  if (type) return cast(syntax, *type);
  if (name == "extent") return graph_->make(Op::extent, {}, AxisId{scope_->axis(syntax.parts[0])});
  std::vector<std::string> known = function_names();
  if (std::ranges::find(known, name) != known.end()) {
    if (auto result = arithmetic_.function(name, values(syntax.parts), syntax.span)) return *result;
  }
  if (std::ranges::find(reduction_names(), name) != reduction_names().end()) {
    reject(syntax.span, name, " needs its axes or ranges; write ", name, "(x: a[x]) or ", name,
           "(i in -1..1: a[x + i])");
  }
  if (scope_->symbols.contains(name)) {
    reject(syntax.span, "'", name, "' is not a function; read an array with square brackets");
  }
  reject(syntax.span, "there is no function '", name, "'",
         same_function(name, known, "; there are extent, " + joined(known)));
}

Typed Formulas::cast(const Syntax& syntax, halation_type type) {
  const Arithmetic outer = arithmetic_;
  if (type == HALATION_F32) {
    const Region own{&syntax, true};
    scope_->precision->follow(outer.region(), own);
    arithmetic_ = {*graph_, *scope_->precision, own};
  }
  const Value stored = arithmetic_.cast(value_for(syntax.parts[0], type), type);
  arithmetic_ = outer;
  return {stored, type};
}

}  // namespace halation::compiler
