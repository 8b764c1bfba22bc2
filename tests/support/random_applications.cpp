#include "tests/support/random_applications.h"

#include <map>
#include <regex>
#include <sstream>

namespace halation::test {
namespace {

// In a pattern, <a|b> is one of its choices, and <Real> one of a class.
class Writer {
 public:
  explicit Writer(Random& random) : random_(random) {}

  Application write(Construct construct) {
    line("border <edge|symmetric|reflect101|wrap|constant(7)>");
    using enum Construct;
    switch (construct) {
      case functions: add_functions(); break;
      case maths: add_maths(); break;
      case bits: add_bits(); break;
      case statistics: add_statistics(); break;
      case ranks: add_ranks(); break;
      case windows: add_windows(); break;
      case calls: add_calls(); break;
      case repeats: add_repeats(); break;
      case scans: add_scans(); break;
      case coupled_scans: add_coupled_scans(); break;
      case lists: add_lists(); break;
      case bins: add_bins(); break;
      case labels: add_labels(); break;
      case iterations: add_iterations(); break;
    }
    return application_;
  }

 private:
  std::string chosen(const std::string& choices) {
    static const std::map<std::string, std::string> classes{
        {"Real", "u8|u8|i16|u16|i32|f16|f32|f32|f64"},
        {"Whole", "u8|i8|u16|i16|u32|i32|u64|i64"},
        {"Narrow", "u8|u8|i8|u16"},
        {"Border", "edge|symmetric|reflect101|wrap|constant(3)"}};
    std::istringstream text(classes.contains(choices) ? classes.at(choices) : choices + '|');
    std::vector<std::string> all;
    for (std::string choice; std::getline(text, choice, '|');) all.push_back(choice);
    return all[random_.between(0, std::ssize(all) - 1)];
  }

  // From the innermost. The language's own < and > have a space after them.
  std::string filled(std::string text) {
    static const std::regex choice(R"(<([^<> ][^<>]*\|[^<>]*|\|[^<>]*|[A-Z]\w+)>)");
    for (std::smatch found; std::regex_search(text, found, choice);)
      text.replace(found.position(), found.length(), chosen(found[1]));
    return text;
  }

  void line(const std::string& text) { application_.source += filled(text) + '\n'; }

  void add_functions() {
    line("input a[y, x]: <Real>");
    line("input b[y, x]: <Real> border <Border>");
    line("def lerp(p, q, t) = p + (q - p) * t");
    line("def around(f, y, x) = f[y - 1, x] + f[y + 1, x] + f[y, x - <1|2>] + f[y, x + 1]");
    line("def half(v) = v / 2");
    line("def above(v, f, y, x) = count(x: f[y, x] > v)");
    line("def last(x) = extent(x) - 1");
    line("output o[y, x]<|: u8|: f32> = lerp(a[y, x], around(<a|b>, y, x + <0|1>), t = <2|0.5>)");
    line("output p[y, x]: i16 = half(around(b, y, last(x) - x))");
    line("output q[y, x] = above(a[y, x], b, y, x)");
  }

  void add_maths() {
    line("input a[y, x]: <f32|f32|f64|i16|f16>");
    line("input b[y, x]: <f32|u8>");
    for (const char* name : {"o", "p", "q", "r"}) {
      line(std::string("output ") + name +
           "[y, x] = <sin|cos|tan|asin|acos|atan|tanh|erf|log2|log1p|expm1|round|ceil|sign>"
           "(a[y, x]<| / 256| / 64>)");
    }
    line("output s[y, x] = <hypot|atan2>(a[y, x], b[y, x + 1])");
  }

  void add_bits() {
    line("input a[y, x]: <Whole>");
    line("input b[y, x]: <Whole>");
    line("param n: i32 = <0|3|9|40>");
    line("output o[y, x] = a[y, x] & b[y, x + 1] ^ ~a[y, x] >> 2 | 0x11");
    line("output p[y, x] = popcount(a[y, x]) + (b[y, x] >> <n|70|u8(a[y, x])|i8(a[y, x])>)");
    line("output q[y, x]: <i64|u8|u64> = (a[y, x] << (<n|5|b[y, x] % 40>)) >> (b[y, x] & 31)");
    line("output r[y, x] = popcount(a[y, x] * b[y, x] ^ 0xff00ff)");
  }

  void add_statistics() {
    line("input a[y, x]: <Real>");
    line("output o[y, x] = <var|std>(j in -1..<1|2>, i in -2..2<| if i != j>: a[y + j, x + i])");
    line("output p<[y] = var(x|[x] = std(y| = var(y, x>: a[y, x])");
    line(
        "output q[y, x] = <mean|sum|min|max|argmin|count>"
        "(i in -2..3 if u8(a[y, x + i]) % 7 != 0: a[y + 1, x + i])");
    line("output r[y, x] = <sum|max|mean>(j in 0..2, i in -j..j: a[y + j, x + i])");
  }

