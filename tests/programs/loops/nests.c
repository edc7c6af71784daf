// Nests whose outer loop is vectorised or distributed. Floating-point results must not change.
// CLANG: -O0 -ffp-contract=off
#include "check.h"

int a[101][101], b[101][101], c[101][101];
float x[101][101], y[101][101];

KERNEL void product(int* to, int* left, int* right, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      to[i * n + j] = 0;
      for (int k = 0; k < n; k++) to[i * n + j] += (left[i * n + k] & 15) * (right[k * n + j] & 15);
    }
}
KERNEL void solve_columns(int n) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++) {
      y[i][k] /= x[i][i] + 900;
      for (int j = i + 1; j < n; j++) y[j][k] -= x[j][i] * y[i][k];
    }
}
KERNEL void factorize(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      float sum = x[i][j];
      for (int k = 0; k < j; k++) sum -= x[i][k] * x[k][j];
      x[i][j] = sum / (x[j][j] + 5000);
    }
}
KERNEL void intervals(int n) {
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i + 1; k < j; k++)
        if (a[i][j] < a[i][k] + a[k + 1][j]) a[i][j] = a[i][k] + a[k + 1][j];
}
KERNEL void ragged(int n) {
  for (int i = 0; i < n; i++) {
    int value = b[0][i] & 255, steps = 0;
    while (value > 1) value = value & 1 ? 3 * value + 1 : value / 2, steps++;
    c[0][i] = steps;
  }
}
KERNEL void powers(int n, int modulus) {
  for (int i = 0; i < n; i++) {
    int base = b[1][i] % modulus, result = 1;
    for (int exponent = n; exponent > 0; exponent /= 2) {
      if (exponent % 2) result = result * base % modulus;
      base = base * base % modulus;
    }
    c[1][i] = result;
  }
}

int main(void) {
  EACH_SIZE(n) {
    fill(a[0], 101 * 101, 50);
    fill(b[0], 101 * 101, 500);
    for (int i = 0; i < 101; i++)
      for (int j = 0; j < 101; j++) x[i][j] = a[i][j], y[i][j] = b[i][j];
    product(c[0], a[0], b[0], n);
    product(b[0], a[0], b[0], n);
    solve_columns(n);
    factorize(n);
    intervals(n);
    ragged(n);
    powers(n, 1009 + n);
    show("a", a, sizeof a), show("b", b, sizeof b), show("c", c, sizeof c);
    show("x", x, sizeof x), show("y", y, sizeof y);
  }
  return 0;
}
