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

  ImageParam terms;
  Expr count, column, line, own, first;
};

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
  const Segment segment(terms, length, s.segment);
  Expr total = segment.term(0);
  for (int item = 1; item < length; ++item) total = sum_of(total, segment.term(item));
  s.output(s.segment) = total;
  return s;
}

ScanSegments scan_segments(const ImageParam& terms, const ImageParam& totals, int length) {
  ScanSegments s;
  const Var number("number");
  const Segment any(terms, length, number);
  const Expr before =
      select(s.item == 0 && any.own > 0, totals(any.place(any.own - 1, totals.height())),
             cast(terms.type(), 0));
  s.sums(s.item, number) = sum_of(before, any.term(s.item));
  s.later = RDom(1, length - 1, "later");
  s.sums(s.later, number) = sum_of(s.sums(s.later - 1, number), s.sums(s.later, number));
  s.sums.bound(s.item, 0, length);

  s.output(std::vector<Var>(3)) = undef(terms.type());
  s.at = RDom(0, length, 0, terms.width() * any.count * terms.channels(), "at");
  const Segment own(terms, length, s.at.y);
  s.at.where(cast<uint32_t>(own.first + s.at.x) < cast<uint32_t>(terms.height()));
  s.output(own.place(own.first + s.at.x, terms.height())) = s.sums(s.at.x, s.at.y);
  return s;
}

}  // namespace halation::generators::partials
