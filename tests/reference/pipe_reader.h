// Reads a valid .pipe file for the interpreter. It shares nothing with the compiler, and so none of
// its faults.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "tests/reference/estimate.h"

namespace halation::reference {

struct Formula {
  enum class Form { number, variable, extent, read, cast, call, reduction };

  Form form;
  std::string name = {};  // of an operator, a function or a reduction
  int id = 0;             // the variable, axis or array, or the type of a cast
  std::vector<Formula> parts = {};
  Estimate value = {};
  std::vector<int> bound =
      {};  // a reduction's parts are its term, its condition and its percentage

  std::set<int> variables = {};  // that are free in it
  bool is_integer = true;
  int named_type = 0;  // which an untyped stage inherits
  int region = 0;
};

struct Border {
  std::string mode = "edge";
  std::vector<Formula> values = {};
  std::vector<int> labels = {};  // an axis or -1, for each of those
  int axis = -1;
};

// An input, a param, a constant or a stage.
struct Declared {
  std::string name;
  bool is_input = false, is_output = false, is_stage = false, is_constant = false;
  std::vector<int> axes = {};
  int type = 0, named_type = 0, region = 0;
  bool is_integer = true;
  std::vector<Formula> formulas = {};  // one, or a table's entries
  std::vector<Formula> keys = {};
  std::optional<Formula> connectivity = {};
  int along = -1;  // the position of a scan's axis
  bool is_backward = false;
  std::vector<Border> borders = {}, file_borders = {};
};

struct PipeFile {
  // An axis's index is the variable of the same number. A range has both ends.
  struct Variable {
    std::optional<Formula> extent = {}, low = {}, high = {};
  };

  // What has one precision. The first is that of constants.
  struct Region {
    bool has_f64 = false, asks_for_f32 = false;
    std::set<int> followers = {};  // which are f64 if it is
  };

  std::vector<Variable> variables;
  std::vector<Declared> arrays;
  std::vector<Region> regions{{true}};
};

PipeFile read_pipe(const std::string& text, const std::vector<std::string>& used);

}  // namespace halation::reference
