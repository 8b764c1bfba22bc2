#include "schedules/passes/pipeline/byte_shuffles.h"

#include <bit>
#include <numeric>
#include <span>
#include "schedules/passes/pipeline/known_names.h"

namespace halation::generators::pipeline {
namespace {

using namespace Halide;
using namespace Halide::Internal;

constexpr int lane_bytes = 16;
// A lane that comes of more, as in a transposition, is better made in rounds.
constexpr size_t most_turns = 7;

// Where a byte of a result comes from. With no source it is 0.
struct Byte {
  int source = -1, offset = 0;

  auto operator<=>(const Byte&) const = default;
};
using Bytes = std::vector<Byte>;

// A vector, or an argument's memory around one element, of which so many bytes are known to exist.
struct Source {
  Expr value;
  const Load* load = nullptr;
  int low = 0, end = 0;
};

Expr as_bytes(const Expr& value) {
  return reinterpret(UInt(8, value.type().bytes() * value.type().lanes()), value);
}

Expr part_of(const Expr& bytes, int first, int count) {
  return count == bytes.type().lanes() ? bytes : Shuffle::make_slice(bytes, first, 1, count);
}

// Whether it takes channels apart, or joins an odd number. LLVM does the rest well.
bool is_irregular(const Shuffle& shuffle) {
  if (shuffle.is_interleave()) return !std::has_single_bit(shuffle.vectors.size());
  return shuffle.is_slice() && shuffle.slice_stride() > 2 &&
         (shuffle.slice_stride() == 4 || !std::has_single_bit<unsigned>(shuffle.slice_stride()));
}

class ByteShuffles : public KnownNames {
 public:
  explicit ByteShuffles(int vector_bytes) : most_lanes_(vector_bytes / lane_bytes) {}

 protected:
  using KnownNames::visit;

  Expr visit(const Shuffle* node) override { return rewritten(node); }
  Expr visit(const Load* node) override { return rewritten(node); }

  // A shuffle widens for nothing.
  Expr visit(const Cast* node) override {
    const Type from = node->value.type();
    if (Expr half = from_pairs(*node); half.defined()) return half;
    if (!node->type.is_float() || !from.is_uint() || from.bits() > 16) return rewritten(node);
    return Cast::make(node->type, mutate(Cast::make(Int(32, from.lanes()), node->value)));
  }

  Stmt visit(const LetStmt* let) override {
    names_.push_back(let->name);
    Stmt own = KnownNames::visit(let);
    names_.pop_back();
    return own;
  }

  // What a vector's worth of results copies from an argument is taken from there instead.
  Stmt visit(const Allocate* node) override {
    copies_[node->name] = {.lanes = node->constant_allocation_size(), .names = names_.size()};
    return IRMutator::visit(node);
  }
  Stmt visit(const Store* store) override {
    const auto copy = copies_.find(store->name);
    if (copy != copies_.end()) {
      const bool is_whole = !copy->second.is_stored && is_const_one(store->predicate) &&
                            covers(store->index, copy->second.lanes);
      copy->second.is_stored = true;
      const Expr value = is_whole ? of_arguments(store->value, copy->second.names) : Expr();
      if (!value.defined()) copy->second.value = Expr();
      Stmt own = IRMutator::visit(store);
      copy->second.value = value;
      return own;
    }
    return IRMutator::visit(store);
  }

 private:
  struct Copy {
    int lanes = 0;
    size_t names = 0;  // that are bound around it
    bool is_stored = false;
    Expr value = {};
  };

  // Every other element, widened, is a half of each pair.
  Expr from_pairs(const Cast& node) {
    const Expr value = resolved(node.value);
    const auto* const slice = value.as<Shuffle>();
    const Type from = value.type();
    if (slice == nullptr || !slice->is_slice() || slice->slice_stride() != 2 ||
        slice->slice_begin() > 1 || slice->vectors.size() > 1 ||
        slice->vectors[0].type().lanes() != 2 * from.lanes() || !from.is_uint() ||
        from.bits() < 8 || from.bits() > 16 || node.type.bits() <= from.bits()) {
      return {};
    }
    const Expr pairs = reinterpret(from.widen(), mutate(slice->vectors[0]));
    return cast(node.type, slice->slice_begin() == 1 ? pairs >> from.bits()
                                                     : pairs & ((1 << from.bits()) - 1));
  }

  static bool covers(const Expr& index, int lanes) {
    const auto* const run = index.as<Ramp>();
    return run != nullptr && run->lanes == lanes && is_const_zero(run->base) &&
           is_const_one(run->stride);
  }

  // The step of a load from an argument, which nothing changes. Otherwise 0.
  static int stride_of(const Load& load) {
    const auto* const run = load.index.as<Ramp>();
    if (run == nullptr || !run->base.type().is_scalar() || !load.param.defined() ||
        !load.name.starts_with("array") || !is_const_one(load.predicate)) {
      return 0;
    }
    const int64_t stride = as_const_int(run->stride).value_or(0);
    return std::abs(stride) * load.type.bytes() <= lane_bytes ? static_cast<int>(stride) : 0;
  }

