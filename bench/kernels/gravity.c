// Bodies that all attract each other.
#include "kernel.h"

static float x[2000], y[2000], mass[2000], speed_x[2000], speed_y[2000];

int main(void) {
  const int bodies = getint(), steps = getint();
  for (int i = 0; i < bodies; i++) x[i] = random_fraction(), y[i] = random_fraction(), mass[i] = random_fraction();
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < bodies; i++) {
      float pull_x = 0, pull_y = 0;
      for (int j = 0; j < bodies; j++) {
        const float dx = x[j] - x[i], dy = y[j] - y[i];
        const float strength = mass[j] / (dx * dx + dy * dy + 0.01F);
        pull_x += dx * strength;
        pull_y += dy * strength;
      }
      speed_x[i] += pull_x * 1e-4F;
      speed_y[i] += pull_y * 1e-4F;
    }
    for (int i = 0; i < bodies; i++) x[i] += speed_x[i] * 0.01F, y[i] += speed_y[i] * 0.01F;
  }
  putfarray(8, x);
  return 0;
}
