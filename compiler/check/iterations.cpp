// `iterate`: its states, their next values and its test.
#include <algorithm>
#include <utility>

#include "compiler/check/file_checker.h"
#include "compiler/check/stages.h"
#include "contract/elements.h"

namespace halation::compiler {
namespace {

using Form = Declaration::Form;

Value whole_read(Graph& graph, int array) {
  return graph.make(Op::read, graph.indices(graph.arrays[array].axes), ArrayId{array});
}

// A step may leave any value of the type.
Array state_like(const Array& model, const Definition& role, const std::string& name, Span span) {
  Array state{role, name, span, model.axes, model.type};
  if (is_integer(model.type)) state.range = range_of(model.type);
  state.is_state = true;
  return state;
}

std::string axes_text(const Graph& graph, const Array& array) {
  const auto name = [&](int axis) { return graph.axes[axis].name; };
  return array.axes.empty() ? "no axes" : '[' + joined(array.axes, ", ", name) + ']';
}

void name_counter(Scope& scope, Value value) {
  scope.symbols[step_symbol] = {Symbol::Form::value, none, Typed(value, HALATION_I32)};
}

// Inside the loop, where a counter that has stopped is negative.
Value step_of(Graph& graph, const State& counter) {
  return graph.make(Op::maximum, {whole_read(graph, counter.carried), graph.integer(0)});
}

}  // namespace

Value FileChecker::count_of(const Declaration& head) {
  const Syntax& formula = head.value.value_or(head.name);
  const Typed count = Formulas(scope_, {}, Formulas::Use::extent).value(formula);
  if (count.is_constant()) {
    return graph_.integer(Formulas(scope_, {}, Formulas::Use::extent)
                              .whole_number(formula, "the number of steps", {0, INT32_MAX}));
  }
  if (!is_extent_formula(count)) {
    reject(formula.span, "the number of steps is made of integer params, axes, whole numbers, +, ",
           "-, *, //, %, min and max; where the data decides, give the most, and an 'until'");
  }
  return count.node();
}

// A formula with no axes gets a stage of its own.
int FileChecker::array_for(const Syntax& formula, const std::string& name) {
  if (formula.form == Syntax::Form::name) {
    if (const Symbol* array = scope_.find(formula.text, Symbol::Form::array)) return array->id;
  }
  const auto is_axis = [&](const Syntax& part) {
    return scope_.find(part.text, Symbol::Form::axis) != nullptr;
  };
  if (formula.form == Syntax::Form::index && std::ranges::any_of(formula.parts, is_axis))
    reject(formula.span, "a state is a whole array; give a stage's name, with no indices");
  const Declaration stage{
      .form = Form::stage, .name = {Syntax::Form::name, name, formula.span}, .value = formula};
  const int id = define_stage(scope_, axes_, stage, std::nullopt, {});
  graph_.arrays[id].is_part = true;
  return id;
}

// What --feed gives may have other axes, of the same extents.
int FileChecker::state_copy(int array, const Array& like, const char* role, int iteration) {
  std::vector<Value> indices = graph_.indices(like.axes);
  for (size_t position = 0; const int axis : graph_.arrays[array].axes) {
    indices[position] = graph_.border(indices[position], axis, HALATION_BORDER_EDGE);
    ++position;
  }
  const Value read = graph_.make(Op::read, indices, ArrayId{array});
  Array copy = state_like(like, Map{graph_.convert(read, kind_of(like.type))},
                          like.name + '.' + role, like.span);
  copy.iteration = iteration;
  copy.is_part = true;
  return graph_.add_array(copy);
}

void FileChecker::open_iteration(const Declaration& head, Value count) {
  Whole& whole = scope_.whole;
  OpenIteration open{static_cast<int>(graph_.iterations.size()), whole.iteration, &head};
  std::vector<Borders> borders;
  for (const Syntax& state : head.keys) {
    const Syntax& formula = state.parts[0];
    const int source = array_for(formula, state.text + ".start");
    const Symbol* const named = formula.form == Syntax::Form::name
                                    ? scope_.find(formula.text, Symbol::Form::array)
                                    : nullptr;
    borders.push_back(named != nullptr ? named->borders : Borders{});
    Array carried =
        state_like(graph_.arrays[source], Carried{}, scope_.prefix + state.text, state.span);
    carried.iteration = open.id;
    const Array& given = graph_.arrays[source];
    const bool is_in_memory = given.is<Input>() || given.is<Carried>() || given.is<Last>();
    const int start = is_in_memory ? source : state_copy(source, carried, "start", open.outer);
    const int id = open.states.emplace_back(start, graph_.add_array(carried)).carried;
    if (const auto found = whole.untyped_floats.find(source); found != whole.untyped_floats.end()) {
      whole.untyped_floats[id] = found->second;
    } else {
      whole.typed_arrays.insert(id);
    }
  }
  for (size_t each = 0; each < open.states.size(); ++each) {
    scope_.symbols[head.keys[each].text] = {
        Symbol::Form::array, open.states[each].carried, {}, borders[each]};
  }

  const Wide most = std::clamp<Wide>(count->range.high, 1, INT32_MAX);
  Array counter = state_like({Carried{}, "", {}, {}, HALATION_I32}, Carried{},
                             scope_.prefix + "step", head.name.span);
  counter.range = {-most, most - 1};
  counter.iteration = open.id;
  graph_.iterations.push_back({.count = count, .counter = {.carried = graph_.add_array(counter)}});
  if (&head != given_iteration_)
    name_counter(scope_, step_of(graph_, graph_.iterations.back().counter));
  whole.iteration = open.id;
  iterations_.push_back(std::move(open));
}

void FileChecker::require_fit(const State& state, int next, const Syntax& given) {
  const Array &own = graph_.arrays[state.carried], &value = graph_.arrays[next];
  const Syntax& formula = given.parts[0];
  const bool is_named = formula.form == Syntax::Form::name;
  const std::string name = is_named ? "'" + formula.text + "'" : "this";
  const bool is_fed = iterations_.back().head == given_iteration_;
  if (is_fed ? own.axes.size() != value.axes.size() : own.axes != value.axes) {
    reject(formula.span, "the state '", given.text, "' has ", axes_text(graph_, own), ", and ",
           name, " has ", axes_text(graph_, value), "; give it the same axes, in the same order");
  }
  Whole& whole = scope_.whole;
  const bool widens = is_integer(own.type)
                          ? is_integer(value.type) && range_of(own.type).contains(value.range)
                          : own.type == HALATION_F64 && value.type == HALATION_F32;
  if ((own.type == value.type && (value.parts.empty() || is_fed)) ||
      (widens && value.parts.empty() && !whole.typed_arrays.contains(next))) {
    return;
  }
  // A start with no type of its own follows, when the source is checked again.
  const auto start = whole.untyped_floats.find(state.carried);
  if (start != whole.untyped_floats.end() && value.type == HALATION_F64 &&
      whole.precision.of(start->second) == Kind::f32) {
    return whole.precision.require_f64(start->second);
  }
  const char* const type = contract::type_name(own.type);
  reject(formula.span, "the state '", given.text, "' is ", type, ", and ", name, " is ",
         value.parts.empty() ? contract::type_name(value.type) : "wider than 64 bits", "; ",
         is_named ? text_of("declare it with ': ", type, "'") : text_of("write ", type, "(...)"),
         ", which rounds and saturates, or give the state's start another type");
}

// In the order of the states.
std::vector<int> FileChecker::nexts_of(const OpenIteration& open) {
  const std::vector<Syntax>& names = open.head->keys;
  std::vector<int> nexts(names.size(), none);
  for (const Declaration* line : open.body) {
    if (line->form != Form::next) continue;
    for (const Syntax& given : line->keys) {
      const size_t own = std::ranges::find(names, given.text, &Syntax::text) - names.begin();
      if (own == names.size()) {
        reject(given.span, "'", given.text, "' is no state of this iterate; it has ",
               joined(names, ", ", [](const Syntax& state) { return state.text; }));
      }
      if (nexts[own] != none)
        reject(given.span, "'", given.text, "' has a next already; remove one");
      nexts[own] = array_for(given.parts[0], given.text + ".next");
      require_fit(open.states[own], nexts[own], given);
    }
  }
  if (const auto missing = std::ranges::find(nexts, none); missing != nexts.end()) {
    const Syntax& state = names[missing - nexts.begin()];
    reject(state.span, "the state '", state.text, "' never changes; add 'next ", state.text,
           " = ...' before the '}', or read its start instead");
  }
  return nexts;
}

// Each state that is computed, and then its earlier time levels. Of states that only trade places,
// or that follow the same one, one is a copy.
std::vector<State> FileChecker::in_chains(const OpenIteration& open, std::vector<int> nexts) {
  std::vector<State> sorted;
  const auto is_own = [&](int array) {
    return std::ranges::count(open.states, array, &State::carried) > 0;
  };
  for (const bool takes_any : {false, true}) {
    for (size_t first = 0; first < nexts.size(); ++first) {
      if (nexts[first] == none || (is_own(nexts[first]) && !takes_any)) continue;
      State state = open.states[first];
      state.next = std::exchange(nexts[first], none);
      Array& next = graph_.arrays[state.next];
      const Array& like = graph_.arrays[state.carried];
      if (next.is<Map>() && !next.is_state && state.next > state.carried &&
          next.type == like.type && next.axes == like.axes) {
        next.is_state = true;
        next.iteration = open.id;
      } else {
        state.next = state_copy(state.next, like, "next", open.id);
      }
      for (sorted.push_back(state);;) {
        const auto follower = std::ranges::find(nexts, sorted.back().carried);
        if (follower == nexts.end()) break;
        const State& earlier = open.states[follower - nexts.begin()];
        const Array& own = graph_.arrays[earlier.carried];
        if (own.type != like.type || own.axes != like.axes) break;
        *follower = none;
        sorted.push_back(earlier);
      }
    }
  }
  return sorted;
}

Value FileChecker::test_of(const Declaration& until) {
  const Syntax& formula = until.value.value_or(until.name);
  const int array = array_for(formula, text_of("until.", until.name.span.begin));
  const Array& test = graph_.arrays[array];
  if (!test.axes.empty())
    reject(formula.span, "'until' takes one number; reduce this, as in max(y, x: ...) < 1e-6");
  if (!is_integer(test.type))
    reject(formula.span, "'until' takes a test, and this is a float; compare it, as in a < 1e-6");
  const Value is_zero = graph_.make(Op::equal, {whole_read(graph_, array), graph_.integer(0)});
  return graph_.make(Op::equal, {is_zero, graph_.integer(0)});
}

void FileChecker::count_steps(const OpenIteration& open, Value test) {
  State& counter = graph_.iterations[open.id].counter;
  const Array like = graph_.arrays[counter.carried];
  const auto reads_it = [&](const Array& array) {
    return std::ranges::count(nodes_under(array), whole_read(graph_, counter.carried)) > 0;
  };
  if (test != nullptr || std::ranges::any_of(graph_.arrays, reads_it)) {
    const Value now = whole_read(graph_, counter.carried);
    Value after = graph_.make(Op::add, {now, graph_.integer(1)});
    if (test != nullptr) {
      after = graph_.make(Op::select,
                          {test, graph_.make(Op::subtract, {graph_.integer(0), after}), after});
      after =
          graph_.make(Op::select, {graph_.make(Op::less, {now, graph_.integer(0)}), now, after});
    }
    Array next = state_like(like, Map{after}, like.name + ".next", like.span);
    next.iteration = open.id;
    next.is_part = true;
    counter.next = graph_.add_array(next);
  }
  Array taken = state_like(like, Last{open.id}, like.name, like.span);
  taken.range = {0, like.range.high + 1};
  counter.last = graph_.add_array(taken);
  graph_.iterations[open.id].has_test = test != nullptr;
}

void FileChecker::close_iteration() {
  Whole& whole = scope_.whole;
  const OpenIteration& open = iterations_.back();
  std::vector<State> states = in_chains(open, nexts_of(open));
  Value test = nullptr;
  for (const Declaration* line : open.body) {
    if (line->form != Form::until) continue;
    if (test != nullptr)
      reject(line->name.span, "there is an 'until' already; join them with 'or'");
    test = test_of(*line);
  }
  count_steps(open, test);

  for (const Declaration* line : open.body) {
    if (line->form == Form::iterate) {
      for (const Syntax& state : line->keys) scope_.symbols[state.text] = {Symbol::Form::inner};
    }
    if (line->form != Form::stage) continue;
    scope_.symbols[line->name.text] = {Symbol::Form::inner};
    for (const Declaration& other : line->body)
      scope_.symbols[other.name.text] = {Symbol::Form::inner};
  }
  for (State& state : states) {
    const Array carried = graph_.arrays[state.carried];
    state.last = graph_.add_array(state_like(carried, Last{open.id}, carried.name, carried.span));
    if (whole.typed_arrays.contains(state.carried)) {
      whole.typed_arrays.insert(state.last);
    } else {
      whole.untyped_floats[state.last] = whole.untyped_floats.at(state.carried);
    }
    const size_t place =
        std::ranges::find(open.states, state.carried, &State::carried) - open.states.begin();
    scope_.symbols.at(open.head->keys[place].text).id = state.last;
  }
  graph_.iterations[open.id].states = std::move(states);
  const int taken = graph_.iterations[open.id].counter.last;
  whole.iteration = open.outer;
  iterations_.pop_back();
  const bool is_outermost = iterations_.empty() || iterations_.back().head == given_iteration_;
  name_counter(scope_, is_outermost ? whole_read(graph_, taken)
                                    : step_of(graph_, graph_.iterations[whole.iteration].counter));
}

// The whole file is a step, whose states are inputs. After the loop it is taken once more, for its
// outputs, so the loop leaves out the step in which its test holds. halation/source.hpp has what
// this adds to the signature.
void FileChecker::add_fed_steps(const Declaration& head) {
  Whole& whole = scope_.whole;
  graph_.params.push_back({.name = ".steps", .type = HALATION_I32, .range = {0, INT32_MAX}});
  std::map<std::string, Symbol> outside = scope_.symbols;
  const size_t stages = whole.stages;
  open_iteration(head,
                 graph_.make(Op::param, {}, ParamId{static_cast<int>(graph_.params.size()) - 1}));
  const int id = iterations_.back().id;
  add_stages();
  iterations_.back().body.clear();
  for (const Declaration& line : head.body) iterations_.back().body.push_back(&line);
  close_iteration();
  graph_.iterations[id].undoes_last = true;

  for (const Syntax& state : head.keys) outside[state.text] = scope_.symbols.at(state.text);
  scope_.symbols = std::move(outside);
  whole.stages = stages;
  outputs_.clear();
  add_stages();

  const auto add_output = [&](Value body, const Array& like) {
    outputs_.push_back(graph_.add_array(
        {Map{body}, '.' + like.name, like.span, like.axes, like.type, body->range}));
  };
  const int taken = graph_.iterations[id].counter.last;
  for (const Declaration& line : head.body) {
    if (line.form != Form::until) continue;
    add_output(whole_read(graph_, taken), graph_.arrays[taken]);
    add_output(test_of(line), {Map{}, "until", head.name.span, {}, HALATION_I32});
  }
  for (const int input : graph_.inputs()) {
    const int array = scope_.symbols.at(graph_.arrays[input].name).id;
    const auto is_read = [&](const Declaration& line) {
      return std::ranges::any_of(line.keys, [&](const Syntax& state) {
        return state.parts[0].text == graph_.arrays[input].name;
      });
    };
    if (std::ranges::any_of(head.body, is_read))
      add_output(whole_read(graph_, array), graph_.arrays[array]);
  }
}

}  // namespace halation::compiler
