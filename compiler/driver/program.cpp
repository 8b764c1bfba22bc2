#include "compiler/driver/program.h"

#include "compiler/check/checker.h"

namespace halation::compiler {

Program::Program(const Source& text, const Source& schedule_text)
    : source(text),
      graph(located(text, [&] { return check(text.text); })),
      schedule(located(schedule_text, [&] { return parse_schedule(schedule_text.text, graph); })) {}

Plan Program::plan(const Layout& layout) const {
  return located(source, [&] { return make_plan(graph, layout, schedule); });
}

}  // namespace halation::compiler
