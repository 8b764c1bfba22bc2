#include "compiler/check/checker.h"

#include <algorithm>

#include "compiler/check/border_clause.h"
#include "compiler/check/stages.h"
#include "contract/elements.h"

namespace halation::compiler {
namespace {

using Form = Declaration::Form;

void require_room(size_t count, size_t limit, const char* things, Span span) {
  if (count > limit) {
    reject(span, "there are more than ", limit, ' ', things,
           ", which is the limit; split the file");
  }
}

std::optional<halation_type> declared_type(const Declaration& declaration) {
  if (!declaration.type) return std::nullopt;
  const Syntax& name = *declaration.type;
  if (const auto type = type_named(name.text)) return type;
  reject(name.span, "there is no type '", name.text, "'; there are ", joined(type_names()));
}

class Checker {
 public:
  explicit Checker(Precision& precision) : scope_(precision) {}

  Graph check(const std::vector<Declaration>& declarations) {
    size_t stages = 0;
    size_t inputs = 0;
    // Stages come last, so that the file's border and every fixed extent hold for all of them.
    for (const Declaration& declaration : declarations) {
      stages += declaration.form == Form::stage;
      inputs += declaration.form == Form::input;
      require_room(stages, limits::stages, "stages", declaration.name.span);
      require_room(inputs, limits::inputs, "inputs", declaration.name.span);
      declare(declaration);
    }
    for (const auto& [array, declaration] : awaiting_borders_) set_borders(array, *declaration);
    for (const Declaration& declaration : declarations) {
      if (declaration.form == Form::stage) add_stage(declaration);
    }
    if (std::ranges::none_of(graph_.arrays, &Array::output)) {
      reject(declarations.empty() ? Span{} : declarations.back().name.span,
             "nothing is an output; put 'output' before a stage");
    }
    graph_.wraps = true;
    return std::move(graph_);
  }

 private:
  void declare(const Declaration& declaration) {
    const Syntax& name = declaration.name;
    for (const Syntax& axis : declaration.axes) {
      if (!axis.parts.empty()) define_axis(axis, axis.parts[0]);
    }
    switch (declaration.form) {
      case Form::input: declare_input(declaration); break;
      case Form::param: declare_param(declaration); break;
      case Form::stage: add(name, {Symbol::Form::later}); break;
      case Form::axis: define_axis(name, formula_of(declaration)); break;
      case Form::constant: declare_constant(declaration); break;
      case Form::border:
        if (file_border_ != nullptr) {
          reject(name.span, "the file has a border already; list the axes in one, as in border y: ",
                 "edge, x: wrap, or put it in a stage's own declaration");
        }
        file_border_ = &declaration.borders;
    }
  }

  static const Syntax& formula_of(const Declaration& declaration) {
    return declaration.value ? *declaration.value : declaration.name;
  }

  void add(const Syntax& name, const Symbol& symbol) {
    if (!scope_.symbols.emplace(name.text, symbol).second) {
      reject(name.span, "'", name.text, "' is declared already; choose another name");
    }
  }

  [[nodiscard]] bool is_axis(const std::string& name) const {
    const auto found = scope_.symbols.find(name);
    return found != scope_.symbols.end() && found->second.form == Symbol::Form::axis;
  }

  int axis_or_new(const Syntax& name, int64_t fixed = 0) {
    if (is_axis(name.text)) return scope_.symbols.at(name.text).id;
    require_room(++named_axes_, limits::named_axes, "axes", name.span);
    const int axis = graph_.add_axis(name.text, fixed);
    add(name, {Symbol::Form::axis, axis});
    return axis;
  }

  int fix_axis(const Syntax& name, int64_t extent) {
    const int id = axis_or_new(name, extent);
    Axis& axis = graph_.axes[id];
    if (axis.derived != nullptr || (axis.fixed != 0 && axis.fixed != extent)) {
      reject(name.span, "axis '", name.text, "' has another extent already, and here it has ",
             extent, "; give this one another name");
    }
    axis.fixed = extent;
    return id;
  }

  void define_axis(const Syntax& name, const Syntax& formula) {
    Formulas formulas(scope_, {}, Formulas::Use::extent);
    const Typed extent = formulas.value(formula);
    if (extent.is_constant()) {
      fix_axis(name,
               formulas.whole_number(formula, "an extent", {1, HALATION_PIPELINE_MAX_EXTENT}));
      return;
    }
    for (const Value node : nodes_under(extent.nodes())) {
      const bool plain =
          node->op == Op::constant || node->op == Op::extent ||
          (node->op >= Op::add && node->op <= Op::maximum && node->op != Op::rounded_divide);
      if (!plain || !extent.is_plain() || !node->is_integer() ||
          !range_of(HALATION_I64).contains(node->range)) {
        reject(formula.span,
               "an extent is made of axes, whole numbers, +, -, *, //, %, min and max;",
               " write one such as (y + 1) // 2");
      }
    }
    if (is_axis(name.text))
      reject(name.span, "axis '", name.text, "' has an extent already; rename it");
    const int axis = axis_or_new(name);
    graph_.axes[axis].derived = extent.node();
  }

  static void require_rank(size_t rank, Span span) {
    if (rank > limits::rank) {
      reject(span, "this has more than ", limits::rank, " axes, which is the limit; join two");
    }
  }

