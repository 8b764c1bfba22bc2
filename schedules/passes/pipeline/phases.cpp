#include "schedules/passes/pipeline/phases.h"

#include "generators/common/intrinsics.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

// What is left to do to a buffer's values as it is read.
enum class Narrowing { saturated, cut, none };

class SideBySide : public IRMutator {
 public:
  SideBySide(const Allocate& buffer, int phases, Narrowing narrowing)
      : buffer_(buffer), phases_(phases), narrowing_(narrowing) {}

  [[nodiscard]] Type type() const { return narrowing_ == Narrowing::none ? buffer_.type : Int(16); }

  bool suits = true;  // whether every access has had the right shape

 protected:
  using IRMutator::visit;

  Stmt visit(const Store* store) override {
    if (store->name != buffer_.name) return IRMutator::visit(store);
    const Expr value = kept_of(store->value);
    const std::optional<int64_t> phase = start_of(store->index, phases_);
    suits &= value.defined() && phase && is_const_one(store->predicate);
    if (!suits) return store;
    return Store::make(store->name, value,
                       Ramp::make(static_cast<int>(phase.value_or(0)) * each_, 1, each_), {},
                       store->predicate, {});
  }

  Expr visit(const Load* load) override {
    if (load->name != buffer_.name) return IRMutator::visit(load);
    suits &= start_of(load->index, 1) == 0;
    if (!suits) return load;
    Expr all = Load::make(type().with_lanes(each_ * phases_), load->name, load->index, {}, {},
                          load->predicate, {});
    if (narrowing_ == Narrowing::saturated) all = saturating_cast(load->type, all);
    return with_name(all, [&](const Expr& own) {
      std::vector<Expr> parts;
      parts.reserve(phases_);
      for (int phase = 0; phase < phases_; ++phase)
        parts.push_back(Shuffle::make_slice(own, phase * each_, 1, each_));
      if (narrowing_ != Narrowing::cut) return Shuffle::make_interleave(parts);
      const auto bits = [&](int phase) { return reinterpret(UInt(16, each_), parts[phase]); };
      return reinterpret(load->type, (bits(0) & 0xff) | bits(1) << 8);
    });
  }

 private:
  // Undefined where it is not narrowed in that way.
  [[nodiscard]] Expr kept_of(const Expr& value) const {
    if (narrowing_ == Narrowing::none) return value;
    if (phases_ != 2 || value.type().bits() != 8) return {};
    if (narrowing_ == Narrowing::saturated) {
      const Call* const call = Call::as_intrinsic(value, {Call::saturating_cast});
      return call != nullptr && call->args[0].type() == Int(16, each_) ? call->args[0] : Expr();
    }
    const auto* const cut = value.as<Cast>();
    return cut != nullptr && cut->value.type().bits() == 16
               ? reinterpret(Int(16, each_), cut->value)
               : Expr();
  }

  // Of an index that goes through the whole buffer in such steps.
  [[nodiscard]] std::optional<int64_t> start_of(const Expr& index, int step) const {
    const auto* const run = index.as<Ramp>();
    const bool is_whole =
        run != nullptr && is_const(run->stride, step) && run->lanes * step == each_ * phases_;
    return is_whole ? as_const_int(run->base) : std::nullopt;
  }

  const Allocate& buffer_;
  int phases_;
  Narrowing narrowing_;
  int each_ = buffer_.constant_allocation_size() / phases_;
};

class Phases : public IRMutator {
 public:
  explicit Phases(int phases) : phases_(phases) {}

 protected:
  using IRMutator::visit;

  Stmt visit(const Allocate* node) override {
    for (const Narrowing narrowing : {Narrowing::saturated, Narrowing::cut, Narrowing::none}) {
      SideBySide buffer(*node, phases_, narrowing);
      const Stmt body = buffer.mutate(node->body);
      if (buffer.suits) {
        return Allocate::make(node->name, buffer.type(), node->memory_type, node->extents,
                              node->condition, mutate(body));
      }
    }
    return IRMutator::visit(node);
  }

 private:
  int phases_;
};

}  // namespace

void weave_phases(Pipeline pipeline, int phases) {
  pipeline.add_custom_lowering_pass(new Phases(phases));
}

}  // namespace halation::generators::pipeline
