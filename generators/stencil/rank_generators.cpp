// The kernels for medians and other ranks.
#include "contract/stencil.h"
#include "generators/stencil/generator.h"
#include "generators/stencil/schedule.h"
#include "schedules/tuning/stencil.h"

namespace halation::generators::stencil {
namespace {

namespace tuned = tuning::stencil;

using namespace Halide;

void require_groups(OutputImageParam masks) {
  masks.dim(0).set_extent(contract::stencil::mask_outputs);
  masks.dim(1).set_stride(contract::stencil::mask_outputs);
}

template <class Derived>
class RankGenerator : public StencilGenerator<Derived> {
 protected:
  RankRule rank_rule() {
    RankRule rule{this->scalar("count"), {}, this->scalar("offset"), {}};
    if (!this->type.value().is_float()) return rule;
    rule.fraction = this->scalar("fraction", UInt(64));
    rule.fewest = this->scalar("fewest");
    return rule;
  }

  PatchGrid patch_grid() {
    return {this->scalars("bits", 3), this->scalars("steps", 3), this->scalars("counts", 2),
            this->scalar("first_patch"), this->scalar("pixel_stride")};
  }

  // On the CPU, a buffer holds whole vectors of patches.
  void finish(SortStep algorithm) {
    const OutputImageParam sorted = this->set_output(algorithm.output);
    if (!this->on_gpu())
      require_extent_multiple(sorted, 0, this->natural_vector_size(sorted.type()));
    schedule(algorithm, this->get_target());
  }
};

class SortedRankGenerator : public RankGenerator<SortedRankGenerator> {
 public:
  GeneratorParam<int> size{"size", 9};

  void declare() {
    keys_ = keys();
    last_number_ = last_number();
    rule_ = rank_rule();
    pixel_stride_ = scalar("pixel_stride");
    offsets_ = buffer("offsets", Int(32), 1);
    add_images();
  }

  void define() {
    SortedRank algorithm = sorted_rank(input(), offsets_, pixel_stride_,
                                       as_keys(type, keys_, key_lane()), last_number_, rule_, size);
    set_output(algorithm.output);
    schedule(algorithm, get_target());
  }

 private:
  Keys keys_;
  Expr last_number_, pixel_stride_;
  RankRule rule_;
  ImageParam offsets_;
};

class CountedRankGenerator : public RankGenerator<CountedRankGenerator> {
 public:
  void declare() {
    keys_ = keys();
    rank_ = scalar("rank");
    size_ = scalars("size", 3);
    pixel_stride_ = scalar("pixel_stride");
    add_images();
  }

  void define() {
    CountedRank algorithm = counted_rank(input(), size_, pixel_stride_, keys_.flip, rank_);
    set_output(algorithm.output);
    schedule_cpu(algorithm, get_target());
  }

 private:
  Keys keys_;
  std::vector<Expr> size_;
  Expr rank_, pixel_stride_;
};

class LoadPatchesGenerator : public RankGenerator<LoadPatchesGenerator> {
 public:
  [[nodiscard]] Type output_type() const override { return sorted_word(type); }

  void declare() {
    keys_ = keys();
    last_number_ = last_number();
    grid_ = patch_grid();
    add_images();
  }

  void define() {
    finish(load_patches(input(), grid_, as_keys(type, keys_, key_type(type)), last_number_));
  }

 private:
  Keys keys_;
  Expr last_number_;
  PatchGrid grid_;
};

// `type` is a word's, here and for the planes.
class MergePatchesGenerator : public RankGenerator<MergePatchesGenerator> {
 public:
  GeneratorParam<int> parts{"parts", 1};

  void declare() {
    lowest_bit_ = scalar("lowest_bit");
    phase_ = scalar("phase");
  }

  void define() { finish(merge_patches(type, parts, lowest_bit_, phase_)); }

 private:
  Expr lowest_bit_, phase_;
};

class BitPlanesGenerator : public RankGenerator<BitPlanesGenerator> {
 public:
  [[nodiscard]] Type output_type() const override { return UInt(32); }

  void declare() { places_ = buffer("input", type, 2); }

  void define() {
    BitPlanes algorithm = bit_planes(places_);
    const OutputImageParam planes = set_output(algorithm.output);
    if (on_gpu()) {
      schedule_cuda(algorithm);
    } else {
      require_extent_multiple(planes, 0, natural_vector_size(type));
      schedule_cpu(algorithm, natural_vector_size(type));
    }
  }

 private:
  ImageParam places_;
};

class RangeMasksGenerator : public RankGenerator<RangeMasksGenerator> {
 public:
  [[nodiscard]] int output_rank() const override { return 4; }

  void declare() {
    bits_ = scalar("bits");
    first_ = scalar("first");
    groups_ = scalar("groups");
    ranges_ = buffer("ranges", Int(32), 1);
    add_images();
  }

  void define() {
    RangeMasks algorithm = range_masks(input(), bits_, ranges_, first_, groups_);
    const OutputImageParam masks = set_output(algorithm.output);
    require_groups(masks);
    require_extent_multiple(masks, 1, tuned::mask_words);
    schedule(algorithm, get_target());
  }

 private:
  Expr bits_, first_, groups_;
  ImageParam ranges_;
};

class ChooseGenerator : public RankGenerator<ChooseGenerator> {
 public:
  void declare() {
    keys_ = keys();
    rule_ = rank_rule();
    grid_ = patch_grid();
    chosen_.first = scalars("first", 3);
    chosen_.extents = scalars("extents", 3);
    chosen_.masks.clear();
    for (const std::string axis : {"0", "1", "2"}) {
      chosen_.masks.push_back(buffer("masks" + axis, UInt(32), 4));
    }
    chosen_.boxes = buffer("boxes", Int(32), 1);
    chosen_.sorted = buffer("sorted", sorted_word(type), 2);
    if (type.value().is_float()) chosen_.nan_plane = buffer("nan_plane", UInt(32), 2);
  }

  void define() {
    for (const ImageParam& masks : chosen_.masks) require_groups(masks);
    PatchRank algorithm = choose_in_patches(
        chosen_, grid_, type, as_keys(type, keys_, key_type(type)), rule_, tuned::mask_words);
    set_output(algorithm.output);
    schedule(algorithm, get_target());
  }

 private:
  Keys keys_;
  RankRule rule_;
  PatchGrid grid_;
  Chosen chosen_;
};

}  // namespace
}  // namespace halation::generators::stencil

HALIDE_REGISTER_GENERATOR(halation::generators::stencil::SortedRankGenerator, sorted_rank)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::CountedRankGenerator, counted_rank)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::LoadPatchesGenerator, load_patches)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::MergePatchesGenerator, merge_patches)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::BitPlanesGenerator, bit_planes)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::RangeMasksGenerator, range_masks)
HALIDE_REGISTER_GENERATOR(halation::generators::stencil::ChooseGenerator, choose)
