#include "tests/support/random_program.h"

#include <algorithm>

#include "compiler/syntax/source.h"

namespace halation::test {
namespace {

using compiler::joined;
using Names = std::vector<std::string>;

class Writer {
 public:
  explicit Writer(Random& random) : random_(random) {}

  RandomProgram write() {
    axes_ = random_.pick<Names>({{"y", "x"},
                                 {"y", "x"},
                                 {"y", "x"},
                                 {"y", "x", "c"},
                                 {"y", "x", "c"},
                                 {"z", "y", "x"},
                                 {"x"}});
    program_.has_channels = axes_.back() == "c";
    line({"param gain: f32 = 0.75"});
    line({"param level: ", random_.pick({"i32", "u8", "i64"}), " = ", number(0, 200)});
    line({"const k = [", joined(Names{row(), row(), row()}), "]"});
    line({"const w = ", row()});
    line({"border ", border()});
    for (int64_t count = random_.between(1, 2); count > 0; --count) {
      const Names axes = arrays_.empty() ? axes_ : some_axes();
      const std::string type = random_.one_in(3) ? halation_type_name(random_.any_type())
                                                 : random_.pick({"u8", "u8", "i16", "u16", "f32"});
      line({"input ", declare(axes), ": ", type, own_border()});
    }
    for (int64_t count = random_.between(1, 5); count > 0; --count) stage(count == 1);
    if (random_.one_in(2)) summary();
    if (random_.one_in(3))
      program_.schedule += random_.pick(
          {"cpu 64 by 3\n", "cpu 128 by 8\n", "cuda registers 8 by 2\n", "cuda shared 64 by 8\n"});
    return program_;
  }

 private:
  struct Declared {
    std::string name;
    Names axes;
  };

  // A braced list is evaluated in order, which the arguments of a call are not.
  static std::string text(const Names& parts) { return joined(parts, ""); }
  void line(const Names& parts) { program_.source += text(parts) + '\n'; }
  std::string number(int low, int high) { return std::to_string(random_.between(low, high)); }
  std::string row() {
    return text({"[", number(-2, 3), ", ", number(1, 4), ", ", number(-2, 3), "]"});
  }

  std::string border() {
    if (random_.one_in(5)) return "constant(7)";
    return random_.pick({"edge", "edge", "symmetric", "reflect101", "wrap"});
  }

  std::string own_border() {
    if (!random_.one_in(4)) return "";
    return random_.one_in(2) ? " border " + border() : " border x: " + border();
  }

  Names some_axes() {
    Names axes = axes_;
    if (random_.one_in(3)) std::erase(axes, "c");
    return axes;
  }

  std::string declare(const Names& axes) {
    arrays_.push_back({"a" + std::to_string(arrays_.size()), axes});
    return arrays_.back().name + (axes.empty() ? "" : "[" + joined(axes) + "]");
  }

  [[nodiscard]] bool has(const std::string& axis) const {
    return std::ranges::count(bound_, axis) > 0;
  }

  std::string index(const std::string& axis, bool windowed) {
    if (!has(axis)) return "0";
    if (windowed && (axis == "x" || axis == "y")) return axis + (axis == "x" ? " + i" : " + j");
    if (axis == "c" || random_.one_in(2)) return axis;
    if (!random_.one_in(10)) return axis + " + " + number(-3, 3);
    return random_.pick<std::string>({"2 * " + axis + " - 1", axis + " // 2",
                                      "extent(" + axis + ") - " + axis, axis + " + 40",
                                      axis + " + level % 3"});
  }

  // Mostly of the latest array, so that chains are long.
  std::string read(bool windowed = false) {
    const Declared& array =
        random_.one_in(3) ? arrays_[random_.between(0, std::ssize(arrays_) - 1)] : arrays_.back();
    if (array.axes.empty()) return array.name;
    return array.name + "[" +
           joined(array.axes, ", ",
                  [&](const std::string& axis) { return index(axis, windowed); }) +
           "]";
  }

  std::string window() {
    switch (random_.between(0, 5)) {
      case 0: return text({"sum(j in -1..1, i in -1..1: k[j + 1, i + 1] * ", read(true), ")"});
      case 1: return text({"sum(j in -1..1, i in 0..2: w[j + 1] * w[i] * ", read(true), ")"});
      case 2: return text({"median(j in 0..1, i in -1..", number(0, 1), ": ", read(true), ")"});
      case 3: return text({"sum(j in -4..4, i in -5..4: min(", read(true), ", ", read(), "))"});
      default:
        return text({random_.pick({"sum", "min", "max", "mean", "argmax", "count", "prod"}),
                     "(j in ", number(-2, 0), "..", number(0, 2), ", i in ", number(-3, 0), "..",
                     number(0, 2), ": ", read(true), ")"});
    }
  }

