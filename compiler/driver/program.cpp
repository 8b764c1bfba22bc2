#include "compiler/driver/program.h"

#include "compiler/check/checker.h"

namespace halation::compiler {

Program::Program(const Source& text, const Source& schedule_text, Pass which)
    : source(text),
      pass(std::move(which)),
      graph(located(text,
                    [&] {
                      Graph whole = check(text.text);
                      return pass.axes.empty() ? whole
                                               : Chunking(whole, pass.axes).graph_of(pass.number);
                    })),
      schedule(located(schedule_text, [&] { return parse_schedule(schedule_text.text, graph); })) {}

Plan Program::plan(const Layout& layout) const {
  return located(source, [&] { return make_plan(graph, layout, schedule); });
}

}  // namespace halation::compiler
