; The module has functions of its own under the C library's names, which its intrinsics and `frem` must not reach.
; RUN: -O0 --run
; CHECK: 500000000000505 1.5

@format = private constant [9 x i8] c"%llx %g\0A\00"
@text = global [300 x i8] zeroinitializer
@length = global i64 290
@real = global double 7.5

declare i32 @printf(ptr, ...)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i32 @memcpy() { ret i32 1 }
define i32 @memmove() { ret i32 2 }
define i32 @memset() { ret i32 3 }
define i32 @fmod() { ret i32 4 }

define i32 @main() {
  %length = load volatile i64, ptr @length
  %half = lshr i64 %length, 1
  call void @llvm.memset.p0.i64(ptr @text, i8 5, i64 %half, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr getelementptr (i8, ptr @text, i64 150), ptr @text, i64 %half, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr getelementptr (i8, ptr @text, i64 3), ptr @text, i64 %length, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr @text, ptr getelementptr (i8, ptr @text, i64 1), i64 %length, i1 false)
  %word = load i64, ptr getelementptr (i8, ptr @text, i64 145), align 1
  %real = load volatile double, ptr @real
  %remainder = frem double %real, 2.0
  call i32 (ptr, ...) @printf(ptr @format, i64 %word, double %remainder)
  ret i32 0
}
