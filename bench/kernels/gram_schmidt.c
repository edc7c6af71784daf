// QR factorisation by modified Gram-Schmidt, which works on columns.
#include "kernel.h"

static float vectors[700][700], basis[700][700], weights[700][700];

static void factorise(int rows, int columns) {
  for (int k = 0; k < columns; k++) {
    float norm = 0;
    for (int i = 0; i < rows; i++) norm += vectors[i][k] * vectors[i][k];
    weights[k][k] = __builtin_sqrtf(norm);
    for (int i = 0; i < rows; i++) basis[i][k] = vectors[i][k] / weights[k][k];
    for (int j = k + 1; j < columns; j++) {
      weights[k][j] = 0;
      for (int i = 0; i < rows; i++) weights[k][j] += basis[i][k] * vectors[i][j];
      for (int i = 0; i < rows; i++) vectors[i][j] -= basis[i][k] * weights[k][j];
    }
  }
}

int main(void) {
  const int rows = getint(), columns = getint();
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < columns; j++) vectors[i][j] = random_fraction();
  }
  factorise(rows, columns);
  putfarray(8, &weights[columns - 8][columns - 8]);
  return 0;
}
