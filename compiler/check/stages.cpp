#include "compiler/check/stages.h"

#include <algorithm>
#include <span>

#include "compiler/check/border_clause.h"
#include "compiler/check/growth.h"
#include "compiler/ir/cost.h"

namespace halation::compiler {
namespace {

bool holds(halation_type type, const Typed& typed) {
  return typed.is_plain() && kind_of(type) == typed.kind() &&
         (!is_integer(type) || range_of(type).contains(typed.node()->range));
}

class StageDefiner {
 public:
  StageDefiner(Scope& scope, Axes& axes, const Declaration& declaration,
               std::optional<halation_type> type)
      : scope_(scope), axes_(axes), declaration_(declaration), type_(type) {
    if (type == HALATION_F64) scope.precision.require_f64(region_);
  }

  int define(const std::vector<Syntax>& file_border) {
    require_rank(declaration_.axes.size(), stage_.span);
    std::optional<Recurrence> recurrence;
    int past = none;
    if (declaration_.along)
      std::tie(recurrence, past) = start_scan(*declaration_.along, file_border);
    Typed typed = with_interior(stored(element()));
    stage_.needs = formulas_.needs();
    if (cost_of(graph_, typed.nodes()).code > limits::stage_operations) {
      reject(stage_.span, "this stage has more than ", limits::stage_operations,
             " operations, which is the limit; make parts of it stages");
    }

    // A sum is i64 to a caller, whatever its range.
    const bool is_sum = typed.type == HALATION_I64;
    const bool is_typed = typed.type && (is_sum || holds(*typed.type, typed));
    if (!typed.is_plain() || (is_sum && !holds(HALATION_I64, typed))) {
      typed = kept_in_parts(typed, is_sum);
    } else if (!is_typed) {
      typed = typed.is_integer() ? typed.node() : arithmetic_.floats({typed})[0];
    }
    const int id = add(stage_, typed);
    if (recurrence && typed.node()->recurs) {
      recurrence->body = typed.node();
      graph_.arrays[id].definition = *recurrence;
      graph_.arrays[past].as<Past>().of = id;
    }
    if (is_typed) scope_.whole.typed_arrays.insert(id);
    if (!is_typed && !typed.is_integer()) scope_.whole.untyped_floats[id] = region_;
    return id;
  }

 private:
  Typed element() {
    const Syntax& formula = parts_.formula;
    const std::string kind = formula.form == Syntax::Form::reduction ? formula.text : "";
    const std::optional<Syntax>& option = declaration_.option;
    const bool has_regions = kind == "components" || kind == "hysteresis";
    if (option && (option->text == "limit" ? kind != "where" : !has_regions)) {
      reject(option->span, "'", option->text, "' follows ",
             option->text == "limit" ? "where" : "components", "(...) alone; remove it");
    }
    const bool is_special = !declaration_.keys.empty() || kind == "where" || has_regions;
    if (is_special && declaration_.along)
      reject(declaration_.along->span, "bins, lists and labels are no scans; remove this");
    if (!declaration_.keys.empty()) {
      Typed bins = binned(parts_);
      if (!type_ || !is_integer(*type_)) arithmetic_.take_as_float(bins);
      return bins;
    }
    if (is_special) return kind == "where" ? listed(parts_) : labels(parts_);
    if (!declaration_.along) parts_.bind_axes(declaration_.axes.size());
    return formulas_.value_for(formula, type_);
  }

  // Returns the array that the stage's own name stands for meanwhile, too.
  std::pair<Recurrence, int> start_scan(const Syntax& along,
                                        const std::vector<Syntax>& file_border) {
    const bool is_backward = along.form == Syntax::Form::operation;
    const Recurrence recurrence{nullptr, scope_.axis(is_backward ? along.parts[0] : along),
                                is_backward};
    parts_.bind_axes(declaration_.axes.size());
    if (std::ranges::count(stage_.axes, recurrence.axis) == 0)
      reject(along.span, "a scan runs along one of its stage's own axes; name one of those");
    if (!type_) {
      reject(stage_.span, "a scan reads itself, so it needs a type; write ", declaration_.name.text,
             "[...]: f32 along ...");
    }
    Array past{Past{}, stage_.name, stage_.span, stage_.axes, *type_};
    if (is_integer(*type_)) past.range = range_of(*type_);
    const int id = graph_.add_array(past);
    scope_.whole.typed_arrays.insert(id);
    scope_.symbols[declaration_.name.text] = {
        Symbol::Form::array,
        id,
        {},
        borders_of(scope_, past, past.axes, file_border, declaration_)};
    formulas_.recur(recurrence);
    return {recurrence, id};
  }

