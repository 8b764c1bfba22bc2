#include "generators/language/checker.h"

#include <algorithm>

#include "generators/language/border_clause.h"
#include "generators/language/limits.h"
#include "generators/language/rewrite.h"
#include "halation/pipeline.h"

namespace halation::language {
namespace {

using Form = Declaration::Form;
using Role = Array::Role;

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
      try {
        if (declaration.form == Form::stage) define_stage(declaration);
      } catch (const Overflow&) {
        reject(declaration.name.span, "this stage's integers may not fit in 64 bits; cast a part ",
               "of it, as in f64(a)");
      }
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
    Formulas formulas(scope_, Kind::f32, Formulas::Use::extent);
    const Value extent = formulas.value(formula).value;
    if (extent->is_constant()) {
      fix_axis(name,
               formulas.whole_number(formula, "an extent", {1, HALATION_PIPELINE_MAX_EXTENT}));
      return;
    }
    for (const Value node : nodes_under({extent})) {
      const bool plain =
          node->op == Op::constant || node->op == Op::extent ||
          (node->op >= Op::add && node->op <= Op::maximum && node->op != Op::rounded_divide);
      if (!plain || !node->is_integer() || !range_of(HALATION_I64).contains(node->range)) {
        reject(formula.span,
               "an extent is made of axes, whole numbers, +, -, *, //, %, min and max;",
               " write one such as (y + 1) // 2");
      }
    }
    if (is_axis(name.text))
      reject(name.span, "axis '", name.text, "' has an extent already; rename it");
    const int axis = axis_or_new(name);
    graph_.axes[axis].derived = extent;
  }

  static void require_rank(size_t rank, Span span) {
    if (rank > limits::rank) {
      reject(span, "this has more than ", limits::rank, " axes, which is the limit; join two");
    }
  }

