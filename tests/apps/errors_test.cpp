// A failure names its cause, and leaves every file as it was.
#include <csignal>

#include "tests/support/backend.h"
#include "tests/support/image_files.h"
#include "tests/support/shell.h"

namespace halation::test {
namespace {

struct Refusal {
  const char* arguments;
  int status;
  const char* words;
};

struct Inputs : Shell {
  Inputs() {
    write("grid.csv", "1,2\n3,4\n");
    write("three.csv", "0.5,1,2\n");
    write("cube.npy", npy_file("'|u1'", "(1, 1, 5)", "abcde"));
    write("huge.npy", npy_file("'<i8'", "(1,)", bytes_of<int64_t>({(int64_t{1} << 53) + 1})));
    write("long.npy", npy_file("'|u1'", "(300,)", std::string(300, 'a')));
    write("empty.npy", npy_file("'|u1'", "(2, 0)", ""));
    write("old.npy", "an earlier result");
  }

  void require_refusals(const std::string& app, const std::vector<Refusal>& refusals) const {
    for (const auto& [arguments, status, words] : refusals) {
      const bool has_output = std::string_view(arguments).find("-o ") != std::string_view::npos;
      require_failure(app + (has_output ? " " : " -o old.npy ") + arguments, status, words);
    }
  }
};

TEST_CASE("Every app checks the common flags", "[files]") {
  const std::string app =
      GENERATE("halation-stencil grid.csv --filter laplace4", "halation-reduce grid.csv",
               "halation-addmv --mat three.csv --vec three.csv", "halation-gemm grid.csv grid.csv",
               "halation-count --image grid.csv --threshold 1");
  const Inputs inputs;
  inputs.require_refusals(app, {{"--speed 11", 2, "--speed"},
                                {"--device tpu", 2, "--device: 'tpu' is not one of auto|cpu|cuda"},
                                {"--threads 0", 2, "--threads"},
                                {"--max-bytes lots", 2, "'lots' is not a size"},
                                {"--max-bytes 16", 1, "--max-bytes raises it"},
                                {"--quality 101", 2, "from 1 to 100"},
                                {"--format png", 2, "disagree"},
                                {"--out-dir out", 2, "excludes"},
                                {"--type f128", 2, "--type: 'f128'"},
                                {"-o out.xyz", 2, "out.xyz: an output's name must end in"},
                                {"-o nowhere/out.npy", 1, "nowhere/out.npy: No such file"}});
  inputs.require_failure("CUDA_VISIBLE_DEVICES= " + app + " --device cuda -o old.npy", 1,
                         "--device cuda: CUDA is not available");
  inputs.require_failure(app + " >/dev/full", 1, "standard output: No space left");
  CHECK(inputs.run(app + " --help").out.find("Examples:") != std::string::npos);
  CHECK(inputs.run(app + " --version").out.find(halation_version()) != std::string::npos);
  CHECK(inputs.run(app + " --time").err.find(" ms on cpu, write ") != std::string::npos);
}

TEST_CASE("halation-stencil's refusals", "[files]") {
  Inputs().require_refusals(
      "halation-stencil",
      {{"absent.png --weights 1", 1, "absent.png: No such file"},
       {". --weights 1", 1, ".: Is a directory"},
       {"grid.csv", 2, "give --filter or --weights"},
       {"grid.csv --weights 1 --filter laplace4", 2, "excludes"},
       {"grid.csv --filter blur", 2, "'blur' is not one of box:SIZE, binomial:SIZE"},
       {"grid.csv --filter median", 2, "needs a size after a colon, or a --footprint"},
       {"grid.csv --filter sobel:3", 2, "'sobel:3' is not one of"},
       {"grid.csv --filter median:2.5", 2, "must be a whole number from 1 up"},
       {"grid.csv --filter gaussian:nan", 2, "must be a number from 0 up"},
       {"grid.csv --filter median:3 --divisor 2", 1, "only a weighted sum takes one"},
       {"grid.csv --filter box:3 --steps -1", 2, "--steps: '-1' is not a whole number"},
       {"grid.csv --filter box:3 --volume", 1, "needs at least 3 axes"},
       {"cube.npy --filter box:3 --volume --anchor 0,0", 2, "is not Z,Y,X"},
       {"grid.csv --filter box:99999999999", 1, "the window is too large"},
       {"grid.csv --filter erode --footprint disk:1e9", 1, "the disk is too large"},
       {"grid.csv --filter box:1,2,3,4", 2, "too many numbers in 'box:1,2,3,4'"},
       {"grid.csv --filter percentile:101 --footprint cross", 2, "must be from 0 to 100"},
       {"grid.csv --filter percentile:10", 2, "needs a --footprint"},
       {"grid.csv --filter rank:5 --footprint cross", 1, "the window has 5 elements"},
       {"grid.csv --filter erode:3 --footprint cross", 2, "a size or a --footprint, not both"},
       {"grid.csv --filter gaussian:1 --footprint cross", 2, "takes no --footprint"},
       {"grid.csv --filter open --footprint '0,0;0,0'", 2, "--footprint is empty"},
       {"grid.csv --filter open --footprint disk:-1", 2, "must be a number from 0 up"},
       {"grid.csv --filter box:3 --order 0,1", 2, "need --filter gaussian"},
       {"grid.csv --filter gaussian:1 --order 1", 1, "--order needs a number for each"},
       {"grid.csv --filter box:3 --border edge,wrap,edge", 2, "--border has 3 words"},
       {"grid.csv --filter box:3 --border edge,", 2, "'' is not one of edge|constant"},
       {"grid.csv --weights ''", 2, "--weights: it is empty"},
       {"grid.csv --weights '1,2;3'", 2, "--weights: line 2: this row's length is 1"},
       {"grid.csv --weights 1,x", 2, "--weights: line 1: column 2, 'x', is not a number"},
       {"grid.csv --weights absent.csv", 1, "--weights: absent.csv: No such file"},
       {"grid.csv --weights 1 --divisor 0", 2, "--divisor"},
       {"grid.csv --weights 1 --anchor 0,1", 1, "the anchor's x is 1"},
       {"grid.csv --weights 1 --anchor 0", 2, "--anchor: '0' is not Y,X"},
       {"grid.csv --weights 1 --margin 1,1", 2, "--margin needs --border interior"},
       {"grid.csv --weights 1 --border reflect", 2, "symmetric (c b a | a b c) or reflect101"},
       {"grid.csv --weights 1 --border mirror", 2, "symmetric (c b a | a b c) or reflect101"},
       {"grid.csv --weights 1 --layout nchw", 1, "--layout names 4 axes"},
       {"grid.csv --weights 1 -o out.png", 1, "the result is f64; add --normalize"},
       {"cube.npy --weights 1 -o out.png", 1, "1 or 3 channels and alpha"},
       {"cube.npy --weights 1 -o out.csv", 1, "CSV holds up to two axes"},
       {"huge.npy --weights 2000", 1,
        "huge.npy: its values are so large that a result may pass i64"}});
}

TEST_CASE("halation-reduce's refusals", "[files]") {
  Inputs().require_refusals(
      "halation-reduce",
      {{"grid.csv --op mode", 2, "--op: 'mode'"},
       {"grid.csv --axes 2", 2, "axis 2 does not exist"},
       {"grid.csv --axes 1,-1", 2, "named twice"},
       {"grid.csv --axes 0,", 2, "not a whole number"},
       {"grid.csv --op argmax --alpha 2", 2, "an index is not scaled"},
       {"grid.csv --indices at.npy", 2, "--indices goes with"},
       {"grid.csv --op max --indices ./old.npy", 2, "would both be written to"},
       {"grid.csv --op max --indices none/at.npy", 1, "none/at.npy: No such"},
       {"grid.csv --op max --indices old.npy -o none/max.npy", 1, "none/max.npy: No such"},
       {"grid.csv --beta 2", 2, "--beta requires --previous"},
       {"grid.csv --previous three.csv", 1, "its shape is [1, 3], and the result's is [2]"},
       {"long.npy --op argmin --type u8", 1, "the indices go up to 299, which u8 cannot"},
       {"empty.npy --op min", 1, "empty.npy: input has shape [2, 0]"}});
}

TEST_CASE("halation-addmv's refusals", "[files]") {
  Inputs().require_refusals(
      "halation-addmv",
      {{"--mat grid.csv", 2, "--vec is required"},
       {"--mat grid.csv --vec three.csv", 1, "vec has shape [3]; mat, of shape [2, 2]"},
       {"--mat grid.csv --vec grid.csv", 1, "grid.csv: its shape is [2, 2], not one row"},
       {"--mat cube.npy --vec three.csv", 1, "--mat needs two axes"},
       {"--mat three.csv --vec three.csv --alpha two", 2, "--alpha: 'two' is not a number"}});
}

TEST_CASE("halation-gemm's refusals", "[files]") {
  const Inputs inputs;
  inputs.write("wide.npy", npy_file("'<i8'", "(1, 1)", bytes_of<int64_t>({int64_t{1} << 31})));
  inputs.write("pixel.npy", npy_file("'|u1'", "(1, 1, 3)", "rgb"));
  inputs.write("names.csv", "1,j\n1,2\n");
  inputs.succeed("halation-stencil pixel.npy --weights 1 -o colour.png");
  inputs.require_refusals(
      "halation-gemm",
      {{"grid.csv", 2, "B is required"},
       {"grid.csv three.csv", 1, "grid.csv @ three.csv: a has shape [2, 2] and b has [1, 3]"},
       {"grid.csv grid.csv --c three.csv", 1,
        "[1, 3], which does not broadcast to the product's [2, 2]"},
       {"grid.csv long.npy", 1, "a has shape [2, 2] and b has [300]"},
       {"colour.png grid.csv", 1, "colour.png: a colour image is no matrix"},
       {"names.csv grid.csv", 1, "'j', is not a number"},
       {"wide.npy wide.npy", 1, "wide.npy: it holds integers that do not fit i32; --type f64"},
       {"grid.csv grid.csv --alpha 1+-2j", 2, "--alpha: '1+-2j' is not a number"},
       {"grid.csv grid.csv --alpha 2j --type f64", 1, "--type: the result is complex"},
       {"grid.csv grid.csv --alpha 2j -o out.png", 1, "PNG holds no complex numbers"},
       {"cube.npy cube.npy --trans-b -o out.csv", 1, "CSV holds up to two axes"}});
}

TEST_CASE("halation-count's refusals", "[files]") {
  Inputs().require_refusals(
      "halation-count",
      {{"--threshold 1", 2, "give --events or --image"},
       {"--image grid.csv", 2, "give --area, or a number as --threshold"},
       {"--image grid.csv --threshold 1 --area grid.csv", 2, "excludes"},
       {"--image grid.csv --area three.csv", 1, "three.csv: its shape is [1, 3], and the image's"},
       {"--image three.csv --threshold 1 --labels three.csv", 1, "labels must be integers"},
       {"--image huge.npy --threshold 1", 1, "do not fit f64"},
       {"--image grid.csv --threshold 1 --selected out.png", 2, "events are written as .csv or"},
       {"--image grid.csv --threshold 1 --selected ./old.npy", 2, "would both be written to"},
       {"--image grid.csv --threshold 1 --mask m.csv --selected m.csv", 2,
        "would both be written to"},
       {"--image grid.csv --threshold 1 --selected gone/kept.csv", 1, "gone/kept.csv: No such"},
       {"--image grid.csv --threshold 1 --mask m.png --selected s.csv -o gone/out.csv", 1, "gone"},
       {"--image cube.npy --threshold 1 --mask m.png", 1, "m.png: "},
       {"--events grid.csv --threshold 1 --mask m.png", 2, "requires --image"},
       {"--events grid.csv --threshold 1 --selected kept.csv", 1, "line 1: column 3 is empty"},
       {"--image grid.csv --threshold 1 -o out.png", 2, "counts are written as .csv or .npy"}});
}

TEST_CASE("A write that fails part way leaves the old file", "[files]") {
  const std::string old = GENERATE("old.npy", "old.csv", "old.png", "old.jpg", "old.tif");
  const Inputs inputs;
  inputs.write(old, "an earlier result");
  inputs.write("large.npy", npy_file("'|u1'", "(1500, 1000)", noise(1'500'000)));
  inputs.require_failure("ulimit -f 8; halation-stencil large.npy --weights 1 -o " + old, 1,
                         old + ": File too large");
}

TEST_CASE("A signal leaves the old file, and no temporary one", "[files]") {
  const auto [name, number] =
      GENERATE(table<std::string, int>({{"INT", SIGINT}, {"TERM", SIGTERM}}));
  const Inputs inputs;
  // The app waits for its events with a temporary file open.
  const Outcome outcome =
      inputs.run("(until ls -A | grep -q '^.halation-'; do sleep 0.01; done; kill -" + name +
                 " $(cat pid)) | "
                 "timeout 60 env --default-signal sh -c 'echo $$ >pid; "
                 "exec halation-count --events - --threshold 0 --selected old.npy'; echo $?; ls -A "
                 "| grep hal");
  CHECK(outcome.out == std::to_string(128 + number) + "\n");
  CHECK(inputs.read("old.npy") == "an earlier result");
}

TEST_CASE("A replaced file keeps its link and its permissions", "[files]") {
  const Inputs inputs;
  CHECK(inputs
            .run("chmod 640 old.npy && ln -s old.npy link.csv && "
                 "halation-reduce grid.csv -o link.csv && stat -c %a old.npy && cat old.npy")
            .out == "640\n3\n7\n");
}

}  // namespace
}  // namespace halation::test
