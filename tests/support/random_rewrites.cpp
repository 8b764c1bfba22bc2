#include "tests/support/random_rewrites.h"

#include "compiler/syntax/source.h"

namespace halation::test {
namespace {

using compiler::joined;
using Parts = std::vector<std::string>;

class Writer {
 public:
  explicit Writer(Random& random) : random_(random) {}

  Bait write(int kind) {
    (this->*kinds().at(kind))();
    if (random_.one_in(4))
      bait_.program.schedule = random_.pick({"cpu 64 by 5\n", "cuda shared 64 by 8\n"});
    return bait_;
  }

  static std::vector<void (Writer::*)()> kinds();

 private:
  // A braced list is evaluated in order, which the arguments of a call are not.
  void line(const Parts& parts) { bait_.program.source += joined(parts, "") + '\n'; }
  std::string number(int low, int high) { return std::to_string(random_.between(low, high)); }
  std::string pick(const Parts& choices) {
    return choices[random_.between(0, std::ssize(choices) - 1)];
  }

  [[nodiscard]] std::string at(const std::string& y, const std::string& x) const {
    return "[" + outer_ + y + ", " + x + (bait_.program.has_channels ? ", c]" : "]");
  }
  [[nodiscard]] std::string own() const { return at("y", "x"); }

  // Declares the image, and `s`, which the window reads: the image, a function of it, or a filter.
  void start(const Parts& types, bool may_filter = true) {
    bait_.program.has_channels = random_.one_in(4);
    if (!bait_.program.has_channels && random_.one_in(5)) outer_ = "z, ";
    line({"border ", pick({"edge", "symmetric", "reflect101", "wrap", "constant(7)",
                           "wrap, y: constant(3)", "reflect101, x: edge"})});
    line({"input a", own(), ": ", pick(types)});
    const int64_t form = may_filter ? random_.between(0, 3) : 0;
    line({"s", own(), " = ",
          form < 2    ? "a" + own()
          : form == 2 ? "abs(a" + own() + " - 9)"
                      : "max(a" + at("y - 1", "x") + ", a" + at("y + 1", "x + 2") + ")"});
  }

  std::string tap() {
    return random_.one_in(4) ? "s" + at("y - j", "x - i") : "s" + at("y + j", "x + i");
  }

  void finish(const Parts& formula, const std::string& note) {
    line({"output o", own(), " = ", joined(formula, "")});
    bait_.note = note;
  }

  void gaussian() {
    start({"u8", "i16", "f32", "f64"});
    line({pick({"const", "param"}), " g: f32 = 1.5"});
    const std::string weight =
        pick({"exp(-(i * i + j * j) / (2 * g * g))", "exp(-0.5 * (pow(i / g, 2) + pow(j / 2, 2)))",
              "exp(-i * i / g) * (j + 9)"});
    const std::string window = "sum(j in -" + number(1, 3) + "..2, i in -3.." + number(1, 5) + ": ";
    finish({window, weight, " * ", tap(), ") / ", window, weight, ")"}, "one axis at a time");
  }

  void weights_in_a_stage() {
    start({"u8", "u16", "f32"});
    line({pick({"const", "param"}), " g: f32 = 3\naxis j = ", number(5, 6),
          "\naxis i = ", number(2, 7)});
    line({"k[j, i] = exp(-((j - 2) * (j - 2) + (i - 1) * (i - 1)) / g)"});
    line({"w[j, i] = k[j, i] / sum(j, i: k[j, i])"});
    finish({"sum(j, i: w[j, i] * s", at("y + j - 2", "x + i - 1"), ")"}, "one axis at a time");
  }

  void volume() {
    line({"border ", pick({"edge", "wrap", "symmetric", "constant(2)"}),
          "\ninput a[z, y, x]: ", pick({"u8", "f32", "i32"})});
    outer_ = "z, ";
    finish({pick({"sum", "max"}), "(k in -1..1, i in -2..", number(0, 9),
            ", j in -1..1: a[z + k, y + j, x + i])"},
           "one axis at a time");
  }

  void long_lines() {
    start({"u8", "u16", "i32", "f32", "f64"});
    const bool is_wide = random_.one_in(2);
    // CUDA has levels only for lines as long as these.
    const std::string line = "-" + number(60, 70) + ".." + number(69, 75),
                      few = "0.." + number(0, 1);
    finish({pick({"sum", "mean", "min", "max"}), "(j in ", is_wide ? few : line, ", i in ",
            is_wide ? line : few, ": ", tap(), ")"},
           "made of runs");
  }

