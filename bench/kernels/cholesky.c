// Cholesky factorisation of a symmetric positive definite matrix, in place.
#include "kernel.h"

static double matrix[1300][1300];

int main(void) {
  const int n = getint();
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) matrix[i][j] = i == j ? n : random_fraction();
  }
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) {
      double rest = matrix[i][j];
      for (int k = 0; k < j; k++) rest -= matrix[i][k] * matrix[j][k];
      matrix[i][j] = i == j ? __builtin_sqrt(rest) : rest / matrix[j][j];
    }
  }
  double sum = 0;
  for (int j = 0; j < n; j++) sum += matrix[n - 1][j];
  putf("%a\n", sum);
  return 0;
}
