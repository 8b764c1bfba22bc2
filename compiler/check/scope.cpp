#include "compiler/check/scope.h"

namespace halation::compiler {

void Whole::count_part(Span span) {
  if (++expanded_parts <= limits::expanded_parts) return;
  reject(span, "with every call and repeat written out, the formulas have more than ",
         limits::expanded_parts, " parts, which is the limit; make what is used twice a stage");
}

void Scope::add(const Syntax& name, const Symbol& symbol) {
  if (!symbols.emplace(name.text, symbol).second) {
    reject(name.span, "'", name.text, "' is declared already; choose another name");
  }
}

const Symbol* Scope::find(const std::string& name, Symbol::Form form) const {
  const auto found = symbols.find(name);
  return found != symbols.end() && found->second.form == form ? &found->second : nullptr;
}

std::vector<std::string> Scope::names() const {
  std::vector<std::string> all;
  for (const auto& symbol : symbols) {
    if (!symbol.first.starts_with('.')) all.push_back(symbol.first);
  }
  return all;
}

int Scope::axis(const Syntax& name) const {
  if (name.form != Syntax::Form::name) reject(name.span, "expected the name of an axis");
  if (const Symbol* found = find(name.text, Symbol::Form::axis)) return found->id;
  reject(name.span, "'", name.text,
         "' is not an axis; use one of an input's, or declare it, as in ", "axis ", name.text,
         " = 3");
}

void require_room(size_t count, size_t limit, const char* things, Span span) {
  if (count > limit) {
    reject(span, "there are more than ", limit, ' ', things,
           ", which is the limit; split the file");
  }
}

void require_rank(size_t rank, Span span) {
  if (rank > limits::rank) {
    reject(span, "this has more than ", limits::rank, " axes, which is the limit; join two");
  }
}

}  // namespace halation::compiler
