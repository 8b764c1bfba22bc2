#include "schedules/passes/pipeline/pairs.h"

#include "generators/pipeline/intrinsics.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char* marker = "halation_two_products";
// Further down, the formulas' common parts would be computed again.
constexpr int deepest = 5;

class Pairs : public IRMutator {
 protected:
  using IRMutator::visit;

  Expr visit(const Call* call) override {
    if (call->name != marker) return IRMutator::visit(call);
    const std::vector<Expr> factors = mutate_with_changes(call->args).first;
    const int lanes = call->type.lanes();
    if (lanes == 1)
      return widening_mul(factors[0], factors[1]) + widening_mul(factors[2], factors[3]);
    const Expr products =
        widening_mul(zipped(factors[0], factors[2], 0), zipped(factors[1], factors[3], 0));
    return VectorReduce::make(VectorReduce::Add, products, lanes);
  }

  Expr visit(const Let* let) override { return visit_let<Expr>(let); }
  Stmt visit(const LetStmt* let) override { return visit_let<Stmt>(let); }

 private:
  template <class Body, class Binding>
  Body visit_let(const Binding* let) {
    const Expr value = mutate(let->value);
    const ScopedBinding<Expr> known(values_, let->name, value);
    return Binding::make(let->name, value, mutate(let->body));
  }

  // With no name, and with a difference of narrower numbers spelt out.
  [[nodiscard]] Expr resolved(const Expr& value) const {
    const auto* const name = value.as<Variable>();
    if (name != nullptr && values_.contains(name->name)) return resolved(values_.get(name->name));
    const Call* const own = Call::as_intrinsic(value, {Call::widening_sub, Call::widen_right_sub});
    if (own == nullptr) return value;
    const auto widened = [&](const Expr& operand) {
      return operand.type() == own->type ? operand : Cast::make(own->type, operand);
    };
    return Sub::make(widened(own->args[0]), widened(own->args[1]));
  }

  [[nodiscard]] Expr same_in_all_lanes(const Expr& value) const {
    const Expr own = resolved(value);
    if (const auto* const all = own.as<Broadcast>();
        all != nullptr && all->value.type().is_scalar())
      return all->value;
    const auto* const converted = own.as<Cast>();
    const Expr inner = converted != nullptr ? same_in_all_lanes(converted->value) : Expr();
    return inner.defined() ? cast(own.type().element_of(), inner) : inner;
  }

  // Their lanes in turn. Where both have the same steps, those are taken afterwards.
  [[nodiscard]] Expr zipped(const Expr& first, const Expr& second, int depth) const {
    const Expr a = resolved(first), b = resolved(second);
    const Type type = a.type().with_lanes(2 * a.type().lanes());
    const auto zip = [&](const Expr& one, const Expr& other) {
      return zipped(one, other, depth + 1);
    };
    const Expr one = same_in_all_lanes(a), other = same_in_all_lanes(b);
    if (one.defined() && other.defined() && type.bits() == 16) {
      const auto word = [](const Expr& half) {
        return cast<uint32_t>(reinterpret<uint16_t>(half));
      };
      return reinterpret(type, Broadcast::make(word(one) | word(other) << 16, a.type().lanes()));
    }
    if (depth < deepest && a.node_type() == b.node_type()) {
      if (const auto* const own = a.as<Cast>();
          own && own->value.type() == b.as<Cast>()->value.type())
        return Cast::make(type, zip(own->value, b.as<Cast>()->value));
      if (const auto* const own = a.as<Sub>())
        return Sub::make(zip(own->a, b.as<Sub>()->a), zip(own->b, b.as<Sub>()->b));
    }
    return Shuffle::make_interleave({first, second});
  }

  Scope<Expr> values_;
};

}  // namespace

Expr sum_of_two_products(const std::vector<Expr>& factors) {
  return Call::make(Int(32), marker, factors, Call::PureExtern);
}

void multiply_pairs(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new Pairs);
}

}  // namespace halation::generators::pipeline
