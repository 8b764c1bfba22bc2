// Many inputs with --out-dir, and the standard streams.
#include <algorithm>
#include <atomic>
#include <future>

#include "apps/common/memory_queue.h"
#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

using namespace std::string_literals;
using Catch::Contains;

TEST_CASE("Each of many files gets the result that it would alone", "[apps]") {
  const std::string flags = GENERATE("--threads 1", "--threads 6", "--jobs 3");
  const Shell shell;
  for (int index = 0; index < 12; ++index) {
    shell.write("in/" + std::to_string(index) + ".JPG",
                jpeg_file(ramps(20 + index, 300, index % 2 == 0 ? 3 : 1)));
  }
  shell.write("in/._0.JPG", "left by macOS");
  shell.write("in/notes.txt", "no picture");
  shell.succeed("halation-stencil in --filter median:3 --out-dir new/out " + flags);
  CHECK(shell.run("ls -A new/out | wc -l").out == "12\n");
  for (const std::string name : {"0.JPG", "7.JPG"}) {
    CHECK((shell.read("new/out/" + name) ==
           shell.output_of("halation-stencil in/" + name + " --filter median:3 -o -")));
  }
}

TEST_CASE("A name in brackets is a name", "[files]") {
  const Shell shell;
  shell.write("[2024]/a.csv", "1,2\n");
  shell.write("2024/a.csv", "10,20\n");
  shell.write("[b,c]", "3,4\n");
  shell.succeed("halation-reduce '[2024]' '[b,c]' --out-dir out");
  CHECK(shell.run("cat out/a.csv 'out/[b,c].csv'").out == "3\n7\n");
}

TEST_CASE("Every app takes many inputs", "[apps]") {
  const Shell shell;
  shell.write("in/a.csv", "1,2\n3,4\n");
  shell.write("in/b.txt", "5,6\n7,8\n");
  shell.write("ones.csv", "1\n1\n");
  for (const std::string command :
       {"halation-reduce in/*", "halation-gemm in/* ones.csv --format csv",
        "cat ones.csv | halation-addmv --mat in/* --vec - --format csv"}) {
    shell.succeed(command + " --out-dir out");
    CHECK(shell.run("cat out/a.csv out/b.txt.csv && rm -r out").out == "3\n7\n11\n15\n");
  }
  shell.succeed("halation-count --image in/* --threshold 3 --out-dir out");
  CHECK(shell.read("out/a.csv") == "attribute,count\n0,1\n");
  CHECK(shell.read("out/b.txt.csv") == "attribute,count\n0,4\n");
}

TEST_CASE("A bad file is reported while the rest go on", "[files]") {
  const Shell shell;
  for (const std::string name : {"a", "c", "e"})
    shell.write("in/" + name + ".jpg", jpeg_file(ramps(9, 9, 3)));
  shell.write("in/b.jpg", shell.read("in/a.jpg").substr(0, 300));
  shell.write("in/d.csv", "0.5\n");
  shell.write("out/b.png", "an earlier result");
  const Outcome outcome =
      shell.run("halation-stencil in/* absent.png --filter box:3 --format png --out-dir out");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, Contains("in/b.jpg: the file ends too early") &&
                              Contains("in/d.csv: out/d.png: PNG holds u8") &&
                              Contains("absent.png: No such file") &&
                              Catch::EndsWith("3 of 6 inputs failed\n"));
  CHECK(std::ranges::count(outcome.err, '\n') == 4);
  CHECK(shell.run("ls -A out").out == "a.png\nb.png\nc.png\ne.png\n");
  CHECK(shell.read("out/b.png") == "an earlier result");
}

