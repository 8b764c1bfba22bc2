#include "schedules/passes/thread_registers.h"

#include <map>
#include <string>
#include <utility>

namespace halation::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

class ThreadRegisters : public IRMutator {
 public:
  explicit ThreadRegisters(const std::string& name) : prefix_(name + ".") {}

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    if (loop->for_type == ForType::GPUThread) in_first_thread_[loop->name] = 0;
    return IRMutator::visit(loop);
  }

  Stmt visit(const LetStmt* let) override {
    remember(let->name, let->value);
    return IRMutator::visit(let);
  }

  Expr visit(const Let* let) override {
    remember(let->name, let->value);
    return IRMutator::visit(let);
  }

  Expr visit(const Load* load) override {
    if (!load->name.starts_with(prefix_)) return IRMutator::visit(load);
    return Load::make(load->type, load->name, own_index(load->index), load->image, load->param,
                      load->predicate, {});
  }

  Stmt visit(const Store* store) override {
    if (!store->name.starts_with(prefix_)) return IRMutator::visit(store);
    return Store::make(store->name, mutate(store->value), own_index(store->index), store->param,
                       store->predicate, {});
  }

 private:
  void remember(const std::string& name, const Expr& value) {
    if (value.type() == Int(32))
      in_first_thread_[name] = simplify(substitute(in_first_thread_, value));
  }

  [[nodiscard]] Expr own_index(const Expr& index) const {
    const Expr own = simplify(substitute(in_first_thread_, index));
    _halide_user_assert(is_const(own)) << "No register has the index " << own << '\n';
    return own;
  }

  std::string prefix_;
  std::map<std::string, Expr> in_first_thread_;
};

}  // namespace

void keep_in_thread_registers(Pipeline pipeline, const Func& func) {
  pipeline.add_custom_lowering_pass(new ThreadRegisters(func.name()));
}

}  // namespace halation::generators
