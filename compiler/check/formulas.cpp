#include "compiler/check/formulas.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <numbers>
#include <utility>

#include "compiler/check/bits.h"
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
  const auto parse = [&](auto number, size_t skipped, auto... base) {
    const auto [end, error] = std::from_chars(text.begin() + skipped, text.end(), number, base...);
    if (end != text.end()) {
      reject(syntax.span, "'", text, "' is not a number; write one such as 3, 0.5 or 1e-3, and a ",
             "'*' before a name");
    }
    if (error != std::errc()) reject(syntax.span, "no type holds this number; use a smaller one");
    return number;
  };
  if (text.size() > 2 && text.starts_with("0x")) return graph.integer(parse(uint64_t{}, 2, 16));
  if (text.find_first_not_of("0123456789") == std::string_view::npos) {
    return graph.integer(parse(uint64_t{}, 0));
  }
  return graph.real(parse(double{}, 0));
}

}  // namespace

Formulas::Formulas(Scope& scope, const Region& region, Use use)
    : scope_(&scope),
      graph_(&scope.graph),
      arithmetic_(scope.graph, scope.precision, region),
      use_(use) {}

void Formulas::bind(const std::string& name, int axis) {
  locals_[name] = {.value = graph_->index(axis), .axis = axis};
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
  scope_->whole.count_part(syntax.span);
  // The parser bounds a formula as it is written. Functions chain one's operations to another's.
  const auto require_short = [&](int chain) {
    if (chain <= limits::chain + limits::nesting) return;
    reject(syntax.span, "with its functions, this chains more than ", limits::chain,
           " operations, which is the limit; use sum() or more stages");
  };
  const int beside = std::exchange(height_, 0);
  require_short(++depth_);
  Typed typed = within_limits(syntax.span, [&] { return unchecked_value(syntax); });
  --depth_;
  require_short(++height_);
  height_ = std::max(height_, beside);
  if (typed.kind() == Kind::f64) scope_->precision.require_f64(arithmetic_.region());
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
  using Form = Syntax::Form;
  switch (syntax.form) {
    case Form::number: return literal(*graph_, syntax);
    case Form::name: return named(syntax);
    case Form::call: return called(syntax);
    case Form::operation: return operation(syntax);
    case Form::reduction: return reduction(syntax);
    case Form::index: return read(array_named(syntax), syntax);
    case Form::list:
      reject(syntax.span, "a list must have a name; declare it, as in const k = [1, 2, 1]");
    default: reject(syntax.span, "a label has no meaning here; remove it");
  }
}

const Symbol& Formulas::symbol(const Syntax& syntax) const {
  const auto found = scope_->symbols.find(syntax.text);
  if (found == scope_->symbols.end()) {
    std::vector<std::string> known = scope_->names();
    for (const auto& local : locals_) known.push_back(local.first);
    reject(
        syntax.span, "'", syntax.text, "' is not declared",
        suggestion(syntax.text, known, "; declare it above, as an input, param, const or stage"));
  }
  if (found->second.form == Symbol::Form::later) {
    reject(syntax.span, "'", syntax.text, "' is not computed yet; a stage reads those above it, ",
           "or itself with 'along', or the step before in 'iterate'");
  }
  if (found->second.form == Symbol::Form::inner) {
    reject(syntax.span, "'", syntax.text, "' has a value for each step of its iterate; only a ",
           "state has one after the '}', so make it the next of one");
  }
  return found->second;
}

const Symbol& Formulas::array_named(const Syntax& syntax) const {
  const auto local = locals_.find(syntax.text);
  const Symbol* const found = local != locals_.end() ? local->second.array : &symbol(syntax);
  if (found != nullptr && found->form == Symbol::Form::array) return *found;
  reject(syntax.span, "'", syntax.text, "' is one number; ",
         syntax.form == Syntax::Form::index ? "remove its index" : "give an array");
}

int Formulas::axis_named(const Syntax& name) const {
  const auto local = locals_.find(name.text);
  const bool is_local = local != locals_.end() && local->second.axis != none;
  return is_local && name.form == Syntax::Form::name ? local->second.axis : scope_->axis(name);
}

