/* Twice a matrix times a vector, from C99. */
#include <halation/addmv.h>
#include <stdio.h>

int main(void) {
  const float mat[2][2] = {{1, 2}, {3, 4}};
  const float vec[2] = {5, 6};
  float result[2];
  const int64_t shape[2] = {2, 2};

  const halation_view mat_view = halation_dense_view(mat, HALATION_F32, HALATION_CPU, 2, shape);
  const halation_view vec_view = halation_dense_view(vec, HALATION_F32, HALATION_CPU, 1, shape);
  const halation_view output = halation_dense_view(result, HALATION_F32, HALATION_CPU, 1, shape);
  halation_addmv_options options = halation_addmv_defaults();
  options.alpha = 2;

  if (halation_addmv(NULL, &mat_view, &vec_view, &output, &options, NULL) != HALATION_OK) {
    puts(halation_last_error());
    return 1;
  }
  printf("%g %g\n", result[0], result[1]);
  return 0;
}
