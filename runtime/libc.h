// The runtime's view of the C library.
//
// A program may give its own meaning to `exit`, `printf`, `memset` or `stdout`, and the linker would then bind the
// runtime's calls to the program's version. So the runtime reaches glibc only through the exported aliases whose names
// are reserved, and is compiled freestanding so that the compiler adds no call of its own. For the same reason its
// public functions are weak and never call each other.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/single_threaded.h>
#include <sys/time.h>

#define OVERRIDABLE __attribute__((weak))

extern FILE standard_input __asm__("_IO_2_1_stdin_");
extern FILE standard_output __asm__("_IO_2_1_stdout_");
extern FILE standard_error __asm__("_IO_2_1_stderr_");

void libc_flockfile(FILE* stream) __asm__("_IO_flockfile");
void libc_funlockfile(FILE* stream) __asm__("_IO_funlockfile");
int libc_fflush(FILE* stream) __asm__("_IO_fflush");
int libc_fputs(const char* text, FILE* stream) __asm__("_IO_fputs");
int libc_fscanf(FILE* stream, const char* format, ...) __asm__("__isoc99_fscanf");
int libc_fprintf(FILE* stream, int fortify, const char* format, ...) __asm__("__fprintf_chk");
int libc_vfprintf(FILE* stream, int fortify, const char* format, va_list arguments) __asm__("__vfprintf_chk");
int libc_refill(FILE* stream) __asm__("__underflow");  // Returns the next byte without consuming it.
int libc_gettimeofday(struct timeval* time, void* zone) __asm__("__gettimeofday");
void* libc_realloc(void* memory, size_t size) __asm__("__libc_realloc");
int libc_atexit(void (*handler)(void*), void* argument, void* library) __asm__("__cxa_atexit");
void libc_run_exit_handlers(void* library) __asm__("__cxa_finalize");
_Noreturn void libc_exit_now(int status) __asm__("_Exit");

// The lock is most of what stdio costs for a short number, and a process with one thread needs none.
static inline bool lock(FILE* stream) {
  if (__libc_single_threaded) return false;
  libc_flockfile(stream);
  return true;
}

static inline void unlock(FILE* stream, bool locked) {
  if (locked) libc_funlockfile(stream);
}
