#include "tests/reference/interpreter.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "tests/reference/pipe_reader.h"
#include "tests/reference/terms.h"

namespace halation::reference {
namespace {

using Form = Formula::Form;

// Whether a read has fallen outside its array.
enum class Outside { no, perhaps, yes };

int64_t bordered(const std::string& mode, const mpz_class& index, int64_t extent) {
  if (mode == "edge" || extent == 1) return index < 0 ? 0 : extent - 1;
  const int64_t repeated = mode == "symmetric" ? 1 : 0;
  const int64_t period = mode == "wrap" ? extent : 2 * (extent - 1 + repeated);
  const auto phase = static_cast<int64_t>(mpz_fdiv_ui(index.get_mpz_t(), period));
  return phase < extent ? phase : period - repeated - phase;
}

class Interpreter {
 public:
  Interpreter(const PipeFile& file, std::vector<Precision>& regions)
      : file_(file),
        regions_(regions),
        places_(file.variables.size()),
        extents_(file.variables.size(), -1) {}

  std::vector<Bounded> run(const std::vector<Tensor>& inputs) {
    for (auto input = inputs.begin(); const Declared& array : file_.arrays) {
      if (!array.is_input) continue;
      for (size_t position = 0; position < array.axes.size(); ++position)
        extents_[array.axes[position]] = input->shape[position];
      ++input;
    }
    std::vector<Bounded> outputs;
    for (auto input = inputs.begin(); const Declared& array : file_.arrays) {
      std::vector<Estimate>& values = arrays_.emplace_back();
      const std::string kind = array.is_stage ? array.formulas[0].name : "";
      if (array.is_input) {
        for (const Number value : input++->values) values.push_back(element(value, array.type));
      } else if (kind == "where" || kind == "components" || kind == "hysteresis") {
        values = marked(array);
      } else if (!array.keys.empty()) {
        values = binned(array);
      } else {
        compute(array);
      }
      if (!array.is_output) continue;
      Bounded& output = outputs.emplace_back();
      output = {{shape_of(array.axes), {}}, {shape_of(array.axes), {}}, array.is_integer};
      for (const Estimate& value : values) {
        output.value.values.push_back(value.number());
        output.error.values.push_back(value.error);
      }
    }
    return outputs;
  }

 private:
  int64_t whole(const std::optional<Formula>& formula) {
    return formula ? evaluate(*formula).whole.get_si() : 0;
  }

  int64_t extent(int variable) {
    if (extents_[variable] < 0)
      extents_[variable] = std::max<int64_t>(whole(file_.variables[variable].extent), 0);
    return extents_[variable];
  }

  Index shape_of(const std::vector<int>& variables) {
    Index shape;
    shape.reserve(variables.size());
    for (const int variable : variables) shape.push_back(extent(variable));
    return shape;
  }

  // In C order. A range's ends may depend on the variables before it.
  void over(const std::vector<int>& variables, const std::function<void()>& visit,
            size_t from = 0) {
    if (from == variables.size()) return visit();
    const int variable = variables[from];
    const PipeFile::Variable& own = file_.variables[variable];
    const int64_t outer = places_[variable];
    const int64_t end = own.low ? whole(own.high) + 1 : extent(variable);
    for (int64_t place = whole(own.low); place < end; ++place) {
      places_[variable] = place;
      over(variables, visit, from + 1);
    }
    places_[variable] = outer;
  }

  Estimate stored(const Declared& array, const Estimate& value) {
    Precision& precision = regions_[array.region];
    if (array.type != 0) return precision.stored(value, array.type);
    if (!array.is_integer) return precision.as_float(value);
    return value.is_integer() ? value : precision.stored(value, HALATION_I64);
  }