  void box() {
    start({"u8", "i16", "f32"});
    finish({pick({"sum", "mean", "min", "max"}), "(j in -6..", number(5, 7), ", i in -",
            number(5, 8), "..7: ", tap(), ")"},
           "one axis at a time");
  }

  void footprint() {
    start({"u8", "u16", "f32"});
    const std::string inside = pick({"i * i + j * j <= 36", "abs(i) + abs(j) < 8", "j <= i + 4"});
    const std::string window =
        random_.one_in(2) ? "(j in -6..6, i in -6..6: " : "(i in -7..6, j in -5..6: ";
    const int64_t form = random_.between(0, 2);
    finish({form == 0   ? "min"
            : form == 1 ? "max"
                        : "sum",
            window, "select(", inside, ", ", tap(), ", ", form == 0 ? "200" : "0", "))"},
           "made of runs");
  }

  void dead_taps() {
    start({"u8", "i16"});
    line({"param g: f32 = 40"});
    const std::string window =
        "sum(j in -3..3, i in -3..3: (i * i + j * j <= 9) * exp(-(i * i + j * j) / 8 - pow((s" +
        at("y + j", "x + i") + " - s" + own() + ") / g, 2))";
    finish({window, " * s", at("y + j", "x + i"), ") / ", window, ")"}, "points are left out");
  }

  void samples() {
    start({"u8", "u16", "f32"});
    finish({"sum(j in -2..2, i in -1..2: (3 * i - j * j + 20) * sqrt(abs(", tap(), ")))"},
           "share what they compute");
  }

  void block_matching() {
    start({"u8", "u16", "f32"});
    finish({pick({"argmin", "argmax"}), pick({"(d in 0..13", "(d in -2..4, e in 0..1"}),
            ": sum(j in -1..1, i in -2..1: abs(s", at("y + j", "x + i"), " - a",
            at("y + j", "x + i - d"), ")))"},
           "in one loop");
  }

  void candidates() {
    line({"border ", pick({"edge", "reflect101", "wrap", "constant(5)"}),
          "\ninput a[y, x]: ", pick({"u8", "i16", "f32"})});
    line({"axis d = ", number(5, 9), "\naxis e = 5"});
    const bool is_first = random_.one_in(2);
    const auto of = [&](const std::string& place) {
      return is_first ? "[d, e, " + place + "]" : "[" + place + ", e, d]";
    };
    line({"gap", of("y, x"), " = abs(a[y, x] - a[y + e - 2, x - d])"});
    line({"cost", of("y, x"), " = sum(j in -1..1, i in -1..1: gap", of("y + j, x + i"), ")"});
    finish({"sum(d, e: cost", of("y, x"), " * a[y, x + d]) + ", pick({"sum", "max", "argmin"}),
            "(d, e: cost", of("y, x"), ")"},
           "one axis at a time");
  }

  void function() {
    start({"u8", "i8"}, false);
    line({"param g: f32 = 0.7\nv", own(), " = abs(s", own(), ") / 255"});
    finish({pick({"u8(", "f16(", "("}), "200 * pow(v", own(), ", g)) + a", at("y", "x + 1")},
           "looked up in a table");
  }

  void corners() {
    line({"input a[y, x]: u8"});
    line({pick({"const n", "param n: i32 in 1..9"}), " = ", number(1, 4),
          "\nparam g: i32 = 7\naxis p = n", "\naxis q = ", pick({"5", "x // 40 + 1"}),
          "\naxis v = ", pick({"256", "90"})});
    line({"t[p, q, v]: u8 = (g * v + 31 * p + 101 * q + a[0, 0]) % 256"});
    const auto corner = [&](const std::string& down, const std::string& across) {
      return "t[y // 2 + " + down + ", x // 16 + " + across + ", a[y, x]]";
    };
    if (random_.one_in(3)) {
      return finish({pick({"sum", "max"}), "(j in 0..1, i in -1..0: ", corner("j", "i"), ")"},
                    "are one word");
    }
    finish(
        {corner("-1", "0"), " + 3 * ", corner("0", "0"), " - 7 * ", corner("-1", pick({"1", "-2"})),
         random_.one_in(2) ? " + 19 * " + corner("1", "1") : ""},
        "are one word");
  }

