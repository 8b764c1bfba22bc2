#include "apps/pipe/steps.h"

#include <algorithm>

#include "apps/pipe/operands.h"

namespace halation::apps {
namespace {

std::string type_text(const Signature::Array& array) {
  const size_t rank = array.axes.size();
  return std::string(halation_type_name(array.type)) + " with " + std::to_string(rank) +
         (rank == 1 ? " axis" : " axes");
}

// The names are the signature's own by now.
std::string iterate_text(const PipeRequest& request) {
  if (request.until.find_first_of("{}#\r\n") != std::string::npos)
    fail<UsageError>("--until takes one test on one line, such as 'change < 1e-6'");
  const auto start = [](const auto& feed) { return feed.second + " = " + feed.second; };
  const auto next = [](const auto& feed) { return feed.second + " = " + feed.first; };
  return "iterate 0 from " + listed(request.feeds, ", ", start) + " {\nnext " +
         listed(request.feeds, ", ", next) +
         (request.until.empty() ? "" : "\nuntil " + request.until) + "\n}";
}

int32_t number_in(const Runner& runner, size_t output) {
  return *static_cast<const int32_t*>(runner.fetch(output).data);
}

}  // namespace

Steps::Steps(const Checked& checked, const PipeRequest& request)
    : signature_(checked.pipeline.signature()),
      most_(request.steps > 0       ? request.steps
            : request.until.empty() ? 1
                                    : INT32_MAX),
      every_(request.every),
      has_test_(!request.until.empty()),
      pipeline_(checked.pipeline) {
  if (has_loop_ && request.feeds.empty()) {
    fail<UsageError>(has_test_ ? "--until" : "--steps",
                     " needs --feed OUTPUT=INPUT, or each step would be the same");
  }
  if (every_ > 0 && request.steps == 0 && !has_test_) fail<UsageError>("--every needs --steps");
  find_feeds(request);
  if (has_loop_) pipeline_ = checked.with_given(iterate_text(request));
}

void Steps::find_feeds(const PipeRequest& request) {
  std::vector<Signature::Array> sources = signature_.outputs;
  sources.insert(sources.end(), signature_.inputs.begin(), signature_.inputs.end());
  std::map<size_t, size_t> all;
  for (const auto& [from, to] : request.feeds) {
    const size_t source = position_of(sources, from, "--feed");
    const size_t input = position_of(signature_.inputs, to, "--feed");
    for (const auto& [other, fed] : all) {
      if (other == source || fed == input)
        fail<UsageError>("--feed: ", from, " or ", to, " is given twice");
    }
    if (sources[source].is_list)
      fail<UsageError>("--feed: ", from, " is a list, whose length may change");
    if (type_text(sources[source]) != type_text(signature_.inputs[input])) {
      fail("--feed: ", from, " is ", type_text(sources[source]), ", and ", to, " is ",
           type_text(signature_.inputs[input]));
    }
    all[source] = input;
  }
  // The loop gives each input that is fed to another as a further output.
  for (size_t further = signature_.outputs.size() + (has_test_ ? 2 : 0);
       const auto& [source, input] : all) {
    if (source < signature_.outputs.size() || has_loop_)
      feeds_[source < signature_.outputs.size() ? source : further++] = input;
  }
}

void Steps::require_fit(const Runner& runner, const std::vector<Array>& inputs) const {
  for (const auto& [output, input] : feeds_) {
    const Shape from = runner.output(output).extents(), to = inputs[input].extents();
    if (from == to) continue;
    fail("--feed: ", signature_.inputs[input].name, " has shape ", io::shape_text(to),
         ", and what it is fed has ", io::shape_text(from));
  }
}

void Steps::take(Runner& runner, const Watcher& watcher) const {
  const size_t taken_before = signature_.outputs.size(), test = taken_before + 1;
  const int64_t interval = every_ > 0 ? every_ : watcher.printed.empty() ? most_ : 1;
  for (int64_t step = 0;;) {
    const int64_t count = std::min(interval, most_ - step);
    std::set<size_t> wanted = watcher.printed;
    if (has_test_) wanted.insert({taken_before, test});
    if (has_test_ || every_ > 0 || step + count == most_)
      wanted.insert(watcher.written.begin(), watcher.written.end());
    for (const auto& feed : feeds_) {
      if (step + count < most_) wanted.insert(feed.first);
    }
    if (has_loop_) runner.set_last_param(count - 1);
    runner.run(wanted);
    const int64_t own = has_test_ ? number_in(runner, taken_before) + 1 : count;
    step += own;
    const bool is_last =
        step == most_ || own < count || (has_test_ && number_in(runner, test) != 0);
    watcher.shown(step, is_last);
    if (is_last) return runner.finish();
    for (const auto& [output, input] : feeds_) runner.feed(output, input);
  }
}

io::Destination Steps::frame_of(const io::Destination& result, int64_t step) const {
  if (result.path() == io::standard_stream) return result;
  std::string number = std::to_string(step);
  number.insert(0, std::to_string(most_).size() - number.size(), '0');
  std::filesystem::path path = result.path();
  path.replace_extension('.' + number + path.extension().string());
  return {path, result.format()};
}

}  // namespace halation::apps
