/* Selects events or pixels by a threshold and counts them by attribute. docs/reference/count.md has
 * the rules.
 */
#ifndef HALATION_COUNT_H
#define HALATION_COUNT_H

#include "halation/core.h"

#define HALATION_MAX_BINS 16777216

#ifdef __cplusplus
extern "C" {
#endif

/* How a value must compare with its threshold. NaN on either side selects nothing. */
typedef enum halation_comparison {
  HALATION_GT = 0,
  HALATION_GE = 1,
  HALATION_LT = 2,
  HALATION_LE = 3,
  HALATION_EQ = 4,
  HALATION_NE = 5
} halation_comparison;

/* Four columns of one length. Strided views make columns of an array of structs. */
typedef struct halation_events {
  halation_view x;
  halation_view y;
  halation_view attribute;
  halation_view value;
} halation_events;

typedef struct halation_attribute_count {
  int64_t attribute; /* a u64 attribute keeps its bits */
  int64_t count;
} halation_attribute_count;

/* Counts that accumulate over calls, in host memory. One thread at a time may use it. */
typedef struct halation_tally halation_tally;

typedef struct halation_count_options {
  size_t struct_size;
  const halation_view* area; /* a threshold for each [y, x]; events outside it are dropped */
  double threshold;          /* used where `area` is NULL */
  int64_t comparison;        /* halation_comparison */
} halation_count_options;

/* Where the results go. Each is optional. */
typedef struct halation_count_results {
  size_t struct_size;

  /* Any attributes, ascending and without zero counts, in host memory. Setting `found` asks for
   * them, and makes a CUDA call wait. With too little capacity only `found` is written, and the
   * status is HALATION_BUFFER_TOO_SMALL. */
  halation_attribute_count* counts;
  size_t capacity;
  size_t* found;

  /* Stated bins, on the views' device, with no waiting: bins[i] counts attribute first_bin + i, and
   * the one element of `outside` counts every other selected event. Both are i64. */
  const halation_view* bins;
  int64_t first_bin;
  const halation_view* outside;
  int64_t accumulate; /* if not 0, both are added to */

  /* Any attributes, added to a tally. This makes a CUDA call wait. */
  halation_tally* tally;

  /* u8, with the shape of the events or the image: 1 where selected, and otherwise 0. */
  const halation_view* mask;

  /* The selected events in input order, and their i64 indices. All have one axis, and one length.
   * A column has the type of its input, and one that is left as zeros is not written. An image's
   * indices count in C order, and its columns are `value` and, with labels, `attribute`. */
  const halation_events* selected;
  const halation_view* indices;

  /* The number selected, of which `selected` and `indices` need one.
   *
   * `selected_found` is in host memory, and makes a CUDA call wait. With too little room only it
   * and `found` are written, and the status is HALATION_BUFFER_TOO_SMALL.
   *
   * `total` is one i64 on the views' device, with no waiting. With too little room the first events
   * are written, and `total` still counts them all. */
  size_t* selected_found;
  const halation_view* total;

  /* The list as two columns of one length on the views' device, with or in place of `counts`. It
   * needs `found`, and has the same rule where there is too little room. `list_attributes` has the
   * attributes' type, or is i64 where there are none, and `list_counts` is i64. */
  const halation_view* list_attributes;
  const halation_view* list_counts;
} halation_count_results;

static inline halation_count_options halation_count_defaults(void) {
  halation_count_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  return options;
}

static inline halation_count_results halation_count_results_defaults(void) {
  halation_count_results results;
  memset(&results, 0, sizeof results);
  results.struct_size = sizeof results;
  return results;
}

HALATION_API halation_status halation_count_events(const halation_events* events,
                                                   const halation_count_options* options,
                                                   const halation_count_results* results,
                                                   const halation_execution* execution);

HALATION_API halation_status halation_count_events_workspace(const halation_events* events,
                                                             const halation_count_options* options,
                                                             const halation_count_results* results,
                                                             const halation_execution* execution,
                                                             size_t* bytes);

/* Every element is an event. Its attribute is its label, or 0 where `labels` is NULL. The labels
 * and the area have the image's shape. */
HALATION_API halation_status halation_count_image(const halation_view* image,
                                                  const halation_view* labels,
                                                  const halation_count_options* options,
                                                  const halation_count_results* results,
                                                  const halation_execution* execution);

HALATION_API halation_status halation_count_image_workspace(
    const halation_view* image, const halation_view* labels, const halation_count_options* options,
    const halation_count_results* results, const halation_execution* execution, size_t* bytes);

HALATION_API halation_status halation_tally_create(halation_tally** tally);
HALATION_API void halation_tally_destroy(halation_tally* tally);

/* Ascending, and without zero counts. They are the tally's, and hold until it is next added to. */
HALATION_API halation_status halation_tally_counts(halation_tally* tally,
                                                   const halation_attribute_count** counts,
                                                   size_t* size);

#ifdef __cplusplus
}
#endif

#endif
