#include "schedules/passes/device_loads.h"

#include <ranges>
#include <stdexcept>

namespace halation::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class FindsLoads : public IRGraphVisitor {
 public:
  bool found = false;

 protected:
  using IRGraphVisitor::visit;

  void visit(const Load* /*load*/) override { found = true; }
};

class SinkLoads : public IRMutator {
 protected:
  using IRMutator::visit;

  Stmt visit(const LetStmt* let) override {
    FindsLoads loads;
    let->value.accept(&loads);
    const auto is_used = [&](const LetStmt* other) {
      return expr_uses_var(let->value, other->name);
    };
    if (!loads.found && std::ranges::none_of(sunk_, is_used)) return IRMutator::visit(let);
    sunk_.push_back(let);
    Stmt body = mutate(let->body);
    sunk_.pop_back();
    return body;
  }

  Expr visit(const Load* load) override {
    throw std::runtime_error("the host would read " + load->name);
  }

  Stmt visit(const For* loop) override {
    // The innermost loop over blocks. Its name gains a suffix where another has the same hash.
    if (loop->name.find(".block_id_x") == std::string::npos) return IRMutator::visit(loop);
    Stmt body = loop->body;
    for (const LetStmt* let : std::views::reverse(sunk_))
      body = LetStmt::make(let->name, let->value, body);
    return For::make(loop->name, loop->min, loop->extent, loop->for_type, loop->partition_policy,
                     loop->device_api, body);
  }

 private:
  std::vector<const LetStmt*> sunk_;
};

}  // namespace

void keep_loads_on_device(Pipeline pipeline) {
  pipeline.add_custom_lowering_pass(new SinkLoads);
}

}  // namespace halation::generators
