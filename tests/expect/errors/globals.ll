; RUN(EXACT): -O0
; STATUS: 1
%node = type { i32, %node }
%point = type { i32, i32 }
@text = constant [5 x i8] c"hi\n\0"
@short = global [3 x i32] [i32 1, i32 2]
@long = global [1 x i32] [i32 1, i32 2]
@mixed = global [2 x i32] [i32 1, i64 2]
@braces = global %point [i32 1, i32 2]
@empty = global i32
@pointer = global ptr 0
@misspelt = global %piont zeroinitializer
@address = global ptr @txet
@text = global i32 0
@inexact = global float 0x3FB999999999999A
@aligned = global i32 0, align 3
@uses_broken = global ptr @misspelt
declare i32 @getint(void)
declare i32 @putint(i32) { ret i32 0 }
; EXACT:
; globals.ll:3:21: error: the type '%node' contains itself
;   %node = type { i32, %node }
;                       ^~~~~
; help: use a pointer to it
; globals.ll:5:27: error: this string is [6 x i8], but the initialiser expects [5 x i8]
;   @text = constant [5 x i8] c"hi\n\0"
;                             ^~~~~~~~~
; help: an escape has two hexadecimal digits: \0A for a new line, \00 for the end
; globals.ll:6:27: error: [3 x i32] has 3 elements, but this gives 2
;   @short = global [3 x i32] [i32 1, i32 2]
;                             ^
; help: list every element, zeros too
; globals.ll:7:34: error: [1 x i32] has no room for this element
;   @long = global [1 x i32] [i32 1, i32 2]
;                                    ^~~
; globals.ll:8:35: error: this element must be i32, not i64
;   @mixed = global [2 x i32] [i32 1, i64 2]
;                                     ^~~
; globals.ll:9:25: error: this constant does not have the form of %point
;   @braces = global %point [i32 1, i32 2]
;                           ^
; help: an array stands in [ ], a struct in { }, a packed struct in <{ }> and a vector in < >
; globals.ll:10:20: error: '@empty' has no initial value
;   @empty = global i32
;                      ^
; help: add one, such as zeroinitializer; a variable of another module is 'external global'
; globals.ll:11:23: error: this is a number, but the initialiser expects ptr
;   @pointer = global ptr 0
;                         ^
; help: the null pointer is 'null', and inttoptr makes any other from a number
; globals.ll:12:20: error: there is no type named '%piont'
;   @misspelt = global %piont zeroinitializer
;                      ^~~~~~
; help: did you mean '%point'?
; globals.ll:13:23: error: '@txet' is not declared
;   @address = global ptr @txet
;                         ^~~~~
; help: did you mean '@text'?
; globals.ll:14:1: error: '@text' is already defined, on line 5
;   @text = global i32 0
;   ^~~~~
; globals.ll:15:25: error: this is not exactly a float
;   @inexact = global float 0x3FB999999999999A
;                           ^~~~~~~~~~~~~~~~~~
; help: 16 digits give the bits of a double, even for a float; the nearest is 0x3FB99999A0000000
; globals.ll:16:32: error: an alignment is a power of two
;   @aligned = global i32 0, align 3
;                                  ^
; globals.ll:18:21: error: a parameter cannot be void
;   declare i32 @getint(void)
;                       ^~~~
; help: a function without parameters has ()
; globals.ll:19:26: error: a declaration has no body
;   declare i32 @putint(i32) { ret i32 0 }
;                            ^
; help: write 'define' in place of 'declare'
