; RUN(EXACT): -O0 --emit=ir --strict
%list = type { %list*, [2 x [2 x %list]]*, %list (%list)*, %later }
%later = type <{ i8, i32 }>
%word = type i64
%unknown = type opaque

@node = global %list zeroinitializer, align 8
@member = global i32* getelementptr inbounds (%list, %list* @node, i32 0, i32 3, i32 1)
@cast = global i8* bitcast (%list* @node to i8*)
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @cast to i64), i64 ptrtoint (ptr @node to i64)) to i32)
@size = global %word ptrtoint (%list* getelementptr (%list, %list* null, i32 1) to i64)
@outside = external global %unknown
@integers = constant { i1, i8, i64, i32, i16 } { i1 true, i8 255, i64 -9223372036854775808, i32 u0xFFFF0000, i16 s0x8F }
@wide = constant [3 x i129] [i129 -1, i129 340282366920938463463374607431768211455, i129 1000000000000000000000]
@reals = constant { half, half, float, float, double } { half 0xH3C00, half 5.9604644775390625e-08, float -0.0, float 0x7FF4000000000000, double 0.1 }
@extended = constant { x86_fp80, fp128, x86_fp80, fp128 } { x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000004000800000000000, x86_fp80 0x4008000000000000, fp128 0x4008000000000000 }
@string = constant [8 x i8] c"a;}\22\\\0A\FF\00"
@bytes = constant [2 x i8] [i8 104, i8 105]
@table = constant [3 x i64] [i64 1, i64 ptrtoint (ptr @string to i64), i64 3]
@lanes = constant <4 x i32> splat (i32 7)
@holes = constant <2 x float> <float poison, float 1.0>
@0 = private unnamed_addr constant i32 1 @"0" = global ptr @0 /* two on a line */
@"two words" = weak hidden thread_local(initialexec) global i32 0, section "mine", comdat($group)
$group = comdat any
@inside = alias i32, getelementptr (i8, ptr @node, i64 8)
@llvm.compiler.used = appending global [1 x ptr] [ptr @bytes], section "llvm.metadata"
; EXACT:
; %list = type { ptr, ptr, ptr, %later }
; %later = type <{ i8, i32 }>
; %unknown = type opaque
; $group = comdat any
;
; @node = global %list zeroinitializer, align 8
; @member = global ptr getelementptr (i8, ptr @node, i64 25)
; @cast = global ptr @node
; @distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @cast to i64), i64 ptrtoint (ptr @node to i64)) to i32)
; @size = global i64 32
; @outside = external global %unknown
; @integers = constant { i1, i8, i64, i32, i16 } { i1 true, i8 -1, i64 -9223372036854775808, i32 -65536, i16 -113 }
; @wide = constant [3 x i129] [i129 -1, i129 340282366920938463463374607431768211455, i129 1000000000000000000000]
; @reals = constant { half, half, float, float, double } { half 0xH3C00, half 0xH0001, float -0.000000e+00, float 0x7FF4000000000000, double 1.000000e-01 }
; @extended = constant { x86_fp80, fp128, x86_fp80, fp128 } { x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000004000800000000000, x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000004000800000000000 }
; @string = constant [8 x i8] c"a;}\22\5C\0A\FF\00"
; @bytes = constant [2 x i8] c"hi"
; @table = constant [3 x i64] [i64 1, i64 ptrtoint (ptr @string to i64), i64 3]
; @lanes = constant <4 x i32> <i32 7, i32 7, i32 7, i32 7>
; @holes = constant <2 x float> <float undef, float 1.000000e+00>
; @0 = private unnamed_addr constant i32 1
; @"0" = global ptr @0
; @"two words" = weak hidden thread_local(initialexec) global i32 0, section "mine", comdat($group)
; @inside = alias i32, getelementptr (i8, ptr @node, i64 8)
;
; @llvm.used = appending global [1 x ptr] [ptr @bytes], section "llvm.metadata"
