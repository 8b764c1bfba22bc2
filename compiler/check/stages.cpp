#include "compiler/check/stages.h"

#include <algorithm>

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
  StageDefiner(Scope& scope, const Declaration& declaration, std::optional<halation_type> type)
      : scope_(scope), declaration_(declaration), type_(type) {
    if (type == HALATION_F64) scope.precision->require_f64(region_);
  }

  int define(const BinAxis& bin_axis) {
    bind_axes();
    const Syntax& formula = declaration_.value ? *declaration_.value : declaration_.name;
    Typed typed = declaration_.key ? binned(formula, *declaration_.key, bin_axis)
                                   : formulas_.value_for(formula, type_);
    typed = with_interior(stored(typed));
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
    graph_.arrays[id].output = declaration_.output;
    if (is_typed) scope_.typed_arrays.insert(id);
    if (!is_typed && !typed.is_integer()) scope_.untyped_floats[id] = region_;
    return id;
  }

 private:
  void bind_axes() {
    for (const Syntax& name : declaration_.axes) {
      if (declaration_.key && &name == &declaration_.axes.back()) break;
      const int axis = scope_.axis({Syntax::Form::name, name.text, name.span});
      if (std::ranges::find(stage_.axes, axis) != stage_.axes.end()) {
        reject(name.span, "the stage has axis '", name.text,
               "' twice; declare a second one, as in ", "axis ", name.text, "2 = ", name.text);
      }
      stage_.axes.push_back(axis);
      formulas_.bind(axis);
    }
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

  // Gives the stage its last axis, and returns the read of its bins.
  Typed binned(const Syntax& formula, const Syntax& key, const BinAxis& bin_axis) {
    Array counts{Scatter{}, stage_.name + ".bins", stage_.span, stage_.axes};
    auto& scatter = counts.as<Scatter>();
    const auto [term, typed] = formulas_.histogram(formula, key, counts);
    const halation_type type = typed.type.value_or(type_of(scatter.key));
    if (!declaration_.bins && type != HALATION_U8 && type != HALATION_U16) {
      reject(key.span, "this key is ", contract::type_name(type),
             ", and only u8 and u16 have a bin for each value; add the number of bins, as in ",
             "'bins 1000'");
    }
    const int axis =
        bin_axis(declaration_.bins ? formulas_.whole_number(*declaration_.bins,
                                                            "the number of bins", {1, limits::bins})
                                   : static_cast<int64_t>(range_of(type).size()));
    if (std::ranges::count(counts.axes, axis) + std::ranges::count(scatter.axes, axis) > 0) {
      reject(stage_.span, "the last axis holds the bins; give it a name of its own");
    }
    stage_.axes.push_back(axis);
    counts.axes = stage_.axes;
    counts.needs = formulas_.needs();
    std::vector<int> bound;
    bound.reserve(scatter.axes.size());
    for (const int reduced : scatter.axes) bound.push_back(graph_.axes[reduced].variable);
    Typed bins = Integers(graph_).summed(term, [&](Value part) {
      scatter.term = part;
      counts.range = range_of_sums(graph_, part, bound);
      counts.growth = summed(graph_, part, bound);
      return graph_.make(Op::read, graph_.indices(stage_.axes), ArrayId{graph_.add_array(counts)});
    });
    bins.type = HALATION_I64;
    return bins;
  }

  Scope& scope_;
  const Declaration& declaration_;
  std::optional<halation_type> type_;
  Graph& graph_ = scope_.graph;
  Region region_{&declaration_.name, type_ == HALATION_F32};
  Formulas formulas_{scope_, region_};
  const Arithmetic& arithmetic_ = formulas_.arithmetic();
  Array stage_{Map{}, declaration_.name.text, declaration_.name.span};
};

}  // namespace

int define_stage(Scope& scope, const Declaration& declaration, std::optional<halation_type> type,
                 const BinAxis& bin_axis) {
  return within_limits(declaration.name.span,
                       [&] { return StageDefiner(scope, declaration, type).define(bin_axis); });
}

}  // namespace halation::compiler
