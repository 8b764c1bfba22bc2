/* Calls the library that halation_add_pipeline() makes of pipelines/edges.pipe. */
#include "edges.h"

#include <stdio.h>

int main(void) {
  const uint8_t pixels[] = {0, 0, 0, 0, 0, 0, 90, 90, 90, 90, 90, 90};
  const int64_t shape[] = {1, 4, 3};
  const halation_view photo = halation_dense_view(pixels, HALATION_U8, HALATION_CPU, 3, shape);

  uint8_t strengths[4];
  int64_t count;
  halation_view edges, strong;
  halation_status status = edges_shapes(&photo, &edges, &strong);
  edges.data = strengths;
  strong.data = &count;

  edges_params params = edges_defaults();
  params.level = 180;
  if (status == HALATION_OK) status = edges_run(&photo, &edges, &strong, &params, NULL);
  if (status != HALATION_OK) {
    fprintf(stderr, "%s\n", halation_last_error());
    return 1;
  }
  printf("%d %d %d %d: %d strong\n", strengths[0], strengths[1], strengths[2], strengths[3],
         (int)count);
  return 0;
}
