// halation-pipe's commands.
#include "tests/support/pipeline_checks.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using Catch::Contains;

constexpr const char* scale =
    "input a[y, x]: u8\nparam gain: i16 = 2\noutput scaled[y, x]: u8 = a[y, x] * gain\noutput "
    "total = sum(y, x: a[y, x])\n";

TEST_CASE("halation-pipe feeds outputs back at the same moment", "[pipeline][ptx]") {
  const std::string text =
      "input a[x]: i32\ninput b[x]: i32\noutput next_a[x]: i32 = b[x]\noutput next_b[x]: i32 = "
      "a[x] + b[x]\noutput top = max(x: b[x])\n";
  if (only_compiles()) {
    const halation_view pair = View(nullptr, HALATION_I32, {2});
    const compiler::Source loop{"",
                                "\niterate 0 from a = a, b = b {\nnext a = next_a, b = next_b\n}"};
    CHECK(compiler::Pipeline({"", text}, {}, {loop}).load({pair, pair}, {HALATION_CUDA}).get() !=
          nullptr);
    return;
  }
  const Shell shell;
  shell.write("fibonacci.pipe", text);
  shell.write("a.csv", "0\n0\n");
  shell.write("b.csv", "1\n10\n");
  CHECK(shell.output_of(
            "halation-pipe run fibonacci.pipe --in a=a.csv --in b=b.csv --steps 5 --feed next_a=a "
            "--feed next_b=b --out next_b=end.csv") == "step,top\n1,10\n2,10\n3,20\n4,30\n5,50\n");
  CHECK(shell.read("end.csv") == "8\n80\n");
}

TEST_CASE("halation-pipe steps until a test holds, and writes frames", "[pipe]") {
  const Shell shell;
  shell.write("f.pipe",
              "input a[x]: i64\ninput before[x]: i64\noutput b[x]: i64 = a[x] + before[x]\n"
              "big = max(x: b[x])\noutput twice[x] = 2 * b[x]\n");
  shell.write("a.csv", "1\n10\n");
  const std::string run =
      "halation-pipe run f.pipe --in a=a.csv --in before=0 --feed b=a --feed a=before ";
  shell.succeed(run + "--steps 10 --every 4 --out b=b.csv");
  CHECK(shell.read("b.04.csv") + shell.read("b.08.csv") + shell.read("b.csv") ==
        "5\n50\n34\n340\n89\n890\n");
  const std::string until = run + "--until 'big > 200' --out twice=- ";
  CHECK(shell.output_of(until) == "42\n420\n");
  CHECK(shell.output_of(until + "--steps 3") == "6\n60\n");
  CHECK(shell.output_of(until + "--steps 50 --every 7") == "42\n420\n");
  CHECK(shell.output_of(until + "--steps 50 --every 5") == "16\n160\n42\n420\n");
  CHECK_THAT(shell.run(run + "--until 'bigg > 1' --out b=-").err,
             Catch::Contains("did you mean 'big'?"));
  shell.require_failure(run + "--until '1 } input c' --out b=-", 2, "one test on one line");
  shell.require_failure("halation-pipe run f.pipe --in a=1 --in before=0 --out b=-", 2,
                        "no file gives axis x");

  // An interrupt keeps the frames, each of them whole.
  shell.write("count.pipe", "input a[x]: i64\noutput b[x]: i64 = a[x] + 1\n");
  std::filesystem::create_directory(shell.path() / "frames");
  static_cast<void>(
      shell.run("halation-pipe run count.pipe --in a=a.csv --feed b=a --steps 2000000000 --every "
                "1000 --out b=frames/b.csv & "
                "until [ -e frames/b.0000003000.csv ] || ! kill -0 $!; do sleep 0.01; done; kill "
                "-TERM $!; wait"));
  CHECK(shell.read("frames/b.0000002000.csv") == "2001\n2010\n");
  for (const auto& file : std::filesystem::directory_iterator(shell.path() / "frames"))
    CHECK(file.path().filename().string().size() == std::string("b.0000002000.csv").size());
}

