#include "schedules/passes/pipeline/inside_tiles.h"

#include "generators/pipeline/intrinsics.h"
#include "schedules/passes/pipeline/known_names.h"
#include "schedules/passes/pipeline/lifted_tests.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char *marker = "halation_when_inside", *steps_marker = "halation_is_between_steps";

// Takes that argument of every marker. All have the same test.
class OneCase : public LiftedTests {
 public:
  explicit OneCase(size_t argument) : argument_(argument) {}

 protected:
  using LiftedTests::visit;

  Expr visit(const Call* call) override {
    if (call->name != marker) return IRMutator::visit(call);
    const auto* const lanes = call->args[0].as<Broadcast>();
    if (tests.empty()) tests.push_back(lanes != nullptr ? lanes->value : call->args[0]);
    return mutate(call->args[argument_]);
  }

 private:
  size_t argument_;
};

// Halide frees a buffer just after its last use, and only the later of two cases may.
class WithoutOuterFrees : public IRMutator {
 protected:
  using IRMutator::visit;

  Stmt visit(const Allocate* node) override {
    own_.insert(node->name);
    return IRMutator::visit(node);
  }
  Stmt visit(const Free* node) override {
    return own_.contains(node->name) ? node : Evaluate::make(0);
  }

 private:
  std::set<std::string> own_;
};

class InnermostProducers : public IRMutator {
 protected:
  using IRMutator::visit;

  Stmt visit(const ProducerConsumer* node) override {
    Stmt whole = IRMutator::visit(node);
    if (!node->is_producer) return whole;
    OneCase inside(1);
    const Stmt plain = inside.mutate(whole);
    if (inside.tests.empty()) return whole;
    const Expr test = inside.tests[0].type().is_vector()
                          ? simplify(Shuffle::make_extract_element(inside.tests[0], 0))
                          : inside.tests[0];
    return IfThenElse::make(test, WithoutOuterFrees().mutate(plain), OneCase(2).mutate(whole));
  }
};

// Those that were given a name are still there.
class WithoutTests : public IRMutator {
 protected:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    return call->name == steps_marker ? const_true(call->type.lanes()) : IRMutator::visit(call);
  }
};

// A loop of its own for the middle, which then has the registers to itself.
class InnermostLoops : public KnownNames {
 protected:
  using KnownNames::visit;

  Stmt visit(const For* original) override {
    Stmt whole = IRMutator::visit(original);
    OneCase inside(1);
    const Stmt plain = inside.mutate(whole.as<For>()->body);
    if (inside.tests.empty()) return whole;
    const std::vector<Expr> ends = steps_of(substitute_in_all_lets(inside.tests[0]));
    const For& loop = *original;
    const auto over = [&](const Expr& first, const Expr& end, const Stmt& body) {
      return For::make(loop.name, first, end - first, loop.for_type, loop.partition_policy,
                       loop.device_api, body);
    };
    const Expr last = loop.min + loop.extent, first = clamp(ends[0], loop.min, last),
               end = clamp(ends[1], first, last);
    const std::string name = unique_name("side");
    const Expr is_first = Variable::make(Int(32), name) == 0;
    const Stmt side =
        Block::make(over(select(is_first, loop.min, end), select(is_first, first, last),
                         OneCase(2).mutate(whole.as<For>()->body)),
                    over(first, select(is_first, end, first), plain));
    return For::make(name, 0, 2, ForType::Serial, Partition::Never, loop.device_api, side);
  }

 private:
  // Halide may have lifted the test out of the loop, under a name.
  [[nodiscard]] std::vector<Expr> steps_of(const Expr& test) const {
    if (const auto* const lanes = test.as<Broadcast>()) return steps_of(lanes->value);
    if (const auto* const name = test.as<Variable>())
      return steps_of(substitute_in_all_lets(values.get(name->name)));
    const auto* const call = test.as<Call>();
    if (call == nullptr || call->name != steps_marker)
      throw std::runtime_error("a loop's test is not one of its steps");
    return call->args;
  }
};

}  // namespace

Expr is_between_steps(const Expr& first, const Expr& end) {
  return Call::make(Bool(), steps_marker, {first, end}, Call::PureExtern);
}

void split_inside_loops(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new InnermostLoops);
  pipeline.add_custom_lowering_pass(new WithoutTests);
}

Expr when_inside(const Expr& test, const Expr& plain, const Expr& bordered) {
  return Call::make(bordered.type(), marker, {test, cast(bordered.type(), plain), bordered},
                    Call::PureExtern);
}

void split_inside_tiles(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new InnermostProducers);
}

}  // namespace halation::generators::pipeline