  void declare_input(const Declaration& declaration) {
    Array input{Role::input, declaration.name.text, declaration.name.span};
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
    const Value value = formulas.value(syntax).value;
    if (!value->is_constant()) {
      reject(syntax.span, "this must be known when compiling; use numbers and consts, or a stage");
    }
    if (!type) return value;
    const Value stored = formulas.arithmetic().cast(value, *type);
    if (is_integer(*type) &&
        (value->is_integer() ? stored != value : stored->number() != value->real)) {
      reject(syntax.span, halation_type_name(*type), " does not hold this value; change the type");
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
    add(name, {Symbol::Form::value, none, graph_.make(Op::param, {}, id)});
  }

  void declare_constant(const Declaration& declaration) {
    const Syntax& value = formula_of(declaration);
    const std::optional<halation_type> type = declared_type(declaration);
    if (value.form != Syntax::Form::list) {
      add(declaration.name, {Symbol::Form::value, none, constant(value, type)});
      return;
    }
    Array table{Role::table, declaration.name.text, declaration.name.span};
    for (const Syntax* list = &value; list->form == Syntax::Form::list; list = list->parts.data()) {
      if (list->parts.empty()) reject(list->span, "this list is empty; give it a number");
      require_rank(table.axes.size() + 1, list->span);
      table.axes.push_back(graph_.add_axis(table.name, std::ssize(list->parts)));
    }
    add_entries(table, value, 0, type);
    table.entries = Arithmetic(graph_, Kind::f32).promoted(table.entries);
    table.range = table.entries[0]->range;
    for (const Value entry : table.entries) table.range = hull(table.range, entry->range);
    const bool integers = table.entries[0]->is_integer();
    const auto fitting = integers ? narrowest_type(table.range) : type_of(table.entries[0]);
    if (!fitting) reject(value.span, "no one type holds these numbers; make them floats");
    // A list of floats keeps all its digits, for the stages that are f64.
    table.type = type.value_or(integers ? *fitting : HALATION_F64);
    if (!integers && !type) scope_.adaptable_tables.insert(static_cast<int>(graph_.arrays.size()));
    add_array(table, declaration);
  }

  void add_entries(Array& table, const Syntax& item, size_t depth,
                   std::optional<halation_type> type) {
    if (depth == table.axes.size()) {
      table.entries.push_back(constant(item, type));
      return;
    }
    const int64_t length = graph_.axes[table.axes[depth]].fixed;
    if (item.form != Syntax::Form::list || std::ssize(item.parts) != length) {
      reject(item.span, "the first row has ", length, " items; give this one as many");
    }
    for (const Syntax& part : item.parts) add_entries(table, part, depth + 1, type);
  }

  void set_borders(int array, const Declaration& declaration) {
    apply_borders(scope_, array, file_border_ != nullptr ? *file_border_ : no_border_,
                  declaration.borders);
  }

  void define_stage(const Declaration& declaration) {
    Array stage{Role::stage, declaration.name.text, declaration.name.span};
    stage.output = declaration.output;
    require_rank(declaration.axes.size(), stage.span);
    std::optional<halation_type> type = declared_type(declaration);
    Formulas formulas(scope_, type == HALATION_F64 ? Kind::f64 : Kind::f32);
    for (const Syntax& name : declaration.axes) {
      if (declaration.key && &name == &declaration.axes.back()) break;
      const int axis = scope_.axis({Syntax::Form::name, name.text, name.span});
      if (std::ranges::find(stage.axes, axis) != stage.axes.end()) {
        reject(name.span, "the stage has axis '", name.text,
               "' twice; declare a second one, as in ", "axis ", name.text, "2 = ", name.text);
      }
      stage.axes.push_back(axis);
      formulas.bind(axis);
    }
    const Typed typed = declaration.key ? binned(declaration, *declaration.key, formulas, stage)
                                        : formulas.value(formula_of(declaration));
    stage.body = type ? formulas.arithmetic().cast(typed, *type) : typed.value;
    stage.needs = formulas.needs();

    if (const auto interior = interior_of(scope_, stage, declaration.borders)) {
      const Value kept = graph_.make(Op::minimum, {formulas.reads_are_inside(), interior->kept});
      const Value fill = type ? formulas.arithmetic().cast(interior->fill, *type) : interior->fill;
      stage.body = formulas.arithmetic().select(kept, stage.body, fill);
    } else if (!type && typed.type && kind_of(*typed.type) == stage.body->kind &&
               (!is_integer(*typed.type) || range_of(*typed.type).contains(stage.body->range))) {
      type = typed.type;
    }
    stage.type = type.value_or(type_of(stage.body));
    stage.range = stage.body->range;
    if (cost_of(graph_, {stage.body}).code > limits::stage_operations) {
      reject(stage.span, "this stage has more than ", limits::stage_operations,
             " operations, which is the limit; make parts of it stages");
    }
    const int id = graph_.add_array(stage);
    scope_.symbols[stage.name] = {Symbol::Form::array, id};
    // A type that the stage only inherits does not saturate its border's value.
    if (declaration.type) scope_.typed_arrays.insert(id);
    set_borders(id, declaration);
    if (type) scope_.typed_arrays.insert(id);
  }

  // Gives the stage its last axis, and returns the read of its bins.
  Typed binned(const Declaration& declaration, const Syntax& key, Formulas& formulas,
               Array& stage) {
    Array fold{Role::fold, stage.name + ".bins", stage.span, stage.axes};
    const Typed typed = formulas.histogram(formula_of(declaration), key, fold);
    const halation_type type = typed.type.value_or(type_of(typed.value));
    if (!declaration.bins && type != HALATION_U8 && type != HALATION_U16) {
      reject(key.span, "this key is ", halation_type_name(type),
             ", and only u8 and u16 have a bin ",
             "for each value; add the number of bins, as in 'bins 1000'");
    }
    const int64_t bins =
        declaration.bins
            ? formulas.whole_number(*declaration.bins, "the number of bins", {1, limits::bins})
            : static_cast<int64_t>(range_of(type).size());
    const int axis = declaration.axes.empty() ? graph_.add_axis("bin", bins)
                                              : fix_axis(declaration.axes.back(), bins);
    const auto has_it = [&](const std::vector<int>& axes) {
      return std::ranges::count(axes, axis) > 0;
    };
    if (has_it(fold.axes) || has_it(fold.reduced)) {
      reject(stage.span, "the last axis holds the bins; give it a name of its own");
    }
    stage.axes.push_back(axis);
    fold.axes = stage.axes;
    fold.needs = formulas.needs();
    return {graph_.make(Op::read, graph_.indices(stage.axes), graph_.add_array(fold)),
            HALATION_I64};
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
  return Checker().check(parse(text));
}

}  // namespace halation::language