  [[nodiscard]] Expr resolved(const Expr& value) const {
    if (const auto* const name = value.as<Variable>(); name && values.contains(name->name))
      return resolved(values.get(name->name));
    const auto* const load = value.as<Load>();
    const auto copy = load != nullptr ? copies_.find(load->name) : copies_.end();
    return copy != copies_.end() && copy->second.value.defined() &&
                   covers(load->index, copy->second.lanes)
               ? copy->second.value
               : value;
  }

  // The same value with only so many of the names, where it only moves an argument's elements.
  Expr of_arguments(const Expr& value, size_t names) {
    const Expr own = resolved(value);
    if (const auto* const load = own.as<Load>(); load != nullptr && stride_of(*load) != 0) {
      return Load::make(load->type, load->name, without_names(load->index, names), load->image,
                        load->param, load->predicate, {});
    }
    const auto* const shuffle = own.as<Shuffle>();
    if (shuffle == nullptr) return {};
    std::vector<Expr> vectors;
    for (const Expr& vector : shuffle->vectors) {
      if (!vectors.emplace_back(of_arguments(vector, names)).defined()) return {};
    }
    return Shuffle::make(vectors, shuffle->indices);
  }

  // Those that are bound after the first so many.
  Expr without_names(const Expr& index, size_t names) {
    Expr own = index;
    for (auto name = names_.rbegin(); name != names_.rend() - static_cast<int64_t>(names); ++name) {
      if (expr_uses_var(own, *name)) own = substitute(*name, values.get(*name), own);
    }
    return own;
  }

  Bytes from_memory(const Load& load) {
    const int size = load.type.bytes(), stride = stride_of(load);
    const Expr first = load.index.as<Ramp>()->base;
    int start = 0;
    const auto is_near = [&](const Source& source) {
      if (source.load == nullptr || source.load->name != load.name) return false;
      const std::optional<int64_t> apart = as_const_int(simplify(first - source.value));
      start = apart && std::abs(*apart) < 1024 ? static_cast<int>(*apart) * size : 0;
      return apart && std::abs(*apart) < 1024;
    };
    auto source = std::ranges::find_if(sources_, is_near);
    if (source == sources_.end()) source = sources_.insert(source, {first, &load});
    Bytes bytes;
    for (int byte = 0; byte < size * load.type.lanes(); ++byte) {
      const int offset = start + (byte / size * stride * size) + (byte % size);
      bytes.push_back({static_cast<int>(source - sources_.begin()), offset});
      source->low = std::min(source->low, offset);
      source->end = std::max(source->end, offset + 1);
    }
    return bytes;
  }

  Bytes bytes_of(const Expr& value) {
    const Expr own = kept_.emplace_back(resolved(value));
    const int size = value.type().bytes();
    Bytes bytes;
    if (const auto* const load = own.as<Load>(); load != nullptr && stride_of(*load) != 0) {
      is_worth_it_ |= std::abs(stride_of(*load)) > 2 || stride_of(*load) < -1;
      return from_memory(*load);
    }
    if (const auto* const shuffle = own.as<Shuffle>()) {
      is_worth_it_ |= is_irregular(*shuffle) && size <= 2;
      Bytes all;
      for (const Expr& vector : shuffle->vectors)
        std::ranges::copy(bytes_of(vector), std::back_inserter(all));
      for (const int index : shuffle->indices)
        std::copy_n(all.begin() + (int64_t{index} * size), size, std::back_inserter(bytes));
      return bytes;
    }
    const auto* const cast = value.same_as(root_) ? value.as<Cast>() : nullptr;
    if (cast != nullptr && cast->value.type().is_uint() && cast->type.is_int_or_uint() &&
        cast->value.type().bits() >= 8 && cast->value.type().bytes() < size) {
      const Bytes narrow = bytes_of(cast->value);
      // Halide would join the loads first, and widen them across the lanes.
      const auto* const pairs = resolved(cast->value).as<Shuffle>();
      is_worth_it_ |= pairs != nullptr && pairs->is_interleave() && sources_.size() == 1 &&
                      sources_[0].load != nullptr;
      const int each = cast->value.type().bytes();
      bytes.resize(narrow.size() / each * size);
      for (size_t byte = 0; byte < narrow.size(); ++byte)
        bytes[(byte / each * size) + (byte % each)] = narrow[byte];
      return bytes;
    }
    sources_.push_back({value, nullptr, 0, size * value.type().lanes()});
    for (int byte = 0; byte < sources_.back().end; ++byte)
      bytes.push_back({static_cast<int>(sources_.size()) - 1, byte});
    return bytes;
  }

  // The starts of the lanes that one lane of the result is made of. Memory's begin at whole words,
  // so that the channels of a pixel share them.
  [[nodiscard]] Bytes lanes_under(std::span<const Byte> bytes) const {
    Bytes starts;
    for (const Byte& byte : std::set<Byte>(bytes.begin(), bytes.end())) {
      if (byte.source < 0 || (!starts.empty() && holds(starts.back(), byte))) continue;
      const Source& source = sources_[byte.source];
      const int step = source.load != nullptr ? std::max(4, source.load->type.bytes()) : lane_bytes;
      const int start = source.low + ((byte.offset - source.low) / step * step);
      starts.push_back({byte.source, std::min(start, source.end - lane_bytes)});
    }
    return starts;
  }

