#include "schedules/passes/pipeline/runs.h"

#include <bit>

#include "generators/pipeline/intrinsics.h"
#include "schedules/passes/pipeline/lifted_tests.h"
#include "schedules/passes/pipeline/series.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char* choice_marker = "halation_when_all_lanes";
constexpr std::string_view run_marker = "halation_run_of_";
constexpr int lane_bytes = 16, lane_words = 4;

// The even or the odd words of two vectors, within each 16 bytes: one instruction.
Expr alternate_words(const Expr& a, const Expr& b, int first) {
  const int lanes = a.type().lanes();
  std::vector<int> picks(lanes);
  for (int word = 0; word < lanes; ++word)
    picks[word] = (word / 4 * 4) + (word % 2 * 2) + first + (word % 4 / 2 * lanes);
  return Shuffle::make({a, b}, picks);
}

// A vector of that word of every lane's run.
Expr word_of(const std::vector<Expr>& runs, int word) {
  const int words = runs[0].type().lanes(), each = lane_words / words;
  std::vector<Expr> vectors;
  for (int vector = 0; vector < words; ++vector) {
    std::vector<Expr> own;
    for (int lane = 0; lane < std::ssize(runs); ++lane) {
      if (lane % lane_words / each == vector) own.push_back(runs[lane]);
    }
    vectors.push_back(Shuffle::make_concat(own));
  }
  for (; vectors.size() > 1; word /= 2) {
    for (size_t pair = 0; pair < vectors.size() / 2; ++pair)
      vectors[pair] = alternate_words(vectors[2 * pair], vectors[(2 * pair) + 1], word % 2);
    vectors.resize(vectors.size() / 2);
  }
  return vectors[0];
}

Expr lane_of(const Expr& vector, int lane) {
  if (vector.type().is_scalar()) return vector;
  if (const auto* const all = vector.as<Broadcast>()) return lane_of(all->value, 0);
  return Shuffle::make_extract_element(vector, lane);
}

// A lane of a sum of loads, from loads of its own. Taking it out of the vector would put several
// slow steps before each run. LLVM would do just that, but for an offset that it cannot see is 0.
class LaneOfLoads {
 public:
  LaneOfLoads(const Scope<Expr>& values, const Expr& zero, int lane)
      : values_(values), zero_(zero), lane_(lane) {}

  // Undefined for any other value.
  [[nodiscard]] Expr of(const Expr& value) const {
    if (value.type().is_scalar() || value.as<Broadcast>() != nullptr) return lane_of(value, 0);
    if (const auto* const name = value.as<Variable>())
      return values_.contains(name->name) ? of(values_.get(name->name)) : Expr();
    if (const auto* const call = Call::as_intrinsic(
            value, {Call::widen_right_add, Call::widen_right_mul, Call::widening_mul}))
      return of(lower_intrinsic(call));
    if (const auto* const call = Call::as_intrinsic(value, {Call::shift_left});
        call != nullptr && is_const(call->args[1]) && of(call->args[0]).defined())
      return of(call->args[0]) << of(call->args[1]);
    if (const auto* const sum = value.as<Add>()) return of_both(*sum);
    if (const auto* const product = value.as<Mul>()) return of_both(*product);
    if (const auto* const converted = value.as<Cast>();
        converted && value.type().is_int_or_uint()) {
      const Expr own = converted->value.type().is_float() ? Expr() : of(converted->value);
      return own.defined() ? cast(value.type().element_of(), own) : own;
    }
    const auto* const load = value.as<Load>();
    const auto* const run = load != nullptr ? load->index.as<Ramp>() : nullptr;
    if (run == nullptr || run->base.type().is_vector() || !is_const_one(load->predicate)) return {};
    return Load::make(value.type().element_of(), load->name,
                      run->base + cast(run->base.type(), zero_) + run->stride * lane_, load->image,
                      load->param, const_true(), {});
  }

 private:
  template <class Operation>
  [[nodiscard]] Expr of_both(const Operation& node) const {
    const Expr a = of(node.a), b = a.defined() ? of(node.b) : a;
    return b.defined() ? Operation::make(a, b) : b;
  }

  const Scope<Expr>& values_;
  const Expr& zero_;
  int lane_;
};

// Takes one side of every choice of a turn. The plain side has no later turn.
class OneSide : public LiftedTests {
 public:
  OneSide(int turn, bool is_plain, const Expr& zero)
      : turn_(turn), is_plain_(is_plain), zero_(zero) {}

 protected:
  using LiftedTests::visit;