  void declare_input(const Declaration& declaration) {
    Array input{Input{}, declaration.name.text, declaration.name.span};
    require_rank(declaration.axes.size(), input.span);
    for (const Syntax& axis : declaration.axes) input.axes.push_back(axis_or_new(axis));
    input.type = declared_type(declaration).value_or(HALATION_F32);
    if (is_integer(input.type)) input.range = range_of(input.type);
    add_array(input, declaration);
  }

  void add_array(const Array& array, const Declaration& declaration) {
    const int id = graph_.add_array(array);
    add(declaration.name, {Symbol::Form::array, id});
    if (declaration.type) scope_.typed_arrays.insert(id);
    awaiting_borders_.emplace_back(id, &declaration);
  }

  Value constant(const Syntax& syntax, std::optional<halation_type> type) {
    Formulas formulas(scope_);
    const Typed value = formulas.value(syntax).mapped(std::identity());
    if (!value.is_constant()) {
      reject(syntax.span, "this must be known when compiling; use numbers and consts, or a stage");
    }
    if (!type && !value.is_plain())
      reject(syntax.span, "no type holds this number; make it a float");
    if (!type) return value.node();
    const Value stored = formulas.arithmetic().cast(value, *type);
    if (is_integer(*type) && !formulas.arithmetic().compare(Op::equal, stored, value)->equals(1)) {
      reject(syntax.span, contract::type_name(*type), " does not hold this value; change the type");
    }
    return stored;
  }

  void declare_param(const Declaration& declaration) {
    const Syntax& name = declaration.name;
    require_room(graph_.params.size() + 1, limits::params, "params", name.span);
    const std::optional<halation_type> type = declared_type(declaration);
    if (!type || *type == HALATION_F16 || *type == HALATION_BF16) {
      reject(name.span, "a param is an integer, an f32 or an f64; write param ", name.text,
             ": f32 = 1");
    }
    graph_.params.push_back(
        {name.text, *type, declaration.value ? constant(*declaration.value, type) : nullptr});
    const int id = static_cast<int>(graph_.params.size()) - 1;
    add(name, {Symbol::Form::value, none, graph_.make(Op::param, {}, ParamId{id})});
  }

  void declare_constant(const Declaration& declaration) {
    const Syntax& value = formula_of(declaration);
    const std::optional<halation_type> type = declared_type(declaration);
    if (value.form != Syntax::Form::list) {
      add(declaration.name, {Symbol::Form::value, none, constant(value, type)});
      return;
    }
    Array table{Table{}, declaration.name.text, declaration.name.span};
    for (const Syntax* list = &value; list->form == Syntax::Form::list; list = list->parts.data()) {
      if (list->parts.empty()) reject(list->span, "this list is empty; give it a number");
      require_rank(table.axes.size() + 1, list->span);
      table.axes.push_back(graph_.add_axis(table.name, std::ssize(list->parts)));
    }
    add_entries(table, value, 0, type);
    std::vector<Value>& entries = table.as<Table>().entries;
    const Kind kind = std::ranges::max(entries, {}, &Node::kind)->kind;
    for (Value& entry : entries) entry = graph_.convert(entry, kind);
    table.range = entries[0]->range;
    for (const Value entry : entries) table.range = hull(table.range, entry->range);
    const bool integers = entries[0]->is_integer();
    const auto fitting = integers ? narrowest_type(table.range) : type_of(entries[0]);
    if (!fitting) reject(value.span, "no one type holds these numbers; make them floats");
    // A list of floats keeps all its digits, for the stages that are f64.
    table.type = type.value_or(integers ? *fitting : HALATION_F64);
    if (!integers && !type) scope_.adaptable_tables.insert(static_cast<int>(graph_.arrays.size()));
    add_array(table, declaration);
  }

  void add_entries(Array& table, const Syntax& item, size_t depth,
                   std::optional<halation_type> type) {
    if (depth == table.axes.size()) {
      table.as<Table>().entries.push_back(constant(item, type));
      return;
    }
    const int64_t length = graph_.axes[table.axes[depth]].fixed;
    if (item.form != Syntax::Form::list || std::ssize(item.parts) != length) {
      reject(item.span, "the first row has ", length, " items; give this one as many");
    }
    for (const Syntax& part : item.parts) add_entries(table, part, depth + 1, type);
  }

  void set_borders(int array, const Declaration& declaration) {
    apply_borders(scope_, array, file_border_ != nullptr ? *file_border_ : no_border_, declaration);
  }

  void add_stage(const Declaration& declaration) {
    require_rank(declaration.axes.size(), declaration.name.span);
    const int id = define_stage(scope_, declaration, declared_type(declaration), [&](int64_t bins) {
      return declaration.axes.empty() ? graph_.add_axis("bin", bins)
                                      : fix_axis(declaration.axes.back(), bins);
    });
    scope_.symbols[declaration.name.text] = {Symbol::Form::array, id};
    set_borders(id, declaration);
  }

  Scope scope_;
  Graph& graph_ = scope_.graph;
  const std::vector<Syntax>* file_border_ = nullptr;
  std::vector<Syntax> no_border_;
  std::vector<std::pair<int, const Declaration*>> awaiting_borders_;
  size_t named_axes_ = 0;
};

}  // namespace

Graph check(std::string_view text) {
  const std::vector<Declaration> declarations = parse(text);
  Precision precision;
  Graph graph = Checker(precision).check(declarations);
  return precision.spread() ? Checker(precision).check(declarations) : std::move(graph);
}

}  // namespace halation::compiler