  static bool holds(const Byte& start, const Byte& byte) {
    return byte.source == start.source && byte.offset >= start.offset &&
           byte.offset < start.offset + lane_bytes;
  }

  static Expr lane_at(const Source& source, int offset) {
    if (source.load == nullptr) return part_of(as_bytes(source.value), offset, lane_bytes);
    const Load& load = *source.load;
    const int size = load.type.bytes(), lanes = lane_bytes / size;
    const Expr run = Ramp::make(source.value + offset / size, make_one(source.value.type()), lanes);
    return as_bytes(Load::make(load.type.with_lanes(lanes), load.name, run, load.image, load.param,
                               const_true(lanes), {}));
  }

  // One vector of the result, which has these of its lanes.
  [[nodiscard]] Expr vector_of(const std::vector<std::span<const Byte>>& lanes) const {
    std::vector<Bytes> starts;
    starts.reserve(lanes.size());
    for (const std::span<const Byte> lane : lanes) starts.push_back(lanes_under(lane));
    const int width = static_cast<int>(lanes.size()) * lane_bytes;
    const Expr zeros = make_zero(UInt(8, width));
    Expr all = zeros;
    for (size_t turn = 0; turn < std::ranges::max(starts, {}, &Bytes::size).size(); ++turn) {
      std::vector<Expr> parts;
      std::vector<int> picks;
      for (int lane = 0; lane < std::ssize(lanes); ++lane) {
        const Byte start = turn < starts[lane].size() ? starts[lane][turn] : Byte{};
        parts.push_back(start.source < 0 ? make_zero(UInt(8, lane_bytes))
                                         : lane_at(sources_[start.source], start.offset));
        for (const Byte& byte : lanes[lane]) {
          const bool is_here = start.source >= 0 && holds(start, byte);
          picks.push_back(is_here ? (lane * lane_bytes) + byte.offset - start.offset
                                  : width + static_cast<int>(picks.size()));
        }
      }
      all = all | Shuffle::make({Shuffle::make_concat(parts), zeros}, picks);
    }
    return all;
  }

  template <class Node>
  Expr rewritten(const Node* node) {
    const int size = node->type.bytes() * node->type.lanes();
    if (node->type.bits() < 8 || size % lane_bytes != 0) return IRMutator::visit(node);
    sources_.clear();
    kept_.clear();
    is_worth_it_ = false;
    const Bytes bytes = bytes_of(root_ = node);
    const auto is_short = [](const Source& source) { return source.end - source.low < lane_bytes; };
    if (!is_worth_it_ || std::ranges::any_of(sources_, is_short)) return IRMutator::visit(node);
    for (int first = 0; first < size; first += lane_bytes) {
      if (lanes_under(std::span(bytes).subspan(first, lane_bytes)).size() > most_turns)
        return IRMutator::visit(node);
    }

    std::vector<Source> sources = sources_;
    const std::vector<Expr> kept = kept_;
    std::vector<std::pair<std::string, Expr>> lets;
    for (Source& source : sources) {
      if (source.load != nullptr) continue;
      lets.emplace_back(unique_name("bytes"), mutate(source.value));
      source.value = Variable::make(source.value.type(), lets.back().first);
    }
    sources_ = sources;

    // Lanes of registers stay where they are if each takes its own share of the result.
    const int lanes = size / lane_bytes, side_by_side = std::gcd(lanes, most_lanes_);
    const int vectors = lanes / side_by_side;
    std::vector<Expr> results(vectors);
    std::vector<int> order(size);
    for (int vector = 0; vector < vectors; ++vector) {
      std::vector<std::span<const Byte>> own;
      for (int side = 0; side < side_by_side; ++side) {
        const int first = lane_bytes * (lets.empty() ? (vector * side_by_side) + side
                                                     : (side * vectors) + vector);
        own.push_back(std::span(bytes).subspan(first, lane_bytes));
        std::iota(order.begin() + first, order.begin() + first + lane_bytes,
                  lane_bytes * ((vector * side_by_side) + side));
      }
      results[vector] = vector_of(own);
    }
    Expr all = reinterpret(node->type, Shuffle::make(results, order));
    for (const auto& [name, value] : lets) all = Let::make(name, value, all);
    return all;
  }

  int most_lanes_;
  std::vector<std::string> names_;  // the names of statements, from the outermost
  std::map<std::string, Copy> copies_;
  // Of the expression at hand.
  Expr root_;
  std::vector<Source> sources_;
  std::vector<Expr> kept_;  // which those point into
  bool is_worth_it_ = false;
};

}  // namespace

void shuffle_bytes_in_lanes(Pipeline pipeline, int vector_bytes) {
  pipeline.add_custom_lowering_pass(new ByteShuffles(vector_bytes));
}

}  // namespace halation::generators::pipeline