  std::string leaf() {
    if (!random_.one_in(4)) return random_.one_in(3) ? window() : read();
    return random_.pick<std::string>(
        {number(-9, 300), "level", "gain", "0.3", has("x") ? "x" : "1"});
  }

  std::string formula(int depth) {
    if (depth == 0) return leaf();
    const auto part = [&] { return formula(static_cast<int>(random_.between(0, depth - 1))); };
    switch (random_.between(0, 13)) {
      case 0: return text({random_.pick({"min(", "max("}), part(), ", ", part(), ")"});
      case 1:
        return text({"select(", part(), random_.pick({" < ", " >= ", " == ", " != "}), part(), ", ",
                     part(), ", ", part(), ")"});
      case 2:
        return text({"(", part(), random_.pick({" // ", " % ", " / "}),
                     random_.pick({"2", "3", "16", "49", "-5", "level"}), ")"});
      case 3: return text({halation_type_name(random_.any_type()), "(", part(), ")"});
      case 4: return text({"clamp(", part(), ", ", number(-50, 0), ", ", number(1, 999), ")"});
      case 5:
        return text(
            {random_.pick({"abs(", "floor(", "sqrt(", "isnan(", "-(", "(not "}), part(), ")"});
      case 6:
        return random_.pick<std::string>({"exp(" + read() + " / -64)", "log(abs(" + read() + "))",
                                          "pow(abs(" + read() + "), 0.4)",
                                          "atan2(" + read() + ", 3)",
                                          "w[i32(" + read() + ") % 4]"});
      case 7:
        return text(
            {"(", part(), random_.pick({" * ", " * ", " / ", " // ", " % ", " > "}), part(), ")"});
      case 8:
        return text({"(", random_.pick({"u8(", "i16(", "u64(", "~i32("}), part(), ")",
                     random_.pick({" & ", " | ", " ^ "}), random_.pick({"u16(", "i8(", "i64("}),
                     part(), "))"});
      case 9:
        return text(
            {random_.pick({"round(", "ceil(", "sign(", "sin(", "tanh(", "atan("}), part(), ")"});
      default: return text({"(", part(), random_.pick({" + ", " - "}), part(), ")"});
    }
  }

  void stage(bool is_last) {
    bound_ = some_axes();
    const Names axes = bound_;
    std::string value = text({random_.one_in(2) ? window() : read(), " + ", formula(2)});
    if (program_.has_channels && !has("c") && random_.one_in(2)) {
      bound_ = axes_;
      value = text({random_.pick({"sum", "max", "mean", "argmin"}), "(c: ", formula(1), ")"});
    }
    const std::string type =
        random_.one_in(2) ? std::string(": ") + halation_type_name(random_.any_type()) : "";
    const std::string clause = random_.one_in(8) ? " border interior(5)" : own_border();
    line(
        {is_last || random_.one_in(5) ? "output " : "", declare(axes), type, clause, " = ", value});
    if (random_.one_in(5)) {
      program_.schedule +=
          "stage " + arrays_.back().name + random_.pick({" tile\n", " store\n", " tile\n"});
    }
  }

  // A reduction over whole axes, and perhaps a stage that reads it.
  void summary() {
    Names kept, reduced;
    for (const std::string& axis : axes_) (random_.one_in(4) ? kept : reduced).push_back(axis);
    if (reduced.empty()) std::swap(kept, reduced);
    bound_ = axes_;
    const std::string over = "(" + joined(reduced) + ": ";
    if (random_.one_in(3)) {
      const std::string term =
          text({random_.pick({"count", "sum"}), over, random_.pick({"i16(", "i32(", "i64("}),
                formula(1), ")) by ", random_.pick({"u8(", "i16("}), read(), ")"});
      kept.emplace_back("bin");
      line({"output bins[", joined(kept), "] = ", term, " bins ",
            random_.pick({"256", "40", "5000"})});
      return;
    }
    if (random_.one_in(5)) {
      const std::string term = formula(1);
      line({"output ", declare(axes_), " = cumsum(", reduced[0], ": ", term, ")"});
      return;
    }
    const std::string term =
        text({random_.pick({"sum", "sum", "count", "min", "max", "mean", "argmax", "prod"}), over,
              formula(1), ")"});
    line({"output ", declare(kept), " = ", term});
    if (random_.one_in(2)) stage(true);
  }

  Random& random_;
  RandomProgram program_;
  Names axes_, bound_;
  std::vector<Declared> arrays_;
};

}  // namespace

RandomProgram random_program(Random& random) {
  return Writer(random).write();
}

}  // namespace halation::test
