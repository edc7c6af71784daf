// SysY's timers. Pairs are kept until exit, so that reporting them costs the timed program nothing.
#include <stdint.h>

#include "runtime/libc.h"
#include "runtime/lightc_runtime.h"

typedef struct {
  int start_line;
  int stop_line;
  int64_t microseconds;
} Timing;

static Timing* timings;
static size_t timing_count;
static size_t timing_capacity;
static int start_line;
static int64_t start_time;

static int64_t now(void) {
  struct timeval time;
  libc_gettimeofday(&time, NULL);
  return time.tv_sec * 1000000 + time.tv_usec;
}

static void print_duration(int64_t microseconds) {
  const int seconds = (int)(microseconds / 1000000);
  libc_fprintf(&standard_error, 0, "%dH-%dM-%dS-%dus\n", seconds / 3600, seconds / 60 % 60, seconds % 60,
               (int)(microseconds % 1000000));
}

static void report(void* unused) {
  (void)unused;
  int64_t total = 0;
  for (size_t i = 0; i < timing_count; i++) {
    libc_fprintf(&standard_error, 0, "Timer@%04d-%04d: ", timings[i].start_line, timings[i].stop_line);
    print_duration(timings[i].microseconds);
    total += timings[i].microseconds;
  }
  libc_fputs("TOTAL: ", &standard_error);
  print_duration(total);
}

static bool make_room(void) {
  if (timing_count < timing_capacity) return true;
  const size_t capacity = timing_capacity * 2 + 16;
  Timing* grown = libc_realloc(timings, capacity * sizeof(Timing));
  if (!grown) return false;
  if (!timings) libc_atexit(report, NULL, NULL);
  timings = grown;
  timing_capacity = capacity;
  return true;
}

OVERRIDABLE void _sysy_starttime(int line) {
  start_line = line;
  start_time = now();
}

OVERRIDABLE void _sysy_stoptime(int line) {
  const int64_t elapsed = now() - start_time;
  if (start_time != 0 && make_room()) timings[timing_count++] = (Timing){start_line, line, elapsed};
}