TEST_CASE("No result replaces another, or an input", "[files]") {
  const Shell shell;
  for (const char* name : {"a/x.csv", "b/x.csv", "a/x.npy", "a/y.csv", "linked/x.csv"})
    shell.write(name, "1\n");
  std::filesystem::create_symlink("x.csv", shell.path() / "linked/y.csv");
  const std::string blur = "halation-stencil --filter box:3 ";
  shell.require_failure(blur + "a/x.csv b/x.csv --out-dir out", 2,
                        "a/x.csv and b/x.csv would both be written to out/x.csv");
  shell.require_failure(blur + "a/x.* --format tif --out-dir out", 2,
                        "would both be written to out/x.tif");
  shell.require_failure(blur + "a/*.csv --out-dir linked", 2, "would both be written");
  shell.require_failure(blur + "a --out-dir b/../a", 2, "would replace the input a/x.csv");
  shell.require_failure("halation-stencil a/x.csv --weights b/x.csv --out-dir b", 2,
                        "would replace the input b/x.csv");
  shell.require_failure(blur + "a/*.csv -o out.csv", 2, "there are 2 inputs; give --out-dir");
  shell.require_failure(blur + "a --out-dir b/x.csv/out", 1, "b/x.csv/out: Not a directory");
  shell.require_failure("halation-count --image a --threshold 0 --mask m.png --out-dir out", 2,
                        "--mask names one file");

  // Only its content tells that the first is also bound for z.npy.
  shell.write("c/z", npy_file("'|u1'", "(1,)", "1"));
  shell.write("c/z.npy", npy_file("'|u1'", "(1,)", "2"));
  CHECK_THAT(shell.run(blur + "c/z c/z.npy --out-dir out --threads 1").err,
             Contains("another result has just been written"));
  CHECK(shell.read("out/z.npy") == shell.read("c/z"));
}

TEST_CASE("A terminal shows progress, and is sent no picture", "[files]") {
  const Shell shell;
  for (const char* name : {"in/a.csv", "in/b.csv"}) shell.write(name, "1\n");
  const auto on_terminal = [&](const std::string& command) {
    return shell.run("script -qec '" + command + "' /dev/null </dev/null").out;
  };
  CHECK_THAT(on_terminal("halation-reduce in --out-dir out"),
             Contains("1 of 2 files") && Catch::EndsWith("\r\x1B[K"));
  CHECK_THAT(on_terminal("halation-reduce in/a.csv --format npy"), Contains("it is a terminal"));
}

TEST_CASE("- is standard input or output", "[files]") {
  const std::string format = GENERATE("png", "jpg", "tif", "npy", "csv");
  const Shell shell;
  shell.write("in.npy", ramps(30, 20, 1).npy());
  shell.succeed("halation-stencil in.npy --weights 1 -o file." + format);
  shell.succeed("halation-stencil file." + format + " --filter box:3 -o soft." + format);
  CHECK(shell.output_of("halation-stencil in.npy --weights 1 --format " + format +
                        " | halation-stencil - --filter box:3 -o -") ==
        shell.read("soft." + format));
  CHECK(shell.output_of("<file." + format + " halation-stencil - --filter box:3 -o -") ==
        shell.read("soft." + format));
}

TEST_CASE("Only one file may be each standard stream", "[files]") {
  const Shell shell;
  shell.write("in", "0,0,7,1\n0,0,8,-1\n");
  const std::string count = "halation-count --events - --threshold 0 --selected - <in";
  CHECK(shell.output_of(count + " -o counts.csv") == "x,y,attribute,value\n0,0,7,1\n");
  shell.require_failure(count, 2, "would both be written to standard output");
  shell.require_failure("halation-gemm - - <in", 2, "standard input: only one input");
}

TEST_CASE("A large input is read while the one before is written, and no sooner", "[files]") {
  constexpr uint64_t large = 1 << 30;
  apps::MemoryQueue queue(true);
  const size_t first = queue.enter();
  const size_t second = queue.enter();
  std::atomic<int> steps_of_first = 0;
  std::promise<int> read;
  auto computed = std::async(std::launch::async, [&] {
    queue.wait_to_read(second, large);
    read.set_value(steps_of_first);
    queue.wait_to_compute(second);
    return steps_of_first.load();
  });
  const auto until_second_waits = [&] {
    while (queue.running() > 1 &&
           computed.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
      continue;
  };
  queue.wait_to_read(first, large);
  queue.wait_to_compute(first);
  until_second_waits();
  steps_of_first = 1;
  queue.free_input(first);
  CHECK(read.get_future().get() == 1);
  until_second_waits();
  steps_of_first = 2;
  queue.leave(first);
  CHECK(computed.get() == 2);
}

}  // namespace
}  // namespace halation::test
