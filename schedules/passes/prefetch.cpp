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
    // For reading, into every level of the cache, as data.
    return Call::make(call->type, "llvm.prefetch.p0", {reinterpret(Handle(), address), 0, 3, 1},
                      Call::Extern);
  }

 private:
  int bytes_ahead_;
  Expr line_ = 0;
};

}  // namespace

void prefetch_into_cache(Pipeline pipeline, int bytes_ahead) {
  pipeline.add_custom_lowering_pass(new CachedPrefetches(bytes_ahead));
}

}  // namespace halation::generators
