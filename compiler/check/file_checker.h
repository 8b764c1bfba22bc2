// Takes one file's declarations in order: the pipeline's own, or a callee's once for each call.
#pragma once

#include "compiler/check/axes.h"
#include "compiler/check/numbers.h"

namespace halation::compiler {

// What a call gives to a callee, by the name of its input, param or const.
struct Arguments {
  std::map<std::string, std::pair<int, Span>> arrays;
  std::map<std::string, Given> numbers;
};

class FileChecker {
 public:
  // The pipeline's own file has no prefix.
  FileChecker(Whole& whole, size_t file, std::string prefix, Arguments arguments = {});

  // Returns its outputs.
  std::vector<int> check();

 private:
  [[nodiscard]] bool is_callee() const { return !scope_.prefix.empty(); }
  void declare(Declaration declaration);
  void declare_function(const Declaration& declaration);
  void define_axes(const Declaration& declaration);
  [[nodiscard]] bool awaits_result(const Declaration& declaration) const;
  void set_borders(const Declaration& declaration, const std::vector<int>& axes);
  void add_stages();
  int add_stage(const Declaration& declaration);
  void finish_stage(const Declaration& declaration, int array);

  // In inputs.cpp.
  void take_given();
  [[nodiscard]] std::optional<size_t> count_rest() const;
  void declare_input(const Declaration& declaration);
  void bind_input(const Declaration& declaration);

  // In calls.cpp.
  [[nodiscard]] bool gives_arrays(const Declaration& declaration) const;
  void add_results(const Declaration& declaration);
  std::vector<int> arrays_of(const Syntax& formula, const std::string& name);
  Arguments arguments_of(const Syntax& call, const File& callee, const std::string& name);
  int copy_of(int array, const Syntax& name, std::optional<halation_type> type);

  // In iterations.cpp.
  struct OpenIteration {
    int id, outer;
    const Declaration* head;
    std::vector<State> states = {};  // in the order of the head's
    std::vector<const Declaration*> body = {};
  };
  void open_iteration(const Declaration& head, Value count);
  void close_iteration();
  Value count_of(const Declaration& head);
  int array_for(const Syntax& formula, const std::string& name);
  int state_copy(int array, const Array& like, const char* role, int iteration);
  std::vector<int> nexts_of(const OpenIteration& open);
  void require_fit(const State& state, int next, const Syntax& given);
  std::vector<State> in_chains(const OpenIteration& open, std::vector<int> nexts);
  Value test_of(const Declaration& until);
  void count_steps(const OpenIteration& open, Value test);
  void add_fed_steps(const Declaration& head);

  Scope scope_;
  const File& file_;
  Arguments arguments_;
  Graph& graph_ = scope_.graph;
  Axes axes_{scope_};
  // Of the pipeline's own inputs: what its caller says of those that the source leaves open.
  std::map<std::string, const Declaration*> given_inputs_;
  std::optional<std::vector<Syntax>> file_border_;
  std::vector<std::pair<Declaration, std::vector<int>>> awaiting_borders_;
  std::vector<Declaration> later_;
  std::set<std::string> later_axes_;  // which a call or a list has yet to give
  std::vector<OpenIteration> iterations_;
  const Declaration* given_iteration_ = nullptr;  // around the whole file, as --feed asks
  std::vector<int> outputs_;
  size_t inputs_ = 0;
};

}  // namespace halation::compiler
