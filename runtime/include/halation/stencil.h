/* Filters over each element's neighbours. docs/reference/stencil.md has the rules. */
#ifndef HALATION_STENCIL_H
#define HALATION_STENCIL_H

#include "halation/core.h"

#define HALATION_ANCHOR_CENTER (-1)

#ifdef __cplusplus
extern "C" {
#endif

/* Which axes are the image's, in an array that has more. The rest are filtered separately. */
typedef enum halation_channels {
  HALATION_CHANNELS_LAST = 0, /* [..., y, x, channel] */
  HALATION_CHANNELS_FIRST = 1 /* [..., y, x] */
} halation_channels;

/* Whether the last channel is alpha. No visible result then depends on a hidden colour. */
typedef enum halation_alpha {
  HALATION_ALPHA_NONE = 0,
  HALATION_ALPHA_STRAIGHT = 1,
  HALATION_ALPHA_PREMULTIPLIED = 2
} halation_alpha;

/* SIZE and SIGMA are the filter's parameter. The others ignore it. From MEDIAN on, and for BOX, a
 * footprint may stand for SIZE. */
typedef enum halation_filter_kind {
  HALATION_FILTER_BINOMIAL = 1, /* Pascal's triangle of SIZE along each axis, over its sum */
  HALATION_FILTER_LAPLACE4 = 2, /* -1 16 -30 16 -1 over 12 along each axis, summed */
  HALATION_FILTER_BOX = 3,      /* the mean of SIZE a side */
  HALATION_FILTER_GAUSSIAN = 4, /* of radius int(4 * SIGMA + 0.5) */
  HALATION_FILTER_SOBEL_X = 5,  /* -1 0 1 along x, and 1 2 1 along the other axes */
  HALATION_FILTER_SOBEL_Y = 6,
  HALATION_FILTER_SOBEL = 7,         /* the root of the squares of those two */
  HALATION_FILTER_LAPLACE = 8,       /* 1 -2 1 along each axis, summed */
  HALATION_FILTER_SHARPEN = 9,       /* the input minus that */
  HALATION_FILTER_MEDIAN = 10,       /* of SIZE a side; of two middle values, the larger */
  HALATION_FILTER_ERODE = 11,        /* the smallest of SIZE a side */
  HALATION_FILTER_DILATE = 12,       /* the largest */
  HALATION_FILTER_RANK = 13,         /* the one with `rank` below it */
  HALATION_FILTER_PERCENTILE = 14,   /* of n values, the rank is int(n * percentile / 100) */
  HALATION_FILTER_OPEN = 15,         /* ERODE, and then DILATE by the mirrored window */
  HALATION_FILTER_CLOSE = 16,        /* those two in the other order */
  HALATION_FILTER_WHITE_TOPHAT = 17, /* the input minus OPEN */
  HALATION_FILTER_BLACK_TOPHAT = 18  /* CLOSE minus the input */
} halation_filter_kind;

/* A named filter in full. Its arrays have an entry for each of the image's axes. */
typedef struct halation_filter_spec {
  size_t struct_size;
  int32_t kind;            /* halation_filter_kind */
  int32_t parameter_count; /* 1 for all axes alike, or one for each. 0 with a footprint */
  double parameters[3];    /* SIZE or SIGMA. A size of 1 or a sigma of 0 leaves its axis alone */
  int64_t order[3];        /* of the Gaussian's derivative */
  double truncate;         /* the Gaussian's radius, in sigmas */
  double percentile;       /* 0 to 100 */
  int64_t rank;            /* 0 is the smallest, and -1 the largest */
  /* A host view with as many axes as the image, whose nonzero elements are the window; or NULL. */
  const halation_view* footprint;
} halation_filter_spec;

static inline halation_filter_spec halation_filter_spec_defaults(void) {
  halation_filter_spec spec;
  memset(&spec, 0, sizeof spec);
  spec.struct_size = sizeof spec;
  spec.truncate = 4;
  spec.percentile = 50;
  return spec;
}

/* The arrays hold an entry for each of the image's axes: {x}, {y, x} or {z, y, x}. */
typedef struct halation_stencil_options {
  size_t struct_size;
  int32_t border;   /* halation_border */
  int32_t channels; /* halation_channels */
  int32_t convolve; /* nonzero flips the weights about the anchor, as scipy.ndimage.convolve */
  int32_t region;   /* nonzero computes only the part at `origin` that has the output's shape */
  double divisor;
  double fill;
  int64_t anchor[3]; /* the weight over the output; HALATION_ANCHOR_CENTER is size / 2 */
  int64_t margin[3]; /* with HALATION_BORDER_INTERIOR, fill a frame at least this wide */
  int64_t origin[3];
  int64_t steps; /* how many times to filter. Each step is stored in the output's type */
  int64_t axes;  /* the image's: 1, 2 or 3. 0 means 3 for weights of three, and otherwise up to 2 */
  int32_t nan_rule; /* halation_nan_rule */
  int32_t alpha;    /* halation_alpha */
  /* Alpha's full scale in the input and the output. 0 means an integer type's largest, or 1.0. */
  double opaque, output_opaque;
  /* Where the count is not 0, the array's axes that are the image's. -1 is its last. */
  int32_t along_count, along[3];
  /* Where the count is not 0, a halation_border for each of the image's axes in place of `border`.
   */
  int32_t border_count, borders[3];
} halation_stencil_options;

static inline halation_stencil_options halation_stencil_defaults(void) {
  halation_stencil_options options;
  memset(&options, 0, sizeof options);
  options.struct_size = sizeof options;
  options.divisor = 1;
  options.steps = 1;
  options.anchor[0] = options.anchor[1] = options.anchor[2] = HALATION_ANCHOR_CENTER;
  return options;
}

/* output[y, x] = sum of weights[j, i] * input[y + j - anchor_y, x + i - anchor_x], over divisor.
 * `weights` is a host view of 1 to 3 axes, and is read before the call returns. */
HALATION_API halation_status halation_stencil(const halation_view* input,
                                              const halation_view* weights,
                                              const halation_view* output,
                                              const halation_stencil_options* options,
                                              const halation_execution* execution);

HALATION_API halation_status halation_stencil_workspace(
    const halation_view* input, const halation_view* weights, const halation_view* output,
    const halation_stencil_options* options, const halation_execution* execution, size_t* bytes);

/* The same, for weights that are the outer product of a line for each of the image's axes. */
HALATION_API halation_status halation_separable(const halation_view* input,
                                                const halation_view* lines, int32_t line_count,
                                                const halation_view* output,
                                                const halation_stencil_options* options,
                                                const halation_execution* execution);

HALATION_API halation_status halation_separable_workspace(
    const halation_view* input, const halation_view* lines, int32_t line_count,
    const halation_view* output, const halation_stencil_options* options,
    const halation_execution* execution, size_t* bytes);

/* A named filter (halation_filter_kind). The options' divisor divides a weighted sum further. */
HALATION_API halation_status halation_filter(const halation_view* input, int32_t kind,
                                             double parameter, const halation_view* output,
                                             const halation_stencil_options* options,
                                             const halation_execution* execution);

HALATION_API halation_status halation_filter_workspace(
    const halation_view* input, int32_t kind, double parameter, const halation_view* output,
    const halation_stencil_options* options, const halation_execution* execution, size_t* bytes);

/* The same, with all that describes one. */
HALATION_API halation_status halation_filter_by(const halation_view* input,
                                                const halation_filter_spec* filter,
                                                const halation_view* output,
                                                const halation_stencil_options* options,
                                                const halation_execution* execution);

HALATION_API halation_status halation_filter_by_workspace(
    const halation_view* input, const halation_filter_spec* filter, const halation_view* output,
    const halation_stencil_options* options, const halation_execution* execution, size_t* bytes);

#ifdef __cplusplus
}
#endif

#endif