  void add_ranks() {
    line("input a[z, y, x]: <u8|i8|u8|i16|f32>");
    line("param share: <i32|f32> = <0|30|100>");
    line("b[y, x]: <u8|f32|i32> = a[0, y, x]");
    line(
        "output o[y, x]<|: u8> = <median(|percentile(<25|90|12.5|share>, >"
        "j in -1..1, i in -2..<1|2><| if i * i + j * j != 5>: b[y + j, x + i])");
    line(
        "output p<[y, x] = median(z|[z, y] = percentile(share, x|[z] = median(y, x>: <u8|i8>(a[z, "
        "y, x]))");
  }

  void add_windows() {
    line("input a[y, x]: <Real>");
    line("param r: i32 in 0..<8|20> = <0|1|3>");
    line("param width: i32 = <1|7|150>");
    line("axis u = width");
    line(
        "output o[y, x] = <min|max|sum|mean>(j in -r..r, i in -r..r"
        "<|| if r * r + 1 - i * i - j * j != 0>: a[y + j, x + i])");
    line(
        "output p[y, x] = <sum(j in 0..r, i in -r..1: (j + 1) * a[y - j, x + i] * (i - 2))|"
        "argmax(i in -r..2: a[y, x + i])|max(j in 0..r, i in -j..j: a[y + j, x + i])|"
        "median(i in -r..r: u8(a[y, x + i]))|sum(i in 0..u8(a[y, x]) % 4: a[y, x + i])>");
    line("output q[y, u] = a[y, u * extent(x) // width]");
    line(
        "output g[y, x] = sum(j in <-r|0>..r, i in -r..r: <exp(-i * i / 9) * exp(-j * j / 9)|"
        "cos(i + 2 * j)|sqrt(i * i + j * j + r)> * a[y + j, x + i])");
  }