  [[nodiscard]] Typed stored(const Typed& typed) const {
    return type_ ? Typed(arithmetic_.cast(typed, *type_), type_) : typed;
  }

  Typed with_interior(const Typed& typed) {
    const auto interior = interior_of(scope_, region_, stage_, declaration_.borders);
    if (!interior) return typed;
    const Value kept = graph_.make(Op::minimum, {formulas_.reads_are_inside(), interior->kept});
    if (!type_) return arithmetic_.select(kept, typed, interior->fill);
    return {graph_.make(Op::select, {kept, typed.node(), stored(interior->fill).node()}), type_};
  }

  int add(Array array, const Typed& typed) {
    const Value body = typed.node();
    array.definition = Map{body};
    array.type = typed.type.value_or(type_of(body));
    array.range = body->range;
    if (typed.is_integer()) array.growth = growth_of(graph_, body);
    return graph_.add_array(array);
  }

  // Readers get the exact value. Returns what a caller gets.
  Typed kept_in_parts(const Typed& typed, bool is_sum) {
    Array part = stage_;
    part.is_part = true;
    for (const Value node : typed.nodes()) {
      part.name = text_of(stage_.name, ".part", stage_.parts.size());
      stage_.parts.push_back(add(part, node));
    }
    const auto is_u64 = [&](int input) { return graph_.arrays[input].type == HALATION_U64; };
    const bool is_unsigned =
        !is_sum && bounds(typed.limbs).low >= 0 && std::ranges::any_of(graph_.inputs(), is_u64);
    const halation_type type = is_unsigned ? HALATION_U64 : HALATION_I64;
    auto next = stage_.parts.begin();
    const Typed read = typed.mapped([&](Value /*node*/) {
      return graph_.make(Op::read, graph_.indices(stage_.axes), ArrayId{*next++});
    });
    return {arithmetic_.cast(read, type), type};
  }

  Scope& scope_;
  Axes& axes_;
  const Declaration& declaration_;
  std::optional<halation_type> type_;
  Graph& graph_ = scope_.graph;
  Region region_{scope_.prefix + declaration_.name.text, type_ == HALATION_F32};
  Stage parts_{scope_,
               axes_,
               declaration_,
               declaration_.value ? *declaration_.value : declaration_.name,
               Formulas(scope_, region_),
               {Map{}, region_.name, declaration_.name.span}};
  Formulas& formulas_ = parts_.formulas;
  const Arithmetic& arithmetic_ = formulas_.arithmetic();
  Array& stage_ = parts_.array;
};

}  // namespace

void Stage::bind_axes(size_t count) {
  for (const Syntax& name : std::span(declaration.axes).first(count)) {
    const int axis = scope.axis({Syntax::Form::name, name.text, name.span});
    if (std::ranges::find(array.axes, axis) != array.axes.end()) {
      reject(name.span, "the stage has axis '", name.text, "' twice; declare a second one, as in ",
             "axis ", name.text, "2 = ", name.text);
    }
    array.axes.push_back(axis);
    formulas.bind(name.text, axis);
  }
}

Value Stage::add_part(Array part, const char* name) {
  part.name = array.name + '.' + name;
  part.span = array.span;
  part.needs = formulas.needs();
  return scope.graph.make(Op::read, scope.graph.indices(part.axes),
                          ArrayId{scope.graph.add_array(part)});
}

int define_stage(Scope& scope, Axes& axes, const Declaration& declaration,
                 std::optional<halation_type> type, const std::vector<Syntax>& file_border) {
  return within_limits(declaration.name.span, [&] {
    return StageDefiner(scope, axes, declaration, type).define(file_border);
  });
}

}  // namespace halation::compiler