Typed Formulas::named(const Syntax& syntax) {
  const std::string& name = syntax.text;
  int axis = none;
  if (const auto local = locals_.find(name); local != locals_.end()) {
    const Local& own = local->second;
    height_ = std::max(height_, own.height);
    if (own.value) return *own.value;
    if (own.array != nullptr) return read(*own.array, syntax);
    axis = own.axis;
  } else if (name == "step" && !scope_->symbols.contains(name) &&
             scope_->symbols.contains(step_symbol)) {
    return scope_->symbols.at(step_symbol).value.value_or(graph_->integer(0));
  } else if (!scope_->symbols.contains(name) && built_in().contains(name)) {
    return graph_->real(built_in().at(name));
  } else {
    const Symbol& found = symbol(syntax);
    if (found.value) return *found.value;
    if (found.form == Symbol::Form::array) return read(found, syntax);
    axis = found.id;
  }
  if (use_ == Use::extent) return graph_->extent(axis);
  if (name.starts_with('.'))
    reject(syntax.span, "'...' has no index here; add it to the stage's axes, or reduce over it");
  reject(syntax.span, "axis '", name, "' has no index here; add it to the stage's axes, or reduce ",
         "over it, as in sum(", name, ": ...)");
}

Typed Formulas::operation(const Syntax& syntax) {
  std::vector<Typed> operands = values(syntax.parts);
  if (!is_bit_operator(syntax.text)) return arithmetic_.operation(syntax.text, operands);
  if (syntax.text == "^" && operands[0].is_integer() && syntax.parts[1].text == "2") {
    graph_->warnings.emplace_back(syntax.span,
                                  "warning: '^' is the exclusive or of bits; a square "
                                  "is pow(a, 2), and 0x2 says that bits are meant");
  }
  return bit_operation(*graph_, syntax, operands);
}

Typed Formulas::called(const Syntax& syntax) {
  const std::string& name = syntax.text;
  if (scope_->pipelines.contains(name)) {
    reject(syntax.span,
           "a pipeline gives whole arrays; call it on a line of its own, as in b = ", name, "(a)");
  }
  if (const auto own = scope_->functions.find(name); own != scope_->functions.end())
    return applied(syntax, own->second);
  const std::optional<halation_type> type = type_named(name);
  if ((type || name == "extent") && syntax.parts.size() != 1) {
    reject(syntax.span, name, " takes 1 argument; write ", name, type ? "(a)" : "(x)");
  }
  if (type) return cast(syntax, *type);
  if (name == "extent") return graph_->extent(axis_named(syntax.parts[0]));
  std::vector<std::string> known = function_names();
  if (std::ranges::find(known, name) != known.end()) {
    if (auto result = arithmetic_.function(name, values(syntax.parts), syntax.span)) return *result;
  }
  if (std::ranges::find(reduction_names(), name) != reduction_names().end()) {
    const char* const first = name == "percentile" ? "(90, " : "(";
    reject(syntax.span, name, " needs its axes or ranges; write ", name, first, "x: a[x]) or ",
           name, first, "i in -1..1: a[x + i])");
  }
  if (scope_->symbols.contains(name)) {
    reject(syntax.span, "'", name, "' is not a function; read an array with square brackets");
  }
  if (name == "where" && syntax.parts.size() != 3)
    reject(syntax.span, "a list is a stage; write points[n, k] = where(y, x: test) limit 1000");
  std::vector<std::string> own;
  own.reserve(scope_->functions.size() + scope_->pipelines.size());
  for (const auto& function : scope_->functions) own.push_back(function.first);
  for (const auto& pipeline : scope_->pipelines) own.push_back(pipeline.first);
  reject(syntax.span, "there is no function '", name, "'",
         same_function(name, known,
                       suggestion(name, own,
                                  "; 'def' makes one, 'use' brings a pipeline, and "
                                  "there are extent, " +
                                      joined(known))));
}

Typed Formulas::cast(const Syntax& syntax, halation_type type) {
  const Arithmetic outer = arithmetic_;
  if (type == HALATION_F32) {
    const Region own{text_of(outer.region().name, '#', syntax.span.begin, '#', ++casts_), true};
    scope_->precision.follow(outer.region(), own);
    arithmetic_ = {*graph_, scope_->precision, own};
  }
  const Value stored = arithmetic_.cast(value_for(syntax.parts[0], type), type);
  arithmetic_ = outer;
  return {stored, type};
}

}  // namespace halation::compiler