  void scans() {
    start({"u8", "u16"}, false);
    // Some of these sums saturate.
    const std::string term = "s" + own() + " * " + pick({"1", "30000"});
    const bool x_first = random_.one_in(2);
    line({"rows", own(), ": i32 = cumsum(", x_first ? "x: " : "y: ", term, ")"});
    line({"output o", own(), ": i32 = cumsum(", x_first ? "y" : "x", ": rows", own(), ")"});
    bait_.note = "in one pass";
  }

  void turns() {
    start({"u8", "u16", "f32", "f64"}, false);
    const std::string place =
        at(pick({"y", "extent(y) - 1 - y"}), pick({"x", "extent(x) - 1 - x", "extent(x) - x"}));
    line({"output o", random_.one_in(3) ? own() : at("x", "y"), " = a", place});
  }

  void weights_at_run_time() {
    start({"u8", "u16", "f32"}, false);
    line({"input t[j, i]: ", pick({"u8", "f32"}), "\naxis v = y - j + 1\naxis u = x - i + 1"});
    line({"output valid", at("v", "u"), " = sum(j, i: t[j, i] * a", at("v + j", "u + i"), ")"});
    finish({"sum(j, i: t[j, i] * a", at("y + j - extent(j) // 2", "x - i + extent(i) // 2"), ")"},
           "");
  }

  void short_rows() {
    const std::string count = number(5, 16);
    const std::string rows = pick({"y, x", "x"});
    line({"input a[", rows, ", c = ", count, "]: ", pick({"u8", "f32"})});
    line({"most[", rows, "] = max(c: a[", rows, ", c])"});
    line({"output o[", rows, ", c] = most[", rows, "] - a[", rows, ", c]"});
    line({"output best[", rows, "] = argmin(c: a[", rows, ", c])"});
    bait_.program.has_channels = true;
    bait_.note = "in one loop";
  }

  void columns() {
    start({"u8", "i32", "f32"});
    const std::string kept = bait_.program.has_channels ? "[x, c]"
                             : outer_.empty()           ? "[x]"
                                                        : "[z, x]";
    line({"output o", kept, " = ", pick({"sum", "mean", "min", "max"}), "(y: s", own(), ")"});
  }

  void lattice() {
    line({"border ", pick({"wrap", "edge", "constant(1)"}),
          "\ninput a[z = 5, y, x]: ", pick({"u16", "f64"})});
    line(
        {"const cx = [0, 1, 0, -1, 0]\nconst cy = [0, 0, 1, 0, -1]\nconst back = [0, 3, 4, 1, 2]"});
    line({"g[z, y, x] = a[z, y - cy[z], x - cx[z]]"});
    line({"output o[z, y, x] = g[back[z], y, x] + cx[z] * sum(z: g[z, y, x])"});
  }

  void thresholds() {
    start({"u8", "i8", "u16"});
    const std::string other = "a" + at("y", "x + 1");
    line({"param near: i32 = ", number(-9, 9),
          "\nparam far: i32 = ", pick({"2147483647", "-2147483647", "65536", "-256", "255"})});
    const auto compared = [&](const std::string& param) {
      return joined(Parts{"(s", own(), pick({" < ", " <= ", " > ", " >= ", " == ", " != "}), other,
                          pick({" - ", " + ", " - 2 * "}), param, ")"},
                    "");
    };
    finish({compared("near"), " + 2 * ", compared("far")}, "");
  }

  Random& random_;
  Bait bait_;
  std::string outer_;
};

std::vector<void (Writer::*)()> Writer::kinds() {
  return {&Writer::gaussian,
          &Writer::weights_in_a_stage,
          &Writer::volume,
          &Writer::long_lines,
          &Writer::box,
          &Writer::footprint,
          &Writer::dead_taps,
          &Writer::samples,
          &Writer::block_matching,
          &Writer::candidates,
          &Writer::function,
          &Writer::scans,
          &Writer::turns,
          &Writer::weights_at_run_time,
          &Writer::short_rows,
          &Writer::columns,
          &Writer::lattice,
          &Writer::thresholds,
          &Writer::corners};
}

}  // namespace

int bait_kinds() {
  return static_cast<int>(Writer::kinds().size());
}

Bait random_bait(Random& random, int kind) {
  return Writer(random).write(kind);
}

}  // namespace halation::test