TEST_CASE("halation-pipe follows a pipeline's callees", "[pipe]") {
  const Shell shell;
  const std::string callee =
      "input image[y, x, ...]\nparam r: i32 in 0..9 = 1\n"
      "wide[y, x, ...] = max(i in -r..r: image[y, x + i, ...])\n"
      "output result[y, x, ...]: type(image) = wide[y, x, ...] + ";
  shell.write("my parts/grow.pipe", callee + "0");
  shell.write("my parts/main.pipe",
              "use \"grow.pipe\"\ninput a[y, x]\nparam r: i32 = 1\nconst level = 5\n"
              "grown = grow(a, r)\noutput points[n, k] = where(y, x: grown[y, x] > level) limit 4");
  shell.write("a.csv", "0,9,0,0,0\n");
  const std::string run = "halation-pipe run 'my parts/main.pipe' --in a=a.csv ";
  CHECK(shell.output_of(run) == "0,0\n0,1\n0,2\n");
  CHECK(shell.output_of("cat a.csv | halation-pipe run 'my parts/main.pipe' --in a=- --set r=0") ==
        "0,1\n");
  shell.succeed(run + "--set level=9 --out points=none.npy");
  CHECK(shell.read("none.npy") == npy_file("'<i8'", "(0, 2)", ""));
  shell.require_failure(run + "--set r=10", 1, "r is 10; give one from 0 to 9");
  shell.require_failure(run + "--set 'level=1 + 1'", 2, "is not a number");
  shell.write("my parts/grow.pipe", callee + "6");
  shell.require_failure(run, 1, "points has 5 entries, and its limit is 4");

  shell.write("my parts/main.schedule", "stage grown/wide store");
  CHECK_THAT(
      shell.run("halation-pipe explain 'my parts/main.pipe' --set level=50 --input 'a[y, x]: u8'")
          .out,
      Contains("store   grown/wide[y, x]: u8"));
  shell.write("my parts/grow.pipe", "use \"../my parts/main.pipe\"\n" + callee + "0");
  CHECK_THAT(shell.run(run).err,
             Contains("grow.pipe:1:5: this makes a cycle") && Contains("main.pipe:1:5"));
}

TEST_CASE("halation-pipe run", "[pipe]") {
  const Shell shell;
  shell.write("scale.pipe", scale);
  shell.write("in/one.csv", "1,2\n3,200\n");
  shell.write("in/t,wo.csv", "5,6\n");
  CHECK(shell.output_of(
            "halation-pipe run scale.pipe --in a=in/one.csv --out scaled=o.csv --set gain=3") ==
        "total = 206\n");
  CHECK(shell.read("o.csv") == "3,6\n9,255\n");
  // Nothing is compiled again, so no tool is needed.
  CHECK(shell.output_of("PATH=${PATH%%:*} halation-pipe run scale.pipe --in a=in/one.csv") ==
        "total = 206\n");

  CHECK(shell.output_of("halation-pipe run scale.pipe --in 'a=in/*.csv' --out-dir out") ==
        "file,total\nin/one.csv,206\n\"in/t,wo.csv\",11\n");
  CHECK(shell.read("out/t,wo.scaled.npy") == npy_file("'|u1'", "(1, 2)", "\12\14"));
  shell.succeed("halation-stencil in --weights 1 --type u8 --format tif --out-dir run");
  CHECK(shell.output_of("halation-pipe run scale.pipe --in 'a=run/o*.tif' --out-dir out") ==
        "total = 206\n");
  CHECK(shell.output_of("halation-stencil out/one.scaled.png --weights 1") == "2,4\n6,255\n");
  CHECK(shell.output_of("cat run/one.tif | halation-pipe run scale.pipe --in a=-") ==
        "total = 206\n");
  shell.write("in/bad.csv", "0.5\n");
  const Outcome some = shell.run("halation-pipe run scale.pipe --in 'a=in/*.csv'");
  CHECK(some.status == 1);
  CHECK_THAT(some.out, Contains("one.csv,206"));
  CHECK_THAT(some.err, Contains("in/bad.csv has f64 values that a, which is u8, cannot hold") &&
                           Contains("1 of 3"));

  const std::string run = "halation-pipe run scale.pipe --in a=in/one.csv ";
  shell.require_failure("halation-pipe run scale.pipe", 2, "add --in a=FILE");
  shell.require_failure(run + "--set gian=1", 2, "did you mean 'gain'?");
  shell.require_failure(run + "--set gain=40000", 2, "from -32768 to 32767");
  shell.require_failure(run + "--out scaled", 2, "NAME=FILE");
  shell.require_failure(run + "--steps 2", 2, "needs --feed");
  shell.require_failure(run + "--steps 2 --feed total=a", 1, "total is i64");
  shell.require_failure("halation-pipe run scale.pipe --in 'a=none/*'", 1, "no file matches");
  shell.require_failure("halation-pipe run scale.pipe --in 'a=in/*' --out scaled=o.csv", 2,
                        "--out-dir");
  shell.require_failure("HALATION_CACHE=o.csv/cache " + run, 1, "set HALATION_CACHE");
  shell.require_failure("halation-pipe check absent.pipe", 1, "absent.pipe");
}