  Expr visit(const Call* call) override {
    if (call->name.starts_with(run_marker))
      return is_plain_ ? element(*call) : make_zero(call->type);
    if (call->name != choice_marker) return IRMutator::visit(call);
    if (!is_const(call->args[3], turn_))
      return is_plain_ ? mutate(call->args[2]) : IRMutator::visit(call);
    const auto is_same = [&](const Expr& test) { return graph_equal(test, call->args[0]); };
    if (std::ranges::none_of(tests, is_same)) tests.push_back(call->args[0]);
    return mutate(call->args[is_plain_ ? 1 : 2]);
  }

 private:
  Expr element(const Call& call) {
    const Type type = call.type.element_of();
    const int lanes = call.type.lanes(), size = type.bytes();
    const auto number = [&](int argument) {
      return static_cast<int>(as_const_int(lane_of(call.args[argument], 0)).value_or(0));
    };
    const bool is_alone = lanes % lane_words != 0 || size > 4 || number(3) == 1;
    const int per_lane = lane_bytes / size;
    const int first = is_alone ? number(2) : number(2) / per_lane * per_lane;
    const int count = is_alone ? 1 : std::min(per_lane, loaded_elements(type, number(3)) - first);
    const std::string places = unique_name("places");
    std::vector<Expr> runs;
    for (int lane = 0; lane < lanes; ++lane) {
      Expr own = LaneOfLoads(values, zero_, lane).of(call.args[0]);
      if (!own.defined()) own = lane_of(Variable::make(call.args[0].type(), places), lane);
      Expr index = lane_of(call.args[1], 0) + cast<int64_t>(own) + first;
      if (count > 1) index = Ramp::make(index, make_one(Int(64)), count);
      Expr run = Load::make(type.with_lanes(count), call.name.substr(run_marker.size()), index, {},
                            {}, const_true(count), {});
      runs.push_back(is_alone ? run : reinterpret(UInt(32, count * size / 4), run));
    }
    if (is_alone) return Let::make(places, call.args[0], Shuffle::make_concat(runs));
    const int byte = (number(2) - first) * size;
    const Expr bits = cast(UInt(type.bits(), lanes), word_of(runs, byte / 4) >> (byte % 4 * 8));
    return Let::make(places, call.args[0], reinterpret(call.type, bits));
  }

  int turn_;
  bool is_plain_;
  const Expr& zero_;
};

// Whether it only stores, so that none of its tests waits for another of its parts.
bool is_straight(const Stmt& statement) {
  if (const auto* const let = statement.as<LetStmt>()) return is_straight(let->body);
  if (const auto* const block = statement.as<Block>())
    return is_straight(block->first) && is_straight(block->rest);
  return statement.as<Store>() != nullptr;
}

Stmt by_cases(const Stmt& statement, int turn, const Expr& zero) {
  OneSide inside(turn, true, zero);
  const Stmt plain = inside.mutate(statement);
  if (inside.tests.empty()) return statement;
  Expr all = const_true();
  for (const Expr& test : inside.tests) all = all && in_all_lanes(test);
  return IfThenElse::make(all, plain,
                          by_cases(OneSide(turn, false, zero).mutate(statement), turn + 1, zero));
}

class Runs : public IRMutator {
 public:
  explicit Runs(Expr zero) : zero_(std::move(zero)) {}

  using IRMutator::mutate;

  Stmt mutate(const Stmt& statement) override {
    if (!statement.defined() || !is_straight(statement)) return IRMutator::mutate(statement);
    return by_cases(statement, 0, zero_);
  }

 protected:
  using IRMutator::visit;

  // What Halide has moved out of such a statement takes the other way.
  Expr visit(const Call* call) override {
    if (call->name.starts_with(run_marker))
      throw std::runtime_error("a run of elements is loaded apart from its test");
    return call->name == choice_marker ? mutate(call->args[2]) : IRMutator::visit(call);
  }

 private:
  Expr zero_;
};

}  // namespace

Expr when_all_lanes(const Expr& test, const Expr& plain, const Expr& otherwise, int turn) {
  return Call::make(otherwise.type(), choice_marker, {test, plain, otherwise, turn},
                    Call::PureExtern);
}

Expr element_of_run(const ImageParam& input, const Expr& own, const Expr& shared, int element,
                    int count) {
  return Call::make(input.type(), std::string(run_marker) + input.name(),
                    {own, shared, element, count}, Call::Extern);
}

int loaded_elements(Type type, int count) {
  const int per_lane = lane_bytes / type.bytes(), rest = count % per_lane;
  if (rest == 0 || type.bytes() > 4 || count == 1) return count;
  return count - rest +
         std::max<int>(static_cast<int>(std::bit_ceil<unsigned>(rest)), 4 / type.bytes());
}

void gather_runs(Pipeline pipeline, const Expr& zero) {
  pipeline.add_custom_lowering_pass(new Runs(zero));
}

}  // namespace halation::generators::pipeline
