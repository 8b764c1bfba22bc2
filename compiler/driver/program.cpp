#include "compiler/driver/program.h"

#include "compiler/check/checker.h"
#include "compiler/driver/sources.h"

namespace halation::compiler {

Program::Program(const Source& text, const Source& schedule_text, const Context& context,
                 Pass which)
    : sources(sources_of(text, context)), pass(std::move(which)) {
  located(sources, [&] {
    graph = check(parse_files(sources, !context.used));
    if (!pass.axes.empty()) graph = Chunking(graph, pass.axes).graph_of(pass.number);
  });
  schedule = located({schedule_text}, [&] { return parse_schedule(schedule_text.text, graph); });
}

// No source holds a zero byte.
std::string Program::texts() const {
  return joined(sources, "", [](const Source& source) { return source.text + '\0'; });
}

Sources sources_in(const std::string& texts) {
  Sources sources;
  std::istringstream stream(texts);
  for (std::string text; std::getline(stream, text, '\0');) sources.push_back({"a source", text});
  return sources;
}

Plan Program::plan(const Layout& layout) const {
  return located(sources, [&] { return make_plan(graph, layout, schedule); });
}

}  // namespace halation::compiler
