#include "tests/reference/terms.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace halation::reference {
namespace {

Estimate product(const std::vector<Estimate>& terms, bool is_integer, Precision& precision) {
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

Estimate percentile(std::vector<Estimate> terms, const Estimate& percentage, Precision& precision) {
  const Number error = std::ranges::max(terms, {}, &Estimate::error).error;
  if (std::ranges::any_of(terms, [](const Estimate& term) { return std::isnan(term.real); }))
    return real(NAN, error);
  std::ranges::sort(terms, [](const Estimate& a, const Estimate& b) {
    return a.is_integer() ? a.whole < b.whole : a.real < b.real;
  });
  for (Estimate& term : terms) term.error = error;
  const Number hundredths = percentage.number() * static_cast<Number>(terms.size() - 1);
  const Number rest = std::fmod(hundredths, 100);
  const auto below = static_cast<size_t>(std::llround((hundredths - rest) / 100));
  const Estimate &lower = terms[below], &upper = terms[below + (rest > 0 ? 1 : 0)];
  if (lower.is_integer() && percentage.is_integer()) {
    const auto above = static_cast<int64_t>(rest);
    const int64_t common = std::gcd(above, 100);
    if (above == 0) return lower;
    const Estimate sum =
        precision.apply("+", {precision.apply("*", {lower, integer((100 - above) / common)}),
                              precision.apply("*", {upper, integer(above / common)})});
    return precision.apply("/", {sum, integer(100 / common)});
  }
  if (lower.number() == upper.number()) return precision.as_float(lower);
  const Estimate share = precision.as_float(real(rest / 100));
  return precision.apply("+",
                         {precision.apply("*", {lower, precision.apply("-", {real(1), share})}),
                          precision.apply("*", {upper, share})});
}

Estimate variance(const std::vector<Estimate>& terms, bool are_integers, Precision& precision) {
  const auto of_all = [&](const char* name, const std::vector<Estimate>& each) {
    return reduced(name, each, are_integers, {}, precision);
  };
  const auto square = [&](const Estimate& a) { return precision.apply("*", {a, a}); };
  const Estimate centre = of_all(are_integers ? "sum" : "mean", terms),
                 count = integer(terms.size());
  std::vector<Estimate> squares;
  squares.reserve(terms.size());
  for (const Estimate& term : terms)
    squares.push_back(square(are_integers ? term : precision.apply("-", {term, centre})));
  if (!are_integers) return of_all("mean", squares);
  return precision.apply(
      "/", {precision.apply(
                "-", {precision.apply("*", {count, of_all("sum", squares)}), square(centre)}),
            square(count)});
}

}  // namespace

Estimate reduced(const std::string& name, const std::vector<Estimate>& terms, bool are_integers,
                 const Estimate& percentage, Precision& precision) {
  if (name == "median" || name == "percentile")
    return terms.empty() ? real(NAN) : percentile(terms, percentage, precision);
  if (name == "prod") return product(terms, are_integers, precision);
  if (name == "var") return variance(terms, are_integers, precision);
  if (name == "std") return precision.apply("sqrt", {variance(terms, are_integers, precision)});
  if (name == "min" || name == "max") {
    // Of no integers, it is an end of their range, which this does not know.
    if (terms.empty())
      return are_integers ? integer(0, unknown) : real(name == "min" ? unknown : -unknown);
    Estimate best = terms[0];
    for (const Estimate& term : terms) best = precision.apply(name, {best, term});
    return best;
  }
  Sum sum;
  for (const Estimate& term : terms) sum.add(term);
  Estimate total = sum.result(are_integers, precision);
  return name == "mean" ? precision.apply("/", {total, integer(terms.size())}) : total;
}

Index indices_of_ones(const std::vector<bool>& mask, const Index& shape) {
  Index all;
  size_t offset = 0;
  for_each_index(shape, [&](const Index& index) {
    if (mask[offset++]) all.insert(all.end(), index.begin(), index.end());
  });
  return all;
}

// Floods each region from its first element.
Index regions_of(const std::vector<bool>& mask, const Index& shape, int64_t connectivity) {
  Index labels(mask.size());
  int64_t count = 0;
  std::vector<Index> pending;
  const auto reach = [&](const Index& index, int64_t label) {
    int64_t offset = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (index[axis] < 0 || index[axis] >= shape[axis]) return false;
      offset = (offset * shape[axis]) + index[axis];
    }
    if (!mask[offset] || labels[offset] != 0) return false;
    labels[offset] = label;
    pending.push_back(index);
    return true;
  };
  for_each_index(shape, [&](const Index& first) {
    if (reach(first, count + 1)) ++count;
    while (!pending.empty()) {
      const Index own = pending.back();
      pending.pop_back();
      for_each_index(Index(shape.size(), 3), [&](Index near) {
        if (std::ssize(near) - std::ranges::count(near, 1) > connectivity) return;
        for (size_t axis = 0; axis < shape.size(); ++axis) near[axis] += own[axis] - 1;
        reach(near, count);
      });
    }
  });
  return labels;
}

}  // namespace halation::reference
