#include "compiler/ir/extents.h"

#include <algorithm>

#include "contract/extent_formula.h"

namespace halation::compiler {
namespace {

// Null for an operation that the runtime does not have.
const char* signs_of(Value node) {
  static const std::map<Op, const char*> of_integers{
      {Op::add, "+"},          {Op::subtract, "-"}, {Op::multiply, "*"},
      {Op::floor_divide, "/"}, {Op::modulo, "%"},   {Op::minimum, "<"},
      {Op::maximum, ">"},      {Op::within, ""},    {Op::cast, ""}};
  static const std::map<Op, const char*> of_floats{
      {Op::add, "A"},   {Op::subtract, "S"}, {Op::multiply, "M"}, {Op::divide, "D"},
      {Op::floor, "l"}, {Op::round, "r"},    {Op::cast, ""},      {Op::convert, ""}};
  if (node->op == Op::extent) return "e";
  if (node->op == Op::param) return "p";
  if (node->is_constant()) return "#";
  const std::map<Op, const char*>& known = node->is_integer() ? of_integers : of_floats;
  if (!known.contains(node->op) ||
      (node->op == Op::cast && (node->type() == HALATION_F16 || node->type() == HALATION_BF16))) {
    return nullptr;
  }
  if (node->is_integer() == node->operands[0]->is_integer()) return known.at(node->op);
  return node->is_integer() ? "ri" : "c";
}

// Operands come first, as a stack takes them.
void add_terms(Value node, std::vector<halation_program_term>& terms) {
  for (const Value operand : node->operands) add_terms(operand, terms);
  const int64_t value = node->op == Op::extent  ? node->axis()
                        : node->op == Op::param ? node->param()
                        : node->is_integer()    ? static_cast<int64_t>(node->range.low)
                                                : contract::float_term(node->real);
  for (const char sign : std::string_view(signs_of(node))) terms.push_back({sign, value});
  if (node->kind == Kind::f32) terms.push_back({'f', 0});
  if (node->op == Op::cast && node->is_integer()) {
    terms.insert(terms.end(),
                 {{'#', value}, {'>', 0}, {'#', static_cast<int64_t>(node->range.high)}, {'<', 0}});
  }
}

}  // namespace

bool is_extent_formula(Value value) {
  return value->is_integer() && std::ranges::all_of(nodes_under({value}), [](Value node) {
           const bool rounds = node->op == Op::cast && !node->operands[0]->is_integer();
           return signs_of(node) != nullptr &&
                  range_of(rounds ? HALATION_I32 : HALATION_I64).contains(node->range);
         });
}

bool has_floats(Value formula) {
  return !std::ranges::all_of(nodes_under({formula}), &Node::is_integer);
}

std::vector<halation_program_term> terms_of(Value formula) {
  std::vector<halation_program_term> terms;
  add_terms(formula, terms);
  return terms;
}

std::optional<int64_t> extent_from(Value formula, const std::map<int, int64_t>& extents,
                                   const std::map<int, int64_t>& params) {
  std::vector<halation_program_term> terms = terms_of(formula);
  for (halation_program_term& term : terms) {
    if (term.operation != 'e' && term.operation != 'p') continue;
    const std::map<int, int64_t>& known = term.operation == 'e' ? extents : params;
    const auto found = known.find(static_cast<int>(term.value));
    if (found == known.end()) return std::nullopt;
    term = {'#', found->second};
  }
  return std::max<int64_t>(contract::value_of(terms, {}, {}), 0);
}

}  // namespace halation::compiler