TEST_CASE("The library's pipelines run by name", "[pipe]") {
  const Shell shell;
  CHECK_THAT(shell.run("halation-pipe list").out, Contains("\ncanny            Canny's edges"));
  shell.write("a.csv", "0,8\n");
  const std::string run =
      "halation-pipe run resize_linear --in image=a.csv --set height=1 --set width=4 --out "
      "result=-";
  // Neither a folder of results nor another source's schedule is the library's.
  std::filesystem::create_directory(shell.path() / "resize_linear");
  shell.write("resize_linear.schedule", "stage absent store\n");
  CHECK(shell.output_of(run) == "0,2,6,8\n");
  shell.require_failure("halation-pipe check cany", 1, "did you mean 'canny'?");
  shell.write("mine.pipe", scale);
  shell.require_failure("halation-pipe check mine", 1, "did you mean 'mine.pipe'?");
  shell.require_failure("halation-pipe tune canny --in image=a.csv", 2, "with --schedule");
  shell.write("canny", scale);
  CHECK_THAT(shell.run("halation-pipe check canny").out, Contains("scaled"));
}

TEST_CASE("Patterns pair up by name", "[pipe]") {
  const Shell shell;
  shell.write("p.pipe", "input a[x]: i64\ninput b[x]: i64\noutput total = sum(x: a[x] + b[x])\n");
  for (const std::string number : {"1", "2", "10"}) {
    shell.write("f/frame_" + number + ".csv", number);
    shell.write("m/" + std::string(3 - number.size(), '0') + number + "_mask.csv", number + "00");
  }
  const std::string run = "halation-pipe run p.pipe --in 'a=f/*' ";
  CHECK(shell.output_of(run + "--in b=m") ==
        "file,total\nf/frame_1.csv,101\nf/frame_10.csv,1010\nf/frame_2.csv,202\n");
  shell.require_failure(run + "--in 'b=m/001*'", 1, "b has 1 file and another input has 3");
  std::filesystem::rename(shell.path() / "m/002_mask.csv", shell.path() / "m/003_mask.csv");
  shell.require_failure(run + "--in 'b=m/*'", 1, "no file of b goes with f/frame_2.csv");
  shell.write("long.csv", "9007199254740993");
  CHECK_THAT(shell.output_of(run + "--in b=long.csv"),
             Contains("f/frame_2.csv,9007199254740995\n"));
}

TEST_CASE("halation-pipe replaces only its own files", "[pipe]") {
  const Shell shell;
  shell.write("e.pipe", scale);
  shell.write("e.log", "mine");
  for (const std::string name : {"e.h", "libe.a", "e.notices.txt"}) {
    shell.write(name, "mine");
    shell.require_failure("halation-pipe compile e.pipe", 1, name + " is in the way");
    std::filesystem::remove(shell.path() / name);
  }
  const std::string compile = "halation-pipe compile e.pipe --isa baseline";
  CHECK(shell.run(compile + " && " + compile).status == 0);
  CHECK(shell.read("e.log") == "mine");

  shell.write("in/a.csv", "1,2\n");
  shell.write("in/a.scaled.csv", "3,4\n");
  const Outcome again = shell.run("halation-pipe run e.pipe --in a=in --out-dir in --format csv");
  CHECK_THAT(again.err, Contains("would replace the input in/a.scaled.csv"));
  CHECK(shell.read("in/a.scaled.csv") == "3,4\n");
}