  // Into the last of the arrays, where a scan reads it.
  void compute(const Declared& array) {
    const auto interior = std::ranges::find(array.borders, "interior", &Border::mode);
    const Index shape = shape_of(array.axes);
    arrays_.back().resize(
        std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()));
    const auto element = [&] {
      size_t offset = 0;
      for (const int axis : array.axes) offset = (offset * extent(axis)) + places_[axis];
      outside_ = Outside::no;
      Estimate value = stored(array, evaluate(array.formulas[array.is_stage ? 0 : offset]));
      if (interior != array.borders.end()) {
        if (outside_ == Outside::perhaps) value.error = unknown;
        if (outside_ == Outside::yes || is_in_margin(array, *interior))
          value = stored(array, fill_of(*interior));
      }
      arrays_.back()[offset] = value;
    };
    if (array.along < 0) return over(array.axes, element);
    std::vector<int> others = array.axes;
    others.erase(others.begin() + array.along);
    for (int64_t step = 0; step < shape[array.along]; ++step) {
      places_[array.axes[array.along]] = array.is_backward ? shape[array.along] - 1 - step : step;
      over(others, element);
    }
  }

  Estimate fill_of(const Border& border) {
    return border.values.empty() ? integer(0) : evaluate(border.values[0]);
  }

  bool is_in_margin(const Declared& array, const Border& interior) {
    for (size_t item = 1; item < interior.values.size(); ++item) {
      const int64_t width = whole(interior.values[item]);
      const int label = interior.labels[item];
      for (const int axis : label >= 0                    ? std::vector{label}
                            : interior.values.size() == 2 ? array.axes
                                                          : std::vector{array.axes[item - 1]}) {
        if (places_[axis] < width || places_[axis] >= extent(axis) - width) return true;
      }
    }
    return false;
  }

  // A term whose key is in doubt puts that in every bin that it may have.
  std::vector<Estimate> binned(const Declared& array) {
    const Formula& formula = array.formulas[0];
    const auto first_key = array.axes.end() - std::ssize(array.keys);
    const Index counts = shape_of({first_key, array.axes.end()});
    std::vector<Estimate> values;
    over({array.axes.begin(), first_key}, [&] {
      std::map<Index, std::vector<Estimate>> bins;
      std::set<Index> doubtful;
      over(formula.bound, [&] {
        const Estimate counted = truth(formula, formula.parts[1]);
        Index lowest, spans;
        Number errors = counted.error;
        for (const Formula& key : array.keys) {
          const Estimate place = evaluate(key);
          const auto count = static_cast<Number>(counts[lowest.size()]);
          const Number low = std::clamp<Number>(std::ceil(place.number() - place.error), 0, count);
          const Number end = std::clamp<Number>(place.number() + place.error + 1, 0, count);
          lowest.push_back(static_cast<int64_t>(low));
          spans.push_back(static_cast<int64_t>(end) - lowest.back());
          errors += place.error;
        }
        for_each_index(spans, [&](Index bin) {
          std::ranges::transform(bin, lowest, bin.begin(), std::plus());
          if (errors > 0) doubtful.insert(bin);
          if (counted.whole != 0) bins[bin].push_back(term_of(formula));
        });
      });
      for_each_index(counts, [&](const Index& bin) {
        const Estimate own =
            combined(formula, bins.contains(bin) ? bins[bin] : std::vector<Estimate>());
        values.push_back(stored(array, doubtful.contains(bin) ? doubted(formula, own) : own));
      });
    });
    return values;
  }

  // A test that rounding decides has no place in a test of these.
  std::vector<Estimate> marked(const Declared& array) {
    const Formula& formula = array.formulas[0];
    std::vector<bool> mask, seeds;
    over(formula.bound, [&] {
      const Estimate test = truth(formula, formula.parts[0]),
                     counted = truth(formula, formula.parts[1]);
      if (test.error + counted.error > 0) throw std::logic_error("rounding decides a mask");
      const long double level =
          formula.name == "hysteresis" ? evaluate(formula.parts[0]).number() : 1;
      mask.push_back(test.whole != 0 && counted.whole != 0 && level >= 1);
      seeds.push_back(mask.back() && level >= 2);
    });
    const Index shape = shape_of(formula.bound);
    Index all = formula.name == "where"
                    ? indices_of_ones(mask, shape)
                    : regions_of(mask, shape, array.connectivity ? whole(array.connectivity) : 1);
    if (formula.name == "where") {
      extents_[array.axes[0]] = std::ssize(all) / std::ssize(shape);
      if (array.axes.size() > 1) extents_[array.axes[1]] = std::ssize(shape);
    }
    if (formula.name == "hysteresis") {
      std::vector<bool> is_kept(all.size() + 1);
      for (size_t place = 0; place < all.size(); ++place) {
        if (seeds[place]) is_kept[all[place]] = true;
      }
      for (int64_t& label : all) label = is_kept[label] ? 1 : 0;
    }
    std::vector<Estimate> values;
    values.reserve(all.size());
    for (const int64_t each : all) values.push_back(stored(array, integer(each)));
    return values;
  }

