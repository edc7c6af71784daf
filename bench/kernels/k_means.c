// Lloyd's clustering of integer points.
#include "kernel.h"

static int points[20000][32], centres[64][32], sums[64][32], members[64];

static int nearest(const int* point, int clusters, int dimensions) {
  int best = 0, least = 1 << 30;
  for (int cluster = 0; cluster < clusters; cluster++) {
    int distance = 0;
    for (int d = 0; d < dimensions; d++)
      distance += (point[d] - centres[cluster][d]) * (point[d] - centres[cluster][d]);
    if (distance < least) least = distance, best = cluster;
  }
  return best;
}

int main(void) {
  const int count = getint(), dimensions = getint(), clusters = getint(), rounds = getint();
  for (int i = 0; i < count; i++) {
    for (int d = 0; d < dimensions; d++) centres[i % clusters][d] = points[i][d] = random_below(1000);
  }
  for (int round = 0; round < rounds; round++) {
    for (int i = 0; i < count; i++) {
      const int cluster = nearest(points[i], clusters, dimensions);
      members[cluster]++;
      for (int d = 0; d < dimensions; d++) sums[cluster][d] += points[i][d];
    }
    for (int cluster = 0; cluster < clusters; cluster++) {
      for (int d = 0; d < dimensions; d++) {
        if (members[cluster]) centres[cluster][d] = sums[cluster][d] / members[cluster];
        sums[cluster][d] = 0;
      }
      members[cluster] = 0;
    }
  }
  putarray(dimensions, centres[0]);
  return 0;
}
