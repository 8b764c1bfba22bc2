#include "schedules/passes/prefetch.h"

#include <utility>

namespace halation::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr int line_bytes = 64;

class CachedPrefetches : public IRMutator {
 public:
  explicit CachedPrefetches(int bytes_ahead) : bytes_ahead_(bytes_ahead) {}

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    const bool over_lines = loop->name.starts_with("prefetch_split");
    const ScopedValue<Expr> within(line_, over_lines ? Variable::make(Int(32), loop->name) : 0);
    return IRMutator::visit(loop);
  }

  Expr visit(const Call* call) override {
    if (!call->is_intrinsic(Call::prefetch)) return IRMutator::visit(call);
    const Expr first = cast<int64_t>(simplify(call->args[1] - line_ * line_bytes));
    const Expr offset = first * call->type.bytes() + (line_ * line_bytes + bytes_ahead_);
    const Expr address = reinterpret<uint64_t>(call->args[0]) + cast<uint64_t>(offset);
    return ask_for_line(call->type, address);
  }

 private:
  int bytes_ahead_;
  Expr line_ = 0;
};

class PrefetchedLoads : public IRMutator {
 public:
  PrefetchedLoads(const std::set<std::string>& buffers, Expr bytes_ahead, Asking asking)
      : buffers_(buffers), bytes_ahead_(std::move(bytes_ahead)), asking_(asking) {}

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    asked_.clear();
    return IRMutator::visit(loop);
  }

  Expr visit(const Load* load) override {
    const Ramp* const ramp = load->index.as<Ramp>();
    if (!buffers_.contains(load->name) || ramp == nullptr || !is_const_one(ramp->stride) ||
        (asking_ == Asking::first_load && !asked_.insert(load->name).second)) {
      return IRMutator::visit(load);
    }
    const Expr address = reinterpret<uint64_t>(Variable::make(Handle(), load->name)) +
                         cast<uint64_t>(cast<int64_t>(ramp->base) * load->type.bytes());
    Expr asks = 0;
    for (int line = 0; line < load->type.bytes() * load->type.lanes(); line += line_bytes) {
      asks = Let::make(unique_name('t'),
                       ask_for_line(Int(32), address + cast<uint64_t>(bytes_ahead_ + line)), asks);
    }
    if (!is_const(bytes_ahead_)) {
      asks =
          Call::make(Int(32), Call::if_then_else, {bytes_ahead_ > 0, asks, 0}, Call::PureIntrinsic);
    }
    return Let::make(unique_name('t'), asks, load);
  }

 private:
  std::set<std::string> buffers_, asked_;
  Expr bytes_ahead_;
  Asking asking_;
};

}  // namespace

Expr ask_for_line(Type type, const Expr& address) {
  // For reading, into every level of the cache, as data.
  return Call::make(type, "llvm.prefetch.p0", {reinterpret(Handle(), address), 0, 3, 1},
                    Call::Extern);
}

void prefetch_into_cache(Pipeline pipeline, int bytes_ahead) {
  pipeline.add_custom_lowering_pass(new CachedPrefetches(bytes_ahead));
}

void prefetch_loads(Pipeline pipeline, const std::set<std::string>& buffers,
                    const Expr& bytes_ahead, Asking asking) {
  pipeline.add_custom_lowering_pass(new PrefetchedLoads(buffers, bytes_ahead, asking));
}

}  // namespace halation::generators