  void add_calls() {
    const std::string axes = random_.pick({"y, x", "y, x, c"});
    application_.used = {{"soft.pipe", filled(R"(input image[y, x, ...]
border <Border>
param r: i32 in 0..6 = 1
const gain = 1
rows[y, x, ...] = sum(j in -r..r: image[y + j, x, ...])
output soft[y, x, ...]: type(image) = gain * mean(i in -r..r: rows[y, x + i, ...]) // 2
)")},
                         {"parts.pipe", R"(use "soft.pipe" as blur
input first[v, u, ...]: f64
input second[v, u, ...]
smooth = blur(second, 0)
output sum[v, u, ...] = first[v, u + 1, ...] + smooth[v - 1, u, ...]
output most = max(v, u, ...: second[v, u, ...])
)"}};
    application_.used.push_back(application_.used[0]);
    line("use \"soft.pipe\"\nuse \"parts.pipe\"");
    line("input a[" + axes + "]: <u8|i16|f32>");
    line("param size: <i32|u8> = 2");
    line("b<| border wrap> = soft(<a|soft(a)><|, 2|, r = size|, gain = 2>)");
    line("output o[" + axes + "] = b[y + 1, x - 1" + axes.substr(4) + "]");
    line("output p, q = parts(a, second = b)");
  }

  void add_repeats() {
    const std::string axes = random_.pick({"y, x", "y, x, c"}), rest = axes.substr(4);
    application_.used = {{"half.pipe", R"(input image[y, x, ...]
axis v = (y + 1) // 2
output half[v, u = (x + 1) // 2, ...]: type(image) = (image[2 * v, 2 * u, ...] + image[2 * v + 1, 2 * u - 1, ...]) / 2
)"}};
    line("use \"half.pipe\"");
    line("input level0[" + axes + "]: <u8|u16|f32>");
    line("const levels = <1|2|3>");
    line("repeat n in 1..levels {\n  level{n}[y{n}, x{n}" + rest + "] = half(level{n - 1})");
    line("  repeat m in -1..<-2|-1|0> {\n    output s{2 * n + m}[y{n}, x{n}" + rest +
         "] = m + n * level{n}[y{n} + m, x{n}" + rest + "]\n  }\n}");
    line("output small<|: f32> = level{levels}");
  }

  void add_scans() {
    const std::string axes = random_.pick({"y, x", "y, x", "y, x, c", "z, y, x", "x"});
    const std::string along = axes == "x" ? "x" : chosen("x|y");
    const auto at = [&](const std::string& offset) {
      return '[' + std::regex_replace(axes, std::regex(along), along + offset) + ']';
    };
    const std::string own = at("");
    line("input a" + own + ": <u8|i16|f32>");
    line("b" + own + " = <a" + own + "|sum(i in -1..1: a" + at(" + i") + ")>");
    line("<|output >f" + own + ": <f32|f64|i32|u8> along " + along + " = <select(" + along +
         " == 0, b" + own + ", (f" + at(" - 1") + " + b" + own + ") / 2)|max(f" + at(" - 1") +
         " - 9, b" + own + ")|b" + own + " + sum(k in 1..3: f" + at(" - k") + ") / 8|b" + own +
         " - f" + at(" - 70") + ">");
    line("output g" + own + ": <f32|i64|f16> along -" + along + " = f" + own + " / 4 + <g" +
         at(" + 1") + " / 2|g" + at(" + 1 + u8(a" + own + ") % 3") + " / 2|tanh(g" + at(" + 2") +
         ")>");
  }

  void add_coupled_scans() {
    line("input a[y, x]: <u8|i16|f32>");
    line(
        "output cost[y, x]: <i32|f32> along <y|y border <Border>> = a[y, x] + "
        "<min(i in -1..1: cost[y - 1, x + i])|min(cost[y - 1, x - 1], cost[y - 2, x + 2])|"
        "median(i in -1..1: cost[y - 1, x + i])|max(x: cost[y - 1, x]) // 2>");
    line("output side[y, x]: <i16|f64> along -x = max(a[y, x], side[y <+ 1|- 1>, x + 1] - 5)");
  }

  void add_lists() {
    const std::string axes = random_.pick({"y, x", "y, x", "z, y, x", "y, x, c", "x"});
    line("input a[" + axes + "]: <Narrow>");
    line("output points[n, k]<|: i32> = where(" + axes + "<| if x != 1>: a[" + axes +
         "] % <2|16|128> == 1) limit 40000");
    line("output first[n] = points[n, 0] + n");
    line("output found = <count(n)|extent(n)|sum(n: points[n, 0])|mean(n: first[n])>");
    line("axis m = min(n, 5)");
    line("output few[k, m] = <points[m, k]|sum(n: points[n, k] - points[m, k])>");
  }

  void add_bins() {
    line("input a[y, x]: <Real>");
    line("input b[y, x]: <Whole>");
    line(
        "output o[p, q] = <count|sum|max>(y, x<| if x != 2>: b[y, x]) by i8(b[y, x]) % 9 - 1, x % "
        "5 bins 7, 4");
    line("output s[v] = <sum|mean>(y, x: <a[y, x]|a[y, x] / 3|sqrt(a[y, x])>) by u8(b[y, x])");
    line(
        "output t[<y, w] = <min|max|mean>(x|w] = <min|max>(y, x>: <a[y, x]|a[y, x] / 7>) by b[y, "
        "x] % 6 bins <5|2000>");
  }

  void add_labels() {
    const std::string axes = random_.pick({"y, x", "y, x", "z, y, x"});
    line("input a[" + axes + "]: <Narrow>");
    line("<|output >labels[" + axes + "]<|: u16> = components(" + axes + ": a[" + axes +
         "] % 8 != <0|1> and a[" + axes + "] % <3|5> != 1)<| connectivity 2>");
    line("output areas[v] = count(" + axes + ") by labels[" + axes + "] bins 50");
    line("output kept[" + axes + "] = hysteresis(" + axes + ": (a[" + axes +
         "] % <2|3|9> != 0) + (a[" + axes + "] % 29 == 1))<| connectivity 2>");
    line("output last = max(" + axes + ": labels[" + axes + "])");
  }

  // In a step, @ stands for its count. Float states hold small integers, so they are exact too.
  void add_iterations() {
    const std::string axes = random_.pick({"y, x", "y, x", "y, x, c", "z, y, x", "x"});
    const std::string own = '[' + axes + ']', type = chosen("u8|i16|i32|f32|f64");
    const auto near = [&] {
      return std::regex_replace(own, std::regex("[zyx]"), "$&<| + 1| - 1|<| + 2| - 3>>");
    };
    const std::string steps = chosen("1|2|3|5");
    line("input a" + own + ": u8");
    line("u0" + own + ": " + type + " = a" + own + " // 2");
    const std::string body =
        filled("t@" + own + " = u@" + near() + " <+|-> 2 * u@" + near() + "\nv@" + own + ": " +
               type + " = (t@" + near() + " + <w@" + near() + "|a" + near() + "|max(u@" + own +
               ", t@" + own + ")> + <1|u8(step)|x % 3>) % 101\n");
    const auto with = [](const std::string& text, const char* from, const char* to) {
      return std::regex_replace(text, std::regex(from), to);
    };
    application_.written_out = application_.source + "w0 = u0\nrepeat n in 0.." + steps +
                               " - 1 {\n" + with(with(body, "@", "{n}"), "step", "n") +
                               "u{n + 1} = v{n}\nw{n + 1} = u{n}\n}\noutput last = u" + steps +
                               "\noutput before = w" + steps;
    application_.source += "iterate " + steps + " from u = u0, w = u0 {\n" + with(body, "@", "") +
                           "next u = v, w = u\n}\noutput last = u\noutput before = w\n";
  }

  Random& random_;
  Application application_;
};

}  // namespace

Application random_application(Random& random, Construct construct) {
  return Writer(random).write(construct);
}

}  // namespace halation::test
