// An array of the graph, and the kinds of step that may compute one.
#pragma once

#include <optional>

#include "compiler/ir/steps/iterate.h"
#include "compiler/ir/steps/map.h"
#include "compiler/ir/steps/marks.h"
#include "compiler/ir/steps/recurrence.h"
#include "compiler/ir/steps/reduce.h"
#include "compiler/ir/steps/scan.h"
#include "compiler/ir/steps/scatter.h"
#include "compiler/syntax/limits.h"
#include "compiler/syntax/source.h"

namespace halation::compiler {

struct Input {};

struct Table {
  std::vector<Value> entries = {};  // constants, in C order
};

// A new kind of step is added here. The build then asks for its file in compiler/planner/steps/ and
// in generators/pipeline/steps/, and the planner's names its kind in runtime/pipeline/steps/.
using Definition = std::variant<Input, Table, Past, Map, Reduce, Scatter, Scan, Recurrence, Mask,
                                List, Components, Carried, Last>;

template <class T>
concept StepKind = requires { T::formulas; };
// The others are the runtime's own work, and have no lowering.
template <class T>
concept KernelKind = StepKind<T> && !requires { &T::mask; };

// An axis has at least this extent, wherever the array that needs it is not empty.
struct Need {
  int axis;
  int64_t extent;

  auto operator<=>(const Need&) const = default;
};

// An integer lies within `unit`, which includes 0, times the extents of these axes.
struct Growth {
  std::set<int> axes;
  Range unit;
};

struct Array {
  Definition definition;
  std::string name;
  Span span;
  std::vector<int> axes = {};
  halation_type type = HALATION_F32;  // in memory
  Range range = {};
  bool output = false;
  std::optional<Growth> growth = {};
  // Of a stage of integers that its type does not hold: the stages that its readers take instead.
  std::vector<int> parts = {};
  bool is_part = false;  // of a stage or a state, and so with no name in the source
  std::set<Need> needs = {};
  // The axes along which it may be read at any index, with no border. It is then never stored.
  std::set<int> unbounded = {};
  // Whether it is one of a State's, which all keep their axes, their type and an argument's layout.
  bool is_state = false;
  int iteration = none;  // in each of whose steps it is computed, whatever it reads

  template <class T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(definition);
  }
  template <class T>
  [[nodiscard]] T& as() {
    return std::get<T>(definition);
  }
  template <class T>
  [[nodiscard]] const T& as() const {
    return std::get<T>(definition);
  }
  [[nodiscard]] bool is_computed() const {
    return std::visit([]<class T>(const T& /*step*/) { return StepKind<T>; }, definition);
  }
  // A new array with the same elements, which nothing outside the plan knows of.
  [[nodiscard]] Array plain_copy() const {
    Array copy = *this;
    copy.output = copy.is_state = false;
    copy.iteration = none;
    return copy;
  }
  [[nodiscard]] bool has_kernel() const {
    return std::visit([]<class T>(const T& /*step*/) { return KernelKind<T>; }, definition);
  }
  [[nodiscard]] bool is_by_lines() const {
    return is<Recurrence>() && as<Recurrence>().is_by_lines;
  }
  // Of the source's stage, which the arrays that come of it are named after.
  [[nodiscard]] std::string stage_name() const { return name.substr(0, name.find('.')); }

  [[nodiscard]] bool may_be_stored() const {
    return unbounded.empty() && axes.size() <= limits::rank;
  }

  // All that its step computes for one element, or for one term.
  [[nodiscard]] std::vector<Value> formulas() const {
    std::vector<Value> all;
    each_formula(definition, [&](Value formula) { all.push_back(formula); });
    return all;
  }
  template <class Change>
  void change_formulas(const Change& change) {
    each_formula(definition, [&](Value& formula) { formula = change(formula); });
  }

 private:
  template <class Variant, class Visit>
  static void each_formula(Variant& variant, const Visit& visit) {
    std::visit(
        [&]<class T>(T& step) {
          if constexpr (StepKind<std::remove_const_t<T>>) {
            for (const auto member : T::formulas) visit(step.*member);
          }
        },
        variant);
  }
};

}  // namespace halation::compiler