TEST_CASE("Names that would break a build are refused", "[pipe]") {
  const Shell shell;
  for (const std::string name : {"features", "math", "M_PI"}) {
    shell.write(name + ".pipe", scale);
    shell.require_failure("halation-pipe compile " + name + ".pipe", 1,
                          "another name, with --name");
  }
  for (const std::string name : {"M_PI", "INT32_MAX", "EDOM"}) {
    shell.write("p.pipe",
                "param first: f32 = 1\nparam " + name + ": f32 = 3\noutput o = first * " + name);
    shell.require_failure("halation-pipe compile p.pipe", 1,
                          "param " + name + "; rename the param");
  }
}

TEST_CASE("Ctrl-C in a compile leaves no folder", "[pipe]") {
  const Shell shell;
  // It takes many seconds to compile.
  shell.write("e.pipe",
              "input a[y, x]: f64\n"
              "output b[y, x] = median(j in -5..5, i in -5..5: a[y + j, x + i])");
  shell.write("a.csv", "1,2\n");
  for (const std::string command :
       {"compile e.pipe --out-dir work", "run e.pipe --in a=a.csv", "tune e.pipe --in a=a.csv"}) {
    const Outcome outcome = shell.run(
        "mkdir -p work; HALATION_CACHE=work TMPDIR=work env --default-signal=INT halation-pipe " +
        command +
        " & until ls work/.halation-*/sources >/dev/null || ! kill -0 $!; do sleep 0.01; done; "
        "kill -INT $!; wait $!; echo $?; ls -A work");
    CHECK(outcome.out == "130\n");
  }
}

TEST_CASE("run needs nothing on the PATH", "[pipe]") {
  const Shell shell;
  shell.write("scale.pipe", scale);
  shell.write("a.csv", "1,2\n");
  CHECK(shell.output_of("HALATION_CACHE=cache env PATH=/absent $(command -v halation-pipe) run "
                        "scale.pipe --in a=a.csv") == "total = 3\n");
}

TEST_CASE("check and run both warn of a table that the file's border would mirror", "[pipe]") {
  const Shell shell;
  shell.write(
      "t.pipe",
      "input g[x]: u8\nborder reflect101\naxis v = 256\nt[v]: u8 = v\noutput o[x] = t[2 * g[x]]");
  shell.write("g.csv", "1\n2\n");
  for (const std::string command : {"check t.pipe", "run t.pipe --in g=g.csv"}) {
    const auto result = shell.run("halation-pipe " + command);
    CHECK(result.status == 0);
    CHECK_THAT(result.err, Contains("t.pipe:5:17: warning") && Contains("clamp(index, 0, 255)"));
  }
}

TEST_CASE("halation-pipe check and explain", "[pipe]") {
  const Shell shell;
  shell.write("scale.pipe", scale);
  CHECK(shell.run("halation-pipe check scale.pipe").out ==
        "input   a[y, x]: u8\nparam   gain: i16\noutput  scaled[y, x]: u8\noutput  total: i64 in "
        "0..280375465082880\n");
  shell.write("scale.schedule", "cpu 128 by 2\n");
  CHECK_THAT(shell.run("halation-pipe explain scale.pipe").out,
             Contains("1 * y * x read") && Contains("cpu 128 by 2"));
  shell.write("wrong.pipe", "output o = 1 +\n");
  const Outcome wrong = shell.run("halation-pipe check wrong.pipe");
  CHECK(wrong.status == 1);
  CHECK_THAT(wrong.err, Catch::StartsWith("wrong.pipe:1:15: expected"));
}

