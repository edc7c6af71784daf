// PageRank by power iteration, over lists of incoming links.
#include "kernel.h"

static int first_link[100001], sources[2000000], degree[100000];
static float rank[100000], share[100000];

int main(void) {
  const int pages = getint(), rounds = getint();
  for (int page = 0; page < pages; page++) {
    first_link[page + 1] = first_link[page] + random_below(20);
    for (int link = first_link[page]; link < first_link[page + 1]; link++)
      degree[sources[link] = random_below(pages)]++;
    rank[page] = 1;
  }
  for (int round = 0; round < rounds; round++) {
    for (int page = 0; page < pages; page++) share[page] = degree[page] ? rank[page] / (float)degree[page] : 0;
    for (int page = 0; page < pages; page++) {
      float sum = 0;
      for (int link = first_link[page]; link < first_link[page + 1]; link++) sum += share[sources[link]];
      rank[page] = 0.15F + 0.85F * sum;
    }
  }
  putfarray(8, rank);
  return 0;
}
