#include "schedules/passes/cells/neighbours.h"

#include <map>
#include <utility>

#include "generators/cells/neighbour.h"

namespace halation::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr const char *marker = "halation_neighbour", *shared = "exchanged", *shuffled = "shuffled";
constexpr int warp = 32;

Expr load(Type type, const std::string& name, const Expr& index) {
  return Load::make(type, name, index, Buffer<>(), Parameter(), const_true(), ModulusRemainder());
}

Stmt store(const std::string& name, const Expr& index, const Expr& value) {
  return Store::make(name, value, index, Parameter(), const_true(), ModulusRemainder());
}

Stmt barrier() {
  return Evaluate::make(Call::make(Int(32), Call::gpu_thread_barrier,
                                   {static_cast<int>(CodeGen_GPU_Dev::MemoryFenceType::Shared)},
                                   Call::Intrinsic));
}

// OpenCL's code generator insists on it.
Stmt then_freed(const Stmt& body, const std::string& name) {
  return Block::make(body, Free::make(name));
}

int constant_in(const Expr& argument) {
  const std::optional<int64_t> value = as_const_int(argument);
  if (!value) throw std::runtime_error("a neighbour's cell is not known when compiling");
  return static_cast<int>(*value);
}

class Exchanges : public IRMutator {
 public:
  explicit Exchanges(bool has_shuffles) : has_shuffles_(has_shuffles) {}

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    if (loop->for_type != ForType::GPUThread) return IRMutator::visit(loop);
    thread_ = Variable::make(Int(32), loop->name);
    threads_ = constant_in(loop->extent);
    const auto with_memory = [](const char* name, MemoryType place, int words, const Stmt& body) {
      return words == 0 ? body : Allocate::make(name, UInt(32), place, {words}, const_true(), body);
    };
    Stmt body = mutate(loop->body);
    body = with_memory(shuffled, MemoryType::Register, shuffles_, body);
    return with_memory(shared, MemoryType::GPUShared, most_slots_ * threads_,
                       For::make(loop->name, loop->min, loop->extent, loop->for_type,
                                 loop->partition_policy, loop->device_api, body));
  }

  // Halide has put a number after each name.
  Stmt visit(const Allocate* memory) override {
    names_[memory->name.substr(0, memory->name.rfind('.'))] = memory->name;
    if (!thread_.defined()) return IRMutator::visit(memory);
    return Allocate::make(memory->name, memory->type, memory->memory_type, memory->extents,
                          memory->condition, then_freed(mutate(memory->body), memory->name));
  }

  // Halide may free a Func before a neighbour has taken from it.
  Stmt visit(const Free* free) override {
    return thread_.defined() ? Evaluate::make(0) : Stmt(free);
  }

  Stmt visit(const IfThenElse* branch) override {
    const ScopedValue<bool> inside(may_diverge_, thread_.defined());
    return IRMutator::visit(branch);
  }

  Stmt visit(const ProducerConsumer* node) override {
    if (!node->is_producer || !thread_.defined()) return IRMutator::visit(node);
    Stmt body = IRMutator::visit(node);
    most_slots_ = std::max(most_slots_, static_cast<int>(std::exchange(slots_, {}).size()));
    std::vector<Stmt> all = std::exchange(published_, {});
    if (all.empty()) return body;
    if (std::exchange(has_published_, true)) all.insert(all.begin(), barrier());
    all.insert(all.end(), {barrier(), body});
    return Block::make(all);
  }

  Stmt visit(const Store* node) override { return after_shuffles(IRMutator::visit(node)); }

  Stmt visit(const LetStmt* let) override {
    const Expr value = mutate(let->value);
    std::vector<Stmt> all = std::exchange(pending_, {});
    all.push_back(LetStmt::make(let->name, value, mutate(let->body)));
    return Block::make(all);
  }

  Expr visit(const Call* call) override {
    if (call->name != marker) return IRMutator::visit(call);
    if (may_diverge_) throw std::runtime_error("not every thread would meet its neighbours");
    const std::string& name = names_.at(call->args[0].as<StringImm>()->value);
    const int place = constant_in(call->args[1]);
    const Expr bits = reinterpret(UInt(call->type.bits()), load(call->type, name, place));
    Expr all = make_zero(bits.type());
    for (int shift = 0; shift < bits.type().bits(); shift += 32) {
      const Expr word = word_of({name, place, shift}, cast<uint32_t>(bits >> shift),
                                constant_in(call->args[2]), constant_in(call->args[3]));
      all = all | (cast(bits.type(), word) << shift);
    }
    return reinterpret(call->type, all);
  }

 private:
  using Word = std::tuple<std::string, int, int>;

  // A thread at a block's side gets anything, and its cells are never stored.
  Expr word_of(const Word& word, const Expr& own, int along, int beyond) {
    if (beyond != 0 || !has_shuffles_) {
      const auto [slot, is_new] =
          slots_.try_emplace(word, static_cast<int>(slots_.size()) * threads_);
      if (is_new) published_.push_back(store(shared, thread_ + slot->second, own));
      return load(UInt(32), shared,
                  clamp(thread_ + (along + beyond), 0, threads_ - 1) + slot->second);
    }
    const auto [kept, is_new] = kept_.try_emplace({word, along}, shuffles_);
    if (is_new) {
      const Expr lane = (thread_ + (along + warp)) & (warp - 1);
      pending_.push_back(store(shuffled, shuffles_++,
                               Call::make(UInt(32), "llvm.nvvm.shfl.sync.idx.i32",
                                          {-1, own, lane, warp - 1}, Call::Extern)));
    }
    return load(UInt(32), shuffled, kept->second);
  }

  Stmt after_shuffles(const Stmt& statement) {
    pending_.push_back(statement);
    return Block::make(std::exchange(pending_, {}));
  }

  bool has_shuffles_, may_diverge_ = false, has_published_ = false;
  Expr thread_;
  int threads_ = 0, shuffles_ = 0, most_slots_ = 0;
  std::map<std::string, std::string> names_;
  std::map<Word, int> slots_;  // in shared memory, for the Func that is being computed
  std::map<std::pair<Word, int>, int> kept_;
  std::vector<Stmt> published_, pending_;
};

}  // namespace

Expr from_neighbour(const Func& func, int element, const Expr& place, const Expr& thread,
                    const Expr& along, const Expr& beyond) {
  const std::string name = func.name() + (func.outputs() > 1 ? "." + std::to_string(element) : "");
  return Call::make(func.types()[element], marker, {name, place, along, beyond, thread},
                    Call::PureExtern);
}

void exchange_with_neighbours(Pipeline pipeline, const Target& target) {
  pipeline.add_custom_lowering_pass(new Exchanges(target.has_feature(Target::CUDA)));
}

}  // namespace halation::generators
