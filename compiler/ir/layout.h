// What a plan assumes of the caller's arrays, and the axes that a kernel's loops run along.
#pragma once

#include "compiler/ir/graph.h"

namespace halation::compiler {

// A last axis of so few is taken for channels. One that an argument has may be a little longer.
inline constexpr int64_t max_channels = 4, max_argument_channels = 16;
// An output's first axis of so few may be taken all at once too.
inline constexpr int64_t max_planes = 27;

struct Layout {
  enum class Channels { interleaved, planar, absent };

  Channels channels = Channels::interleaved;
  std::map<int, int64_t> extents = {};  // of axes that the source leaves open
  bool on_cuda = false;
  std::map<int, int64_t> params = {};  // the values of those that size windows
};

// What `explain` says of a rewrite.
struct Note {
  std::string stage, text;

  auto operator<=>(const Note&) const = default;
};

// A graph that the planner may rewrite, under one Layout.
struct PlannedGraph : Graph {
  std::set<int> channels = {};     // the axes that are taken to be short
  std::set<int> interleaved = {};  // the arrays in which a pixel's channels are neighbours
  std::set<int> slid = {};         // the axes that a window moves along
  std::set<int> kept_in_memory =
      {};  // the stages that a rewrite made to have a kernel of their own
  bool on_cuda = false;
  std::vector<Note> notes = {};

  [[nodiscard]] bool is_channel(int axis) const { return channels.contains(axis); }
  // Whether it is an image's, and not one of weights or of candidates.
  [[nodiscard]] bool is_open(int axis) const {
    return axes[axis].fixed == 0 || slid.contains(axis);
  }
  [[nodiscard]] bool runs_along_image(int variable) const {
    return variables[variable].axis != none && is_open(variables[variable].axis);
  }

  // The position of the axis whose stride the interior takes for granted, or none.
  [[nodiscard]] int dense_position(int array) const {
    if (arrays[array].is<Table>()) return none;
    const std::vector<int>& along = arrays[array].axes;
    int position = static_cast<int>(along.size()) - 1;
    while (position >= 0 && is_channel(along[position])) --position;
    return position;
  }
};

// Vectors and threads lie along x, tiles along x and y, and a channel's values are written out.
struct Domain {
  int x = none, y = none, channel = none;
  std::vector<int> outer;
  size_t kept = 0;  // how many of the outer axes, which come first, a reduction's result has
};

}  // namespace halation::compiler
