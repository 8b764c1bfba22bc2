#include "schedules/cpu/read_ahead.h"

namespace halation::generators {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr int line_bytes = 64;

class ReadAhead : public IRMutator {
 public:
  ReadAhead(const std::set<std::string>& buffers, int bytes) : buffers_(buffers), bytes_(bytes) {}

 protected:
  using IRMutator::visit;

  Stmt visit(const For* loop) override {
    asked_.clear();
    return IRMutator::visit(loop);
  }

  Expr visit(const Load* load) override {
    const Ramp* const ramp = load->index.as<Ramp>();
    if (!buffers_.contains(load->name) || ramp == nullptr || !is_const_one(ramp->stride) ||
        !asked_.insert(load->name).second) {
      return IRMutator::visit(load);
    }
    const Expr address = reinterpret<uint64_t>(Variable::make(Handle(), load->name)) +
                         cast<uint64_t>(cast<int64_t>(ramp->base) * load->type.bytes());
    Expr result = load;
    for (int line = 0; line < load->type.bytes() * load->type.lanes(); line += line_bytes) {
      // For reading, into every level of the cache, as data.
      const Expr ask =
          Call::make(Int(32), "llvm.prefetch.p0",
                     {reinterpret(Handle(), address + (bytes_ + line)), 0, 3, 1}, Call::Extern);
      result = Let::make(unique_name('t'), ask, result);
    }
    return result;
  }

 private:
  std::set<std::string> buffers_, asked_;
  int bytes_;
};

}  // namespace

void read_ahead(Pipeline pipeline, const std::set<std::string>& buffers, int bytes) {
  pipeline.add_custom_lowering_pass(new ReadAhead(buffers, bytes));
}

}  // namespace halation::generators