  Estimate evaluate(const Formula& formula) {
    switch (formula.form) {
      case Form::number: return formula.value;
      case Form::variable: return integer(places_[formula.id]);
      case Form::extent: return integer(extent(formula.id));
      case Form::read: return read(formula);
      case Form::reduction:
        return formula.name == "cumsum" ? running_sum(formula) : remembered(formula);
      case Form::cast:
        return regions_[formula.region].stored(evaluate(formula.parts[0]), formula.id);
      default: break;
    }
    std::vector<Estimate> operands;
    operands.reserve(formula.parts.size());
    for (const Formula& part : formula.parts) operands.push_back(evaluate(part));
    return regions_[formula.region].apply(formula.name, operands);
  }

  // An array's own clause wins over the file's, and within each, one that names the axis.
  static const Border& border_of(const Declared& array, int axis) {
    static const Border edge;
    for (const std::vector<Border>* clause : {&array.borders, &array.file_borders}) {
      for (const int label : {axis, -1}) {
        const auto found = std::ranges::find_if(*clause, [&](const Border& border) {
          return border.axis == label && border.mode != "interior";
        });
        if (found != clause->end()) return *found;
      }
    }
    return edge;
  }

  Estimate read(const Formula& formula) {
    const Declared& array = file_.arrays[formula.id];
    const Border* fills = nullptr;
    const bool is_own = formula.id + 1 == std::ssize(arrays_);
    bool is_sure = true, is_before_start = false;
    int64_t offset = 0;
    for (size_t position = 0; position < array.axes.size(); ++position) {
      const Estimate index = evaluate(formula.parts[position]);
      const int64_t length = extent(array.axes[position]);
      offset *= length;
      is_sure &= index.error == 0;
      if (index.whole >= 0 && index.whole < length) {
        offset += index.whole.get_si();
        continue;
      }
      if (index.error == 0) outside_ = Outside::yes;
      is_before_start |= is_own && static_cast<int>(position) == array.along;
      const Border& border = border_of(array, array.axes[position]);
      if (border.mode == "constant") {
        fills = &border;
      } else {
        offset += bordered(border.mode, index.whole, length);
      }
    }
    Estimate value = fills == nullptr ? arrays_[formula.id].at(offset) : fill_of(*fills);
    if (fills != nullptr && !(array.is_integer && value.is_integer())) {
      value = array.named_type != 0 ? regions_[0].stored(value, array.named_type)
                                    : stored(array, value);
    }
    if (is_before_start) value = element(0, array.type);
    if (!is_sure) {
      value.error = unknown;
      outside_ = std::max(outside_, Outside::perhaps);
    }
    return value;
  }

  [[nodiscard]] Index place_of(const Formula& formula) const {
    Index place;
    place.reserve(formula.variables.size());
    for (const int variable : formula.variables) place.push_back(places_[variable]);
    return place;
  }

  Estimate term_of(const Formula& reduction) {
    Precision& precision = regions_[reduction.region];
    Estimate term = evaluate(reduction.parts[0]);
    if (reduction.name == "count") return precision.apply("!=", {term, integer(0)});
    return term.is_integer() ? term : precision.as_float(term);
  }

  // A whole line is summed at once.
  Estimate running_sum(const Formula& formula) {
    auto& known = running_sums_[&formula];
    if (!known.contains(place_of(formula))) {
      const Outside outside = outside_;
      Sum sum;
      over(formula.bound, [&] {
        sum.add(term_of(formula));
        known[place_of(formula)] = sum.result(formula.is_integer, regions_[formula.region]);
      });
      outside_ = outside;
    }
    return known.at(place_of(formula));
  }

