// Looks up a costly function of an integer that takes few values.
//
//   out[y, x]: u8 = 255 * pow(p[y, x] / 255, 1 / 2.2)
//
// gains a stage of the 256 results, which each call computes by the same formula. The function may
// be spread over several stages, and a chain of look-ups is one.
#include <algorithm>

#include "compiler/ir/cost.h"
#include "compiler/ir/rewrite.h"
#include "compiler/planner/homes.h"
#include "compiler/planner/rewrites/rewrites.h"
#include "compiler/planner/rewrites/stages.h"
#include "schedules/tuning/pipeline.h"

namespace halation::compiler {
namespace {

namespace tuned = tuning::pipeline::rewrites;

// Beyond this, a table's own kernel would grow with the length of the program.
constexpr size_t max_function_nodes = 256;

class Tabulator {
 public:
  explicit Tabulator(PlannedGraph& graph) : graph_(graph) {}

  void rewrite(int id) {
    Array& array = graph_.arrays[id];
    if (array.is<Map>()) bodies_[id] = function_of(array.as<Map>().body);
    array.change_formulas([&](Value formula) {
      return rewritten_from_top(graph_, formula,
                                [&](Value node) { return looked_up(array, node); });
    });
  }

 private:
  // A node as a formula of its key, with the stages between them written in.
  struct Function {
    Value key = nullptr;  // null for what is the same everywhere
    Value formula = nullptr;
  };

  [[nodiscard]] static bool is_key(Value node) {
    return node->is_integer() && node->reads && node->range.size() <= tuned::max_keys;
  }

  Function function_of(Value node) {
    if (const auto known = functions_.find(node); known != functions_.end()) return known->second;
    if (node->variables.empty()) return {nullptr, node};
    Function function{node, node};
    if (node->op == Op::read && bodies_.contains(node->array()) &&
        node->operands == graph_.indices(graph_.arrays[node->array()].axes)) {
      const Function& inner = bodies_.at(node->array());
      if (inner.key != nullptr && is_key(inner.key) &&
          nodes_under({inner.formula}).size() <= max_function_nodes) {
        function = inner;
      }
    } else if (node->op != Op::reduce) {
      std::set<Value> keys;
      for (const Value operand : node->operands) keys.insert(function_of(operand).key);
      keys.erase(nullptr);
      if (keys.size() == 1 && is_key(*keys.begin())) {
        function = {*keys.begin(), rebuilt(graph_, node, [&](Value operand) {
                      return function_of(operand).formula;
                    })};
      }
    }
    return functions_[node] = function;
  }

  // A table that each step of an iteration filled would keep the steps from sharing a pass.
  [[nodiscard]] bool changes_by_step(Value formula, Value key) const {
    const std::vector<Value> of_key = nodes_under({key});
    return std::ranges::any_of(nodes_under({formula}), [&](Value node) {
      return node->op == Op::read && homes_[node->array()] != none &&
             std::ranges::count(of_key, node) == 0;
    });
  }

  Value looked_up(const Array& parent, Value node) {
    const auto [key, formula] = function_of(node);
    if (key == nullptr || key == node || is_weight(graph_, node)) return nullptr;
    const double work = cost_of(graph_, {formula}).work - cost_of(graph_, {key}).work;
    // A long table must spare more, as small images pay for it too.
    const bool is_long = key->range.size() > tuned::max_short_keys;
    if (work < (is_long ? tuned::min_long_function_work : tuned::min_function_work)) return nullptr;
    if (changes_by_step(formula, key)) return nullptr;
    const int axis = added_axis(graph_, static_cast<int64_t>(key->range.size()));
    const Value low = graph_.integer(key->range.low);
    const Value entry =
        replaced(graph_, formula, {{key, graph_.make(Op::add, {graph_.index(axis), low})}});
    note(graph_, parent,
         text_of("a function of ", decimal(key->range.size()), " values is looked up in a table"));
    return staged(graph_, parent, "function", entry,
                  {{axis, graph_.make(Op::subtract, {key, low})}});
  }

  PlannedGraph& graph_;
  std::vector<int> homes_ = homes_of(graph_);
  std::map<Value, Function> functions_;
  std::map<int, Function> bodies_;  // as the source has them
};

}  // namespace

void tabulate_functions(PlannedGraph& graph) {
  Tabulator tabulator(graph);
  for (const int id : graph.order()) {
    if (!graph.arrays[id].is<Map>() || !is_small(graph, graph.arrays[id])) tabulator.rewrite(id);
  }
}

}  // namespace halation::compiler
