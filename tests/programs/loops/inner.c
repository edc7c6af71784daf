// Innermost loops of each kind that the vectoriser takes, on arrays that overlap in every way.
#include "check.h"

int a[400], b[400];

KERNEL void add(int* to, int* from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] + from[i + 1] * i;
}
KERNEL void backward(int* to, int* from, int n) {
  for (int i = n - 1; i >= 0; i--) to[i] = from[n - i] - 3;
}
KERNEL void masked(int* to, int* from, int n) {
  for (int i = 0; i < n; i++)
    if (to[i] > 0) to[i] = from[i] / 7;
}
KERNEL void divide(int* to, int* from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] / (3 - 2 * n) + from[i] % n;
}
KERNEL void borders(int* to, int* from, int n) {
  for (int i = 0; i < n; i++) to[i] = (i > 1 ? from[i - 2] : 5) + (i < n - 1 ? from[i + 1] : 9);
}
KERNEL void crossing(int* to, int* from, int n) {
  int k = from[0] & 63;
  for (int i = 0; i < n; i++) to[i] += to[k] >> 1;
}
KERNEL void accumulate(int* to, int* from, int n) {
  for (int i = 0; i < n; i++)
    if (from[i] & 1) to[3] += from[i];
}
KERNEL void reduce(int* to, int* from, int n) {
  unsigned hash = 7;
  int least = 1000, count = 0;
  for (int i = 0; i < n; i++) {
    hash = hash * 33 + from[i];
    least = from[i] < least ? from[i] : least;
    count += from[i] > to[i];
  }
  to[0] = hash, to[1] = least, to[2] = count;
}
KERNEL void search(int* to, int* from, int n) {
  int i = 0, wanted = from[n / 2];
  while (i < n && a[i + 100] != wanted) i++;
  to[0] = i;
}

int main(void) {
  static void (*volatile const kernels[])(int*, int*, int) = {add,      backward,   masked, divide, borders,
                                                              crossing, accumulate, reduce, search};
  static const int distances[] = {-33, -32, -8, -1, 0, 1, 7, 8, 31, 32, 120};
  for (int kernel = 0; kernel < 9; kernel++) {
    EACH_SIZE(n) {
      int* from = a + 100;
      for (int i = 0; i < 11; i++) {
        fill(a, 400, 5000);
        kernels[kernel](from + distances[i], from, n);
        for (int j = 0; j < 400; j++) b[j] = b[j] / 2 + a[j];
      }
      show("inner", b, sizeof b);
    }
  }
  return 0;
}
