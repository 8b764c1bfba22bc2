// The rewrites: passes that give a graph the same values for less work. None knows a program. Each
// looks for one shape of formula, in a file of its own that opens with an example.
//
// They keep integers exact. A window's terms are never subtracted, so a NaN or an infinity stays in
// its own windows. docs/reference/language.md has what they may do to a float's last digits.
//
// They share stages.h, which adds arrays; slides.h, which knows how a term moves with a window;
// and constants.h, which works out weights.
#pragma once

#include "compiler/ir/layout.h"

namespace halation::compiler {

// Before hoist_reductions(), and in this order.
void put_candidates_first(PlannedGraph& graph);
void find_positions(PlannedGraph& graph);
void name_windows(PlannedGraph& graph);
void fold_constant_stages(PlannedGraph& graph);
void rewrite_open_windows(PlannedGraph& graph);

// After it, and in this order.
void join_scans(PlannedGraph& graph);
void separate_windows(PlannedGraph& graph);
void share_samples(PlannedGraph& graph);
void double_runs(PlannedGraph& graph);
void drop_dead_taps(PlannedGraph& graph);
void tabulate_weights(PlannedGraph& graph);
void tabulate_functions(PlannedGraph& graph);
void pack_corners(PlannedGraph& graph);
void multiply_by_reciprocals(PlannedGraph& graph);
void isolate_params(PlannedGraph& graph);
void drop_borders(PlannedGraph& graph);
void slice_columns(PlannedGraph& graph);

// Last, and even where a schedule turns the others off.
void fix_roundings(PlannedGraph& graph);

}  // namespace halation::compiler
