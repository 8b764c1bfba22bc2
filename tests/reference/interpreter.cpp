#include "tests/reference/interpreter.h"

#include <algorithm>
#include <utility>

#include "tests/reference/pipe_reader.h"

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

// A sum that rounds once, by as much as any order of its terms may.
struct Sum {
  Estimate exact;
  Number size = 0, terms = 0;
  // Sums of such terms are exact in f32, while they are small.
  bool is_in_sixteenths = true;

  void add(const Estimate& term) {
    exact.whole += term.whole;
    exact.real += term.real;
    exact.error += term.error;
    size += std::abs(term.real);
    is_in_sixteenths &= term.real * 16 == std::floor(term.real * 16);
    ++terms;
  }

  [[nodiscard]] Estimate result(bool is_integer, const Precision& precision) const {
    if (is_integer) return exact;
    if (is_in_sixteenths && exact.error == 0 && size < 0x1p20L) return real(exact.real);
    return precision.rounded_sum(real(exact.real, exact.error), size, terms);
  }
};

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
      std::vector<Estimate> values;
      if (array.is_input) {
        for (const Number value : input++->values) values.push_back(element(value, array.type));
      } else {
        values = array.key ? binned(array, *array.key) : computed(array);
      }
      arrays_.push_back(values);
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
    const PipeFile::Variable& own = file_.variables[variable];
    if (extents_[variable] < 0) {
      extents_[variable] =
          std::max<int64_t>(own.low ? whole(own.high) - whole(own.low) + 1 : whole(own.extent), 0);
    }
    return extents_[variable];
  }

  Index shape_of(const std::vector<int>& variables) {
    Index shape;
    shape.reserve(variables.size());
    for (const int variable : variables) shape.push_back(extent(variable));
    return shape;
  }

  void over(const std::vector<int>& variables, const std::function<void()>& visit) {
    const Index outer = places_;
    Index first;
    first.reserve(variables.size());
    for (const int variable : variables) first.push_back(whole(file_.variables[variable].low));
    for_each_index(shape_of(variables), [&](const Index& index) {
      for (size_t position = 0; position < index.size(); ++position)
        places_[variables[position]] = first[position] + index[position];
      visit();
    });
    places_ = outer;
  }

  Estimate stored(const Declared& array, const Estimate& value) {
    Precision& precision = regions_[array.region];
    if (array.type != 0) return precision.stored(value, array.type);
    if (!array.is_integer) return precision.as_float(value);
    return value.is_integer() ? value : precision.stored(value, HALATION_I64);
  }

  std::vector<Estimate> computed(const Declared& array) {
    std::vector<Estimate> values;
    const auto interior = std::ranges::find(array.borders, "interior", &Border::mode);
    over(array.axes, [&] {
      outside_ = Outside::no;
      Estimate value = stored(array, evaluate(array.formulas[array.is_stage ? 0 : values.size()]));
      if (interior != array.borders.end()) {
        if (outside_ == Outside::perhaps) value.error = unknown;
        if (outside_ == Outside::yes || is_in_margin(array, *interior))
          value = stored(array, fill_of(*interior));
      }
      values.push_back(value);
    });
    return values;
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

  std::vector<Estimate> binned(const Declared& array, const Formula& key) {
    const Formula& sum = array.formulas[0];
    const auto count = static_cast<Number>(extent(array.axes.back()));
    std::vector<Estimate> values;
    over({array.axes.begin(), array.axes.end() - 1}, [&] {
      std::vector<Estimate> bins(static_cast<size_t>(count));
      over(sum.bound, [&] {
        const Estimate term = term_of(sum);
        const Estimate place = evaluate(key);
        const Number first = std::clamp<Number>(std::ceil(place.number() - place.error), 0, count);
        const Number end = std::clamp<Number>(place.number() + place.error + 1, 0, count);
        for (auto bin = static_cast<size_t>(first); bin < static_cast<size_t>(end); ++bin) {
          if (place.whole == bin) bins[bin].whole += term.whole;
          bins[bin].error += term.error + (place.error > 0 ? std::abs(term.number()) : 0);
        }
      });
      for (const Estimate& bin : bins) values.push_back(stored(array, bin));
    });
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
  [[nodiscard]] const Border& border_of(const Declared& array, int axis) const {
    static const Border edge;
    for (const std::vector<Border>* clause : {&array.borders, &file_.borders}) {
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
    bool is_sure = true;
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
    Precision& precision = regions_[formula.region];
    const std::string& name = formula.name;
    std::vector<Estimate> terms;
    over(formula.bound, [&] { terms.push_back(term_of(formula)); });
    if (name == "median") return median(terms, precision);
    if (name == "prod") return product(terms, formula.is_integer, precision);
    if (name.starts_with("arg")) return position_of_extreme(formula, terms);
    if (name == "min" || name == "max") {
      Estimate best = terms.at(0);
      for (const Estimate& term : terms) best = precision.apply(name, {best, term});
      return best;
    }
    Sum sum;
    for (const Estimate& term : terms) sum.add(term);
    Estimate total = sum.result(name == "count" || formula.parts[0].is_integer, precision);
    return name == "mean" ? precision.apply("/", {total, integer(terms.size())}) : total;
  }

  static Estimate product(const std::vector<Estimate>& terms, bool is_integer,
                          Precision& precision) {
    // Past this, only its sign shows in any type.
    static const mpz_class largest = mpz_class(1) << 1100;
    Estimate all = is_integer ? integer(1) : real(1);
    for (const Estimate& term : terms) {
      all = precision.apply("*", {all, term});
      if (abs(all.whole) <= largest) continue;
      const Number share = all.error / std::abs(all.number());
      all = integer(largest * sgn(all.whole), share * 0x1p1100L);
    }
    // The language's limit: from here on it has the digits of an f64.
    if (const Number size = std::abs(all.number()); is_integer && size >= 0x1p96L)
      all.error += size * static_cast<Number>(terms.size() + 64) * 0x1p-52L;
    return all;
  }

  static Estimate median(std::vector<Estimate> terms, Precision& precision) {
    const Number error = std::ranges::max(terms, {}, &Estimate::error).error;
    if (std::ranges::any_of(terms, [](const Estimate& term) { return std::isnan(term.real); }))
      return real(NAN, error);
    std::ranges::sort(terms, [](const Estimate& a, const Estimate& b) {
      return a.is_integer() ? a.whole < b.whole : a.real < b.real;
    });
    for (Estimate& term : terms) term.error = error;
    const Estimate& upper = terms[terms.size() / 2];
    if (terms.size() % 2 == 1) return upper;
    return precision.apply(
        "/", {precision.apply("+", {terms[(terms.size() / 2) - 1], upper}), integer(2)});
  }

  Estimate position_of_extreme(const Formula& formula, const std::vector<Estimate>& terms) {
    Precision& precision = regions_[formula.region];
    const auto beats = [&](const Estimate& term, const Estimate& other) {
      return precision.apply(formula.name == "argmin" ? "<" : ">", {term, other});
    };
    size_t best = 0;
    for (size_t next = 1; next < terms.size() && !std::isnan(terms[best].real); ++next) {
      if (std::isnan(terms[next].real) || beats(terms[next], terms[best]).whole != 0) best = next;
    }
    // A rival that is near in value may be the one, wherever it is.
    Number error = 0;
    for (size_t other = 0; other < terms.size(); ++other) {
      if (other != best && beats(terms[other], terms.at(best)).error > 0)
        error = std::max(error, std::abs(static_cast<Number>(other) - static_cast<Number>(best)));
    }
    const int64_t first =
        formula.bound.size() == 1 ? whole(file_.variables[formula.bound[0]].low) : 0;
    return integer(first + static_cast<int64_t>(best), error);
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

std::vector<Bounded> interpret(const std::string& text, const std::vector<Tensor>& inputs) {
  const PipeFile file = read_pipe(text);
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