TEST_CASE("explain gives the rewrites, every halo, the work and the costly line", "[pipe]") {
  const Shell shell;
  shell.write(
      "t.pipe",
      "input a[z, y, x]: u8\n"
      "soft[z, y, x] = sum(k in -1..2, i in -3..3: a[z + k, y, x + i])\n"
      "output o[z, y, x]: f32 = soft[z, y, x]\n"
      "output far[y, x] = sum(j in -9..9, i in 0..99: abs(a[0, y + j, x + i] - a[0, y, x]))\n");
  CHECK_THAT(shell.run("halation-pipe explain t.pipe").out,
             Contains("rewrite soft: its window is taken one axis at a time") &&
                 Contains("a[z, y, x]: u8, halo z -1..2 and x -3..3") &&
                 Contains(" operations and 5 bytes for each element") &&
                 Contains("costly  line 4: far takes every point") && !Contains("line 2"));
}

TEST_CASE("--repeat starts each time from the files, and prints once", "[pipe]") {
  const Shell shell;
  shell.write(
      "t.pipe",
      "input a[y, x]: i32\noutput b[y, x]: i32 = 2 * a[y, x]\noutput n = max(y, x: b[y, x])\n");
  shell.write("a.csv", "1,2\n");
  const std::string run = "halation-pipe run t.pipe --in a=a.csv --steps 3 --feed b=a --out b=";
  const std::string once = shell.output_of(run + "once.csv");
  const Outcome again = shell.run(run + "again.csv --repeat 4 --time");
  CHECK(again.out == once);
  CHECK_THAT(again.err, Contains("compute"));
  CHECK(shell.read("again.csv") == "8,16\n");
  CHECK(shell.run(run + "never.csv --repeat 0").status == 2);
}

TEST_CASE("halation-pipe compile makes all that a program needs, whatever the names", "[pipe]") {
  const Shell shell;
  shell.write("my filter.pipe",
              "input int[x]: u8\nparam class: f32 = 1.5\noutput params = class * max(x: int[x])\n");
  shell.write("new.pipe", "axis x = 4\noutput total = sum(x: x)\n");
  shell.write("main.cpp",
              "#include <cstdio>\n#include \"my_filter.h\"\n#include \"new.h\"\n"
              "int main() { const std::vector<uint8_t> in{2, 8}; float out; int64_t total;\n"
              "halation::pipelines::my_filter(in, halation::View(&out, {}), {2}); "
              "halation::pipelines::new_(halation::View(&total, {}));\n"
              "std::printf(\"%g %d\", out, int(total)); }\n");
  const Outcome outcome = shell.run(
      "halation-pipe compile 'my filter.pipe' --out-dir gen && halation-pipe compile new.pipe "
      "--out-dir gen && "
      "c++ -std=c++17 -Wall -Wextra -Wpedantic -Igen main.cpp gen/libmy_filter.a gen/libnew.a && "
      "./a.out");
  CHECK(outcome.err == "");
  CHECK(outcome.out == "16 6");
}

TEST_CASE("halation-pipe tune writes a schedule that run follows", "[pipe]") {
  const Shell shell;
  shell.write("t.pipe", "input a[y, x]: u8\ns[y, x] = a[y, x] + 1\noutput o[y, x] = s[y, x + 1]\n");
  shell.write("t.schedule", "# By hand.\n\ncuda shared 64 by 8  # for the old card\n");
  shell.write("a.csv", "1,2\n");
  const Outcome outcome = shell.run("halation-pipe tune t.pipe --in a=a.csv --seconds 200");
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err,
             Contains("stage s store: ") && Contains("ms against") && !Contains("dropped"));
  CHECK(outcome.err.rfind("stage s ") < outcome.err.find("cpu "));
  CHECK_THAT(
      shell.read("t.schedule"),
      Catch::StartsWith("# By hand.\n\nversion 1\ncuda shared 64 by 8  # for the old card\n"));
  CHECK(shell.output_of("halation-pipe run t.pipe --in a=a.csv") == "3,3\n");
}

}  // namespace
}  // namespace halation::test
