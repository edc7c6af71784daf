// Bytes of an image: blending, conversion to grey and equalising the histogram.
#include "kernel.h"

static unsigned char picture[3000000], overlay[3000000], grey[1000000];

static void blend(unsigned char* target, const unsigned char* source, int count, int opacity) {
  for (int i = 0; i < count; i++)
    target[i] = (unsigned char)((target[i] * (255 - opacity) + source[i] * opacity) / 255);
}

static void equalise(unsigned char* pixels, int count) {
  int below[256] = {0};
  for (int i = 0; i < count; i++) below[pixels[i]]++;
  for (int level = 1; level < 256; level++) below[level] += below[level - 1];
  for (int i = 0; i < count; i++) pixels[i] = (unsigned char)(below[pixels[i]] * 255 / count);
}

int main(void) {
  const int width = getint(), height = getint(), frames = getint(), count = width * height;
  for (int i = 0; i < 3 * count; i++) picture[i] = (unsigned char)random_below(256), overlay[i] = (unsigned char)i;
  unsigned sum = 0;
  for (int frame = 0; frame < frames; frame++) {
    blend(picture, overlay, 3 * count, frame % 8);
    for (int i = 0; i < count; i++)
      grey[i] = (77 * picture[3 * i] + 150 * picture[3 * i + 1] + 29 * picture[3 * i + 2]) >> 8;
    equalise(grey, count);
    for (int i = 0; i < count; i++) sum += grey[i] ^ (unsigned)frame;
  }
  output((int)sum);
  return 0;
}
