#include "generators/partials/scans.h"

#include "generators/common/reduction_ops.h"

namespace halation::generators::partials {

using namespace Halide;

namespace {

Expr sum_of(const Expr& a, const Expr& b) {
  if (a.type() != Int(32)) return combine(HALATION_PROGRAM_SUM, a, b);
  return cast<int32_t>(min(cast<uint32_t>(a) + cast<uint32_t>(b), cast<uint32_t>(INT32_MAX)));
}

// One of the segments, counted as one axis.
struct Segment {
  Segment(const ImageParam& of, int length, const Expr& number)
      : terms(of),
        count((of.height() + length - 1) / length),
        column(cast<int32_t>(cast<uint32_t>(number) % cast<uint32_t>(of.width()))),
        line(cast<uint32_t>(number) / cast<uint32_t>(of.width())),
        own(cast<int32_t>(line % cast<uint32_t>(count))),
        first(own * length) {}

  [[nodiscard]] std::vector<Expr> place(const Expr& row, const Expr& rows) const {
    return {unsafe_promise_clamped(column, 0, terms.width() - 1), clamp(row, 0, rows - 1),
            unsafe_promise_clamped(cast<int32_t>(line / cast<uint32_t>(count)), 0,
                                   terms.channels() - 1)};
  }

  [[nodiscard]] Expr term(const Expr& item) const {
    return select(first + item < terms.height(), terms(place(first + item, terms.height())),
                  cast(terms.type(), 0));
  }

  [[nodiscard]] Expr total(int length) const {
    Expr all = term(0);
    for (int item = 1; item < length; ++item) all = sum_of(all, term(item));
    return all;
  }

  ImageParam terms;
  Expr count, column, line, own, first;
};

// The segment that `name` stands for has these terms, and starts from `before`.
void define_sums(ScanSegments& s, const std::vector<Var>& name, const Segment& any,
                 const Expr& before, int length) {
  const auto at = [&](const Expr& item) {
    std::vector<Expr> place{item};
    place.insert(place.end(), name.begin(), name.end());
    return place;
  };
  s.sums(at(s.item)) =
      sum_of(select(s.item == 0 && any.own > 0, before, cast(before.type(), 0)), any.term(s.item));
  s.later = RDom(1, length - 1, "later");
  s.sums(at(s.later)) = sum_of(s.sums(at(s.later - 1)), s.sums(at(s.later)));
  s.sums.bound(s.item, 0, length);
  s.output(std::vector<Var>(3)) = undef(before.type());
}

}  // namespace

ScanDown scan_down(Type type) {
  ScanDown s;
  s.output(s.across, Var("row")) = undef(type);
  s.along = RDom(1, s.output.output_buffer().dim(1).extent() - 1, "along");
  s.output(s.across, s.along) =
      sum_of(s.output(s.across, s.along - 1), s.output(s.across, s.along));
  return s;
}

ScanAlong scan_along(const ImageParam& terms, int lanes) {
  ScanAlong s;
  const Var run("run"), row("row");
  const Expr zero = cast(terms.type(), 0);
  s.levels.emplace_back("level")(s.lane, run, row) = terms(run * lanes + s.lane, row);
  for (int step = 1; step < lanes; step *= 2) {
    const Func below = s.levels.back();
    s.levels.emplace_back("level")(s.lane, run, row) =
        sum_of(below(s.lane, run, row),
               select(s.lane >= step, below((s.lane - step) % lanes, run, row), zero));
  }
  for (Func& level : s.levels) level.bound(s.lane, 0, lanes);

  s.output(s.lane, row) = undef(terms.type());
  const auto before = [&](const Expr& x, const Expr& y) {
    return select(x > 0, s.output(max(x - 1, 0), y), zero);
  };
  const Expr runs = terms.width() / lanes;
  const RDom& at = s.at = RDom(0, lanes, 0, terms.height(), 0, runs, "at");
  s.output(at.z * lanes + at.x, at.y) =
      sum_of(before(at.z * lanes, at.y), s.levels.back()(at.x, at.z, at.y));
  const RDom rest(0, terms.height(), runs * lanes, terms.width() - runs * lanes, "rest");
  s.output(rest.y, rest.x) = sum_of(before(rest.y, rest.x), terms(rest.y, rest.x));
  return s;
}

SegmentTotals segment_totals(const ImageParam& terms, int length) {
  SegmentTotals s;
  s.output(s.segment) = Segment(terms, length, s.segment).total(length);
  return s;
}

ScanSegments scan_segments(const ImageParam& terms, const ImageParam& totals, int length) {
  ScanSegments s;
  const Var number("number");
  const Segment any(terms, length, number);
  define_sums(s, {number}, any, totals(any.place(any.own - 1, totals.height())), length);
  s.at = RDom(0, length, 0, terms.width() * any.count * terms.channels(), "at");
  const Segment own(terms, length, s.at.y);
  s.at.where(cast<uint32_t>(own.first + s.at.x) < cast<uint32_t>(terms.height()));
  s.output(own.place(own.first + s.at.x, terms.height())) = s.sums(s.at.x, s.at.y);
  return s;
}

ScanLines scan_lines(const ImageParam& terms, int length, int lanes) {
  ScanLines s;
  const Var line("line");
  // Lanes past the line's end take its last segment again, and store nothing.
  const auto segment_of = [&](const Expr& lane, const Expr& of) {
    const Expr count = (terms.height() + length - 1) / length, width = terms.width();
    return Segment(terms, length, (of / width * count + min(lane, count - 1)) * width + of % width);
  };
  const Segment any = segment_of(s.lane, line);
  s.levels.emplace_back("level")(s.lane, line) = any.total(length);
  for (int step = 1; step < lanes; step *= 2) {
    const Func below = s.levels.back();
    s.levels.emplace_back("level")(s.lane, line) =
        sum_of(below(s.lane, line),
               select(s.lane >= step, below(max(s.lane - step, 0), line), cast(terms.type(), 0)));
  }
  for (Func& level : s.levels) level.bound(s.lane, 0, lanes);
  define_sums(s.segments, {s.lane, line}, any, s.levels.back()(max(s.lane - 1, 0), line), length);

  RDom& at = s.segments.at = RDom(0, length, 0, lanes, 0, terms.width() * terms.channels(), "at");
  const Expr row = at.y * length + at.x;
  at.where(cast<uint32_t>(row) < cast<uint32_t>(terms.height()));
  s.segments.output(segment_of(at.y, at.z).place(row, terms.height())) =
      s.segments.sums(at.x, at.y, at.z);
  return s;
}

}  // namespace halation::generators::partials
