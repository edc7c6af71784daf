// The functions that lightc links into every program. They share stdin and stdout with the program's own stdio.
// A program may define any of these names itself.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Cminusf.
int input(void);                // As getint.
void output(int value);         // "%d\n"
void outputFloat(float value);  // "%f\n"
void neg_idx_except(void);      // Prints "negative index exception\n" and exits with 0.

// SysY input. Where no number follows, the result is 0.
int getint(void);              // "%d"
int getch(void);               // One byte, as a signed char; -1 at the end.
float getfloat(void);          // "%a": decimal or hexadecimal.
int getarray(int* values);     // Reads a count, then the values. Returns the count.
int getfarray(float* values);  // Likewise.

// SysY output.
void putint(int value);                          // "%d"
void putch(int byte);                            // "%c"
void putfloat(float value);                      // "%a"
void putstr(const char* text);                   // "%s"
void putarray(int count, const int* values);     // "3: 1 2 3\n"
void putfarray(int count, const float* values);  // Likewise, with "%a".
void putf(const char* format, ...);              // As printf.

// SysY timers. Each pair and their total are reported on standard error at exit.
void _sysy_starttime(int line);
void _sysy_stoptime(int line);

#ifdef __cplusplus
}
#endif
