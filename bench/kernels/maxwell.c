// Electromagnetic waves on a plane, by finite differences in time: three fields that update each other.
#include "kernel.h"

static float across[512 * 512], along[512 * 512], magnetic[512 * 512];

static void advance(int n, float* ex, float* ey, float* hz) {
  for (int i = 1; i < n; i++) {
    for (int j = 0; j < n; j++) ey[i * n + j] -= 0.5F * (hz[i * n + j] - hz[(i - 1) * n + j]);
  }
  for (int i = 0; i < n; i++) {
    for (int j = 1; j < n; j++) ex[i * n + j] -= 0.5F * (hz[i * n + j] - hz[i * n + j - 1]);
  }
  for (int i = 0; i < n - 1; i++) {
    for (int j = 0; j < n - 1; j++) {
      hz[i * n + j] -= 0.7F * (ex[i * n + j + 1] - ex[i * n + j] + ey[(i + 1) * n + j] - ey[i * n + j]);
    }
  }
}

int main(void) {
  const int n = getint(), steps = getint();
  for (int i = 0; i < n * n; i++) magnetic[i] = random_fraction();
  for (int step = 0; step < steps; step++) advance(n, across, along, magnetic);
  putfarray(8, &magnetic[n * (n / 2) + n / 2]);
  return 0;
}
