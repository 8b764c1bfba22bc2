#include "compiler/check/numbers.h"

#include <cmath>

#include "compiler/check/formulas.h"
#include "contract/elements.h"

namespace halation::compiler {
namespace {

using enum Syntax::Form;

Value constant(Scope& scope, const Given& given, std::optional<halation_type> type) {
  const Formulas formulas(scope);
  const Typed value = given.value.mapped(std::identity());
  if (!value.is_constant()) {
    reject(given.span, "this must be known when compiling; use numbers and consts, or a stage");
  }
  if (!type && !value.is_plain()) reject(given.span, "no type holds this number; make it a float");
  if (!type) return value.node();
  const Value stored = formulas.arithmetic().cast(value, *type);
  if (is_integer(*type) && !formulas.arithmetic().compare(Op::equal, stored, value)->equals(1)) {
    reject(given.span, contract::type_name(*type), " does not hold this value; change the type");
  }
  return stored;
}

Value constant(Scope& scope, const Syntax& syntax, std::optional<halation_type> type) {
  return constant(scope, Given{Formulas(scope).value(syntax), syntax.span}, type);
}

bool is_below(Value a, Value b) {
  return a->is_integer() ? a->range.low < b->range.low : a->real < b->real;
}

void require_allowed(const Param& param, Value value, Span span) {
  if (param.least != nullptr &&
      (is_below(value, param.least) || is_below(param.most, value) || std::isnan(value->real))) {
    reject(span, param.name, " is ", number_text(value), "; give one from ",
           number_text(param.least), " to ", number_text(param.most));
  }
}

Param param_of(Scope& scope, const Declaration& declaration) {
  const Syntax& word = declaration.name;
  const std::optional<halation_type> type = declared_type(scope, declaration);
  if (!type || *type == HALATION_F16 || *type == HALATION_BF16) {
    reject(word.span, "a param is an integer, an f32 or an f64; write param ", word.text,
           ": f32 = 1");
  }
  Param param{word.text, *type};
  if (is_integer(*type)) param.range = range_of(*type);
  if (!declaration.range.empty()) {
    param.least = constant(scope, declaration.range[0], type);
    param.most = constant(scope, declaration.range[1], type);
    if (is_below(param.most, param.least)) {
      reject(declaration.range[0].span, "this range is empty; write ", number_text(param.most),
             "..", number_text(param.least));
    }
    param.range = hull(param.least->range, param.most->range);
  }
  if (declaration.value) {
    param.initial = constant(scope, *declaration.value, type);
    require_allowed(param, param.initial, declaration.value->span);
  }
  return param;
}

void narrow(Graph& graph, Param& param, Value least, Value most) {
  if (param.least == nullptr && is_integer(param.type)) {
    param.least = graph.integer(param.range.low);
    param.most = graph.integer(param.range.high);
  }
  if (param.least == nullptr || is_below(param.least, least)) param.least = least;
  if (param.most == nullptr || is_below(most, param.most)) param.most = most;
}

// A formula of the caller's, as the callee's param holds it.
Typed passed(Scope& scope, const Param& param, bool has_range, const Given& given) {
  const Formulas formulas(scope);
  const Arithmetic& arithmetic = formulas.arithmetic();
  if (!is_integer(param.type)) {
    const Value own = given.value.node();
    if (has_range && own->op == Op::param && !own->is_integer())
      narrow(scope.graph, scope.graph.params[own->param()], param.least, param.most);
    return arithmetic.cast(given.value, param.type);
  }
  if (!given.value.is_integer())
    reject(given.span, param.name, " is an integer, and this is a float; round it with i32(a)");
  const Typed value = refusing_outside(scope.graph, given.value, param.range);
  if (has_range && !param.range.contains(bounds(value.limbs))) {
    reject(given.span, "this may be outside the range of ", param.name, "; write clamp(a, ",
           number_text(param.least), ", ", number_text(param.most), ")");
  }
  // Unlike a cast, this may size an axis.
  return arithmetic.clamp(value, scope.graph.integer(param.range.low),
                          scope.graph.integer(param.range.high));
}

// A formula of lists and tables as a list of formulas, as NumPy broadcasts a number or a like list.
Syntax spread(Scope& scope, Syntax syntax) {
  scope.whole.count_part(syntax.span);
  const Symbol* const named = scope.find(syntax.text, Symbol::Form::array);
  if (named != nullptr && (syntax.form == name || syntax.form == index)) {
    const Array& table = scope.graph.arrays[named->id];
    if (!table.is<Table>() || syntax.parts.size() >= table.axes.size()) return syntax;
    Syntax all{list, "[", syntax.span};
    for (int64_t entry = 0; entry < scope.graph.axes[table.axes[syntax.parts.size()]].fixed;
         ++entry) {
      Syntax read{index, syntax.text, syntax.span, syntax.parts};
      read.parts.push_back({number, std::to_string(entry), syntax.span});
      all.parts.push_back(spread(scope, read));
    }
    return all;
  }
  if (syntax.form != operation && syntax.form != call && syntax.form != list) return syntax;
  for (Syntax& part : syntax.parts) part = spread(scope, std::move(part));
  const auto first = std::ranges::find(syntax.parts, list, &Syntax::form);
  if (syntax.form == list || first == syntax.parts.end()) return syntax;
  const auto rank_of = [](const Syntax* item) {
    int rank = 0;
    for (; item->form == list && !item->parts.empty(); item = item->parts.data()) ++rank;
    return rank;
  };
  Syntax all{list, "[", syntax.span};
  for (size_t entry = 0; entry < first->parts.size(); ++entry) {
    Syntax own{syntax.form, syntax.text, syntax.span};
    for (const Syntax& part : syntax.parts) {
      if (part.form == list &&
          (part.parts.size() != first->parts.size() || rank_of(&part) != rank_of(&*first))) {
        reject(part.span, "these lists have two shapes; give them one");
      }
      own.parts.push_back(part.form == list ? part.parts[entry] : part);
    }
    all.parts.push_back(spread(scope, std::move(own)));
  }
  return all;
}

void add_entries(Scope& scope, Array& table, const Syntax& item, size_t depth,
                 std::optional<halation_type> type) {
  if (depth == table.axes.size()) {
    table.as<Table>().entries.push_back(constant(scope, item, type));
    return;
  }
  const int64_t length = scope.graph.axes[table.axes[depth]].fixed;
  if (item.form != list || std::ssize(item.parts) != length) {
    reject(item.span, "the first row has ", length, " items; give this one as many");
  }
  for (const Syntax& part : item.parts) add_entries(scope, table, part, depth + 1, type);
}

int add_table(Scope& scope, const Syntax& word, const Syntax& value,
              std::optional<halation_type> type) {
  Graph& graph = scope.graph;
  Array table{Table{}, scope.prefix + word.text, word.span};
  for (const Syntax* row = &value; row->form == list; row = row->parts.data()) {
    if (row->parts.empty()) reject(row->span, "this list is empty; give it a number");
    require_rank(table.axes.size() + 1, row->span);
    table.axes.push_back(graph.add_axis(word.text, std::ssize(row->parts)));
  }
  add_entries(scope, table, value, 0, type);
  std::vector<Value>& entries = table.as<Table>().entries;
  const Kind kind = std::ranges::max(entries, {}, &Node::kind)->kind;
  for (Value& entry : entries) entry = graph.convert(entry, kind);
  table.range = entries[0]->range;
  for (const Value entry : entries) table.range = hull(table.range, entry->range);
  const bool integers = entries[0]->is_integer();
  const auto fitting = integers ? narrowest_type(table.range) : type_of(entries[0]);
  if (!fitting) reject(value.span, "no one type holds these numbers; make them floats");
  // A list of floats keeps all its digits, for the stages that are f64.
  table.type = type.value_or(integers ? *fitting : HALATION_F64);
  const int id = graph.add_array(table);
  if (!integers && !type) scope.whole.adaptable_tables.insert(id);
  if (type) scope.whole.typed_arrays.insert(id);
  scope.add(word, {Symbol::Form::array, id});
  return id;
}

}  // namespace

std::optional<halation_type> declared_type(const Scope& scope, const Declaration& declaration) {
  if (!declaration.type) return std::nullopt;
  const Syntax& word = *declaration.type;
  if (word.form == call) {
    const Symbol* const array =
        word.parts.size() == 1 ? scope.find(word.parts[0].text, Symbol::Form::array) : nullptr;
    if (array == nullptr)
      reject(word.span, word.text, "() takes one array from above, as in ", word.text, "(image)");
    const halation_type own = scope.graph.arrays[array->id].type;
    if (word.text == "type") return own;
    return own == HALATION_F32 || contract::type_size(own) <= 2 ? HALATION_F32 : HALATION_F64;
  }
  if (const auto type = type_named(word.text)) return type;
  reject(word.span, "there is no type '", word.text, "'; there are ", joined(type_names()));
}

Typed refusing_outside(Graph& graph, const Typed& value, const Range& allowed) {
  const Value node = value.node();
  const Value own = node->op == Op::within ? node->operands[0] : node;
  if (!value.is_plain() || own->op != Op::param || !own->is_integer() ||
      allowed.contains(node->range)) {
    return value;
  }
  narrow(graph, graph.params[own->param()], graph.integer(allowed.low),
         graph.integer(allowed.high));
  return graph.within(node, allowed);
}

void declare_param(Scope& scope, const Declaration& declaration) {
  Graph& graph = scope.graph;
  require_room(graph.params.size() + 1, limits::params, "params", declaration.name.span);
  graph.params.push_back(param_of(scope, declaration));
  const int id = static_cast<int>(graph.params.size()) - 1;
  scope.add(declaration.name, {Symbol::Form::value, none, graph.make(Op::param, {}, ParamId{id})});
}

void bind_param(Scope& scope, const Declaration& declaration, const std::optional<Given>& given) {
  const Param param = param_of(scope, declaration);
  if (!given && param.initial == nullptr)
    reject(declaration.name.span, "this param has no default; give it, as in ", param.name, " = 1");
  Typed value = param.initial;
  if (given && given->value.is_constant()) {
    value = constant(scope, *given, param.type);
    require_allowed(param, value.node(), given->span);
  } else if (given) {
    value = passed(scope, param, !declaration.range.empty(), *given);
  }
  scope.add(declaration.name, {Symbol::Form::value, none, value});
}

int declare_constant(Scope& scope, const Declaration& declaration,
                     const std::optional<Given>& given) {
  const std::optional<halation_type> type = declared_type(scope, declaration);
  const Syntax value = spread(scope, declaration.value.value_or(declaration.name));
  if (value.form == list && given)
    reject(given->span, "'", declaration.name.text, "' is a table, which takes no number");
  if (value.form == list) return add_table(scope, declaration.name, value, type);
  scope.add(declaration.name,
            {Symbol::Form::value, none,
             given ? constant(scope, *given, type) : constant(scope, value, type)});
  return none;
}

}  // namespace halation::compiler