  // An inner reduction is often the same for every term.
  Estimate remembered(const Formula& formula) {
    const Index place = place_of(formula);
    const Outside outside = std::exchange(outside_, Outside::no);
    auto last = last_.find(&formula);
    if (last == last_.end() || last->second.place != place) {
      const Estimate value = reduction(formula);
      last = last_.insert_or_assign(&formula, Reduced{place, value, outside_}).first;
    }
    outside_ = std::max(outside, last->second.outside);
    return last->second.value;
  }

  Estimate reduction(const Formula& formula) {
    std::vector<Estimate> terms;
    Index positions;
    bool is_sure = true;
    int64_t point = 0;
    over(formula.bound, [&] {
      const Estimate counts = truth(formula, formula.parts[1]);
      is_sure &= counts.error == 0;
      ++point;
      if (counts.whole == 0) return;
      terms.push_back(term_of(formula));
      positions.push_back(formula.bound.size() == 1 ? places_[formula.bound[0]] : point - 1);
    });
    Estimate result = formula.name.starts_with("arg")
                          ? position_of_extreme(formula, terms, positions)
                          : combined(formula, terms);
    return is_sure ? result : doubted(formula, result);
  }

  Estimate combined(const Formula& formula, const std::vector<Estimate>& terms) {
    return reduced(formula.name, terms, formula.name == "count" || formula.parts[0].is_integer,
                   evaluate(formula.parts[2]), regions_[formula.region]);
  }

  static Estimate doubted(const Formula& formula, const Estimate& value) {
    return formula.is_integer ? integer(value.whole, unknown) : real(0, unknown);
  }

  Estimate truth(const Formula& parent, const Formula& test) {
    return regions_[parent.region].apply("!=", {evaluate(test), integer(0)});
  }

  Estimate position_of_extreme(const Formula& formula, const std::vector<Estimate>& terms,
                               const Index& positions) {
    if (terms.empty()) return integer(0, unknown);
    Precision& precision = regions_[formula.region];
    const auto beats = [&](const Estimate& term, const Estimate& other) {
      return precision.apply(formula.name == "argmin" ? "<" : ">", {term, other});
    };
    size_t best = 0;
    for (size_t next = 1; next < terms.size() && !std::isnan(terms[best].real); ++next) {
      if (std::isnan(terms[next].real) || beats(terms[next], terms[best]).whole != 0) best = next;
    }
    // A rival that is near in value may be the one, wherever it is.
    int64_t error = 0;
    for (size_t other = 0; other < terms.size(); ++other) {
      if (other != best && beats(terms[other], terms[best]).error > 0)
        error = std::max(error, std::abs(positions[other] - positions[best]));
    }
    return integer(positions[best], static_cast<Number>(error));
  }

  struct Reduced {
    Index place;
    Estimate value;
    Outside outside;
  };

  const PipeFile& file_;
  std::vector<Precision>& regions_;
  Index places_, extents_;  // by variable
  std::vector<std::vector<Estimate>> arrays_;
  Outside outside_ = Outside::no;
  std::map<const Formula*, Reduced> last_;
  std::map<const Formula*, std::map<Index, Estimate>> running_sums_;
};

void make_f64(const PipeFile& file, std::vector<Precision>& regions, size_t region) {
  if (std::exchange(regions[region].is_f64, true)) return;
  for (const int follower : file.regions[region].followers) make_f64(file, regions, follower);
}

}  // namespace

std::vector<Bounded> interpret(const std::string& text, const std::vector<Tensor>& inputs,
                               const std::vector<std::string>& used) {
  const PipeFile file = read_pipe(text, used);
  std::vector<Precision> regions(file.regions.size());
  for (size_t region = 0; region < regions.size(); ++region) {
    regions[region].asks_for_f32 = file.regions[region].asks_for_f32;
    if (file.regions[region].has_f64) make_f64(file, regions, region);
  }
  while (true) {
    std::vector<Bounded> outputs = Interpreter(file, regions).run(inputs);
    bool is_final = true;
    for (size_t region = 0; region < regions.size(); ++region) {
      if (!regions[region].has_lost_digits || regions[region].is_f64) continue;
      make_f64(file, regions, region);
      is_final = false;
    }
    if (is_final) return outputs;
  }
}

}  // namespace halation::reference
