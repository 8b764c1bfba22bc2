#include <algorithm>

#include "compiler/driver/sources.h"
#include "contract/elements.h"
#include "halation/compiler.hpp"

namespace halation::compiler {

std::string Blanks::Input::declaration(halation_type type, int rank) const {
  const int count = has_rest ? std::max(rank, named_axes) : named_axes;
  // The source's own names stay, so these name only what `...` stands for.
  std::vector<std::string> axes;
  axes.reserve(count);
  for (int axis = 0; axis < count; ++axis)
    axes.push_back(count == named_axes + 1 ? "c" : text_of('c', axis));
  return text_of("input ", name, '[', joined(axes), ']',
                 has_type ? "" : text_of(": ", contract::type_name(type)), '\n');
}

Blanks blanks_of(const Source& source, const Context& context) {
  using Form = Declaration::Form;
  Sources sources = sources_of(source, context);
  return located(sources, [&] {
    const std::vector<File> files = parse_files(sources, !context.used);
    const std::vector<Declaration>& own = files[own_file].declarations;
    const std::vector<Declaration>& told = files[given_file].declarations;
    Blanks blanks;
    blanks.used = {sources.begin() + given_file + 1, sources.end()};
    for (const Declaration& declaration : own) {
      const std::string& name = declaration.name.text;
      if (declaration.form == Form::constant) blanks.constants.push_back(name);
      if (declaration.form != Form::input) continue;
      const auto rests = std::ranges::count(declaration.axes, Syntax::Form::rest, &Syntax::form);
      const bool is_given = std::ranges::any_of(
          told, [&](const Declaration& other) { return other.name.text == name; });
      if (!is_given && (rests > 0 || !declaration.type)) {
        blanks.inputs.push_back({name, blanks.all_inputs.size(),
                                 static_cast<int>(std::ssize(declaration.axes) - rests),
                                 declaration.type.has_value(), rests > 0});
      }
      blanks.all_inputs.push_back(name);
    }
    return blanks;
  });
}

}  // namespace halation::compiler
